//! Element-wise arithmetic, written so that the compiler vectorises it.

use rten_simd::{Isa, SimdOp};

/// Runs a block compiled for the best vector instructions of this processor. Whatever the block
/// calls must be inlined to benefit.
macro_rules! vectorised {
    ($body:expr) => {
        $crate::neural::tensor::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorised;

/// Calls `body`, which is compiled once for each set of vector instructions. See [`vectorised`].
#[inline(always)]
pub(crate) fn dispatch<T>(body: impl FnOnce() -> T) -> T {
    struct Operation<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Operation<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }

    Operation(body).dispatch()
}

const LANES: usize = 16;
/// Adding this, which is 1.5 * 2^23, rounds a number to an integer in the low bits of the mantissa.
pub(crate) const ROUND: f32 = 12_582_912.0;

/// The exponential of a number that is not positive, to a relative error of 1e-5. It never falls
/// below e^-60, so that no subnormal number slows down what follows.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // 127 is the bias of the exponent.
    const SHIFT: f32 = ROUND + 127.0;
    let x = if x > -60.0 { x } else { -60.0 };
    let shifted = x * std::f32::consts::LOG2_E + SHIFT;
    let r = x - (shifted - SHIFT) * std::f32::consts::LN_2;
    let high = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * high)));
    series * f32::from_bits(shifted.to_bits() << 23)
}

/// Lambert's continued fraction cut after seven terms, which is within 1e-4 everywhere.
#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    let x = x.clamp(-4.97, 4.97);
    let square = x * x;
    x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)))
        / (135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0)))
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    0.5 + 0.5 * tanh(0.5 * x)
}

/// The slope of [`rectify`], a leaky ReLU, below zero.
pub(crate) const LEAK: f32 = 0.1;

#[inline(always)]
pub(crate) fn rectify(x: f32) -> f32 {
    if x > 0.0 { x } else { LEAK * x }
}

/// `sum += scale * term`
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], term: &[f32], scale: f32) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += scale * term;
    }
}

/// Folds `map` of the values in independent lanes, since one chain cannot be vectorised.
#[inline(always)]
fn reduce(values: &[f32], map: impl Fn(f32) -> f32, unit: f32, join: fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [unit; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, map(value));
        }
    }
    let halve = |lanes: &[f32], index: usize| join(lanes[index], lanes[index + lanes.len() / 2]);
    let eight: [f32; LANES / 2] = std::array::from_fn(|index| halve(&lanes, index));
    let four: [f32; LANES / 4] = std::array::from_fn(|index| halve(&eight, index));
    let total = join(halve(&four, 0), halve(&four, 1));
    rest.iter().fold(total, |total, &value| join(total, map(value)))
}

#[inline(always)]
pub(super) fn minimum(values: &[f32]) -> f32 {
    reduce(values, |x| x, f32::MAX, |a, b| if b < a { b } else { a })
}

#[inline(always)]
pub(super) fn maximum(values: &[f32]) -> f32 {
    reduce(values, |x| x, f32::MIN, |a, b| if b > a { b } else { a })
}

#[inline(always)]
pub(crate) fn sum(values: &[f32]) -> f32 {
    reduce(values, |x| x, 0.0, |a, b| a + b)
}

#[inline(always)]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((lefts, left_rest), (rights, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (left, right) in lefts.iter().zip(rights) {
        for (lane, (a, b)) in lanes.iter_mut().zip(left.iter().zip(right)) {
            *lane += a * b;
        }
    }
    left_rest.iter().zip(right_rest).fold(sum(&lanes), |total, (a, b)| total + a * b)
}

pub(crate) fn squared_norm(values: &[f32]) -> f32 {
    vectorised!(reduce(values, |x| x * x, 0.0, |a, b| a + b))
}

/// Turns scores into probabilities in place, and returns the log-sum-exp of the scores.
pub(crate) fn softmax(scores: &mut [f32]) -> f32 {
    vectorised!({
        let top = maximum(scores);
        for score in scores.iter_mut() {
            *score = exp(*score - top);
        }
        let total = sum(scores);
        for score in scores.iter_mut() {
            *score *= 1.0 / total;
        }
        top + total.ln()
    })
}

pub(crate) fn log_softmax(scores: &mut [f32]) {
    vectorised!({
        let top = maximum(scores);
        let total = reduce(scores, |x| exp(x - top), 0.0, |a, b| a + b).ln();
        for score in scores.iter_mut() {
            *score = *score - top - total;
        }
    });
}

/// The highest score, or `f32::MIN` if there is none.
pub(crate) fn highest(scores: &[f32]) -> f32 {
    vectorised!(maximum(scores))
}

/// The index of the first of the highest scores.
pub(crate) fn best(scores: &[f32]) -> usize {
    above(scores, highest(scores).next_down()).next().unwrap_or(0)
}

/// The indices of the scores that are above `floor`. It is quick if they are few.
#[inline(always)]
pub(crate) fn above(scores: &[f32], floor: f32) -> impl Iterator<Item = usize> {
    let has_any =
        move |chunk: &[f32]| chunk.iter().fold(false, |any, &score| any | (score > floor));
    let chunks = scores.chunks(2 * LANES).enumerate().filter(move |(_, chunk)| has_any(chunk));
    let indices = chunks.flat_map(|(number, chunk)| (number * 2 * LANES..).take(chunk.len()));
    indices.filter(move |&index| scores[index] > floor)
}

#[cfg(test)]
mod tests {
    use super::{above, best, exp, log_softmax, softmax, tanh};

    #[test]
    fn approximations_are_close() {
        for x in (-2000..2000).map(|step| step as f32 / 40.0) {
            assert!((tanh(x) - x.tanh()).abs() < 1e-4, "tanh {x}");
            assert!(x > 0.0 || (exp(x) / x.exp() - 1.0).abs() < 1e-5, "exp {x}");
        }
    }

    #[test]
    fn the_highest_scores_are_found_at_any_index() {
        for (length, index) in [(1, 0), (16, 15), (37, 5), (37, 36), (100, 64)] {
            let mut scores = vec![-3.0; length];
            (scores[index], scores[length - 1]) = (-1.0, -1.0);
            let mut expected = vec![index, length - 1];
            expected.dedup();
            assert_eq!((best(&scores), Vec::from_iter(above(&scores, -3.0))), (index, expected));
        }
    }

    #[test]
    fn both_softmaxes_sum_to_one_on_large_scores() {
        let mut plain: Vec<f32> = (0..37).map(|index| 500.0 + index as f32 / 3.0).collect();
        let mut logarithms = plain.clone();
        softmax(&mut plain);
        log_softmax(&mut logarithms);
        assert!((plain.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(plain.iter().zip(&logarithms).all(|(p, log)| (p - log.exp()).abs() < 1e-5));
    }
}
