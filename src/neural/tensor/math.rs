//! Element-wise arithmetic, written so that the compiler vectorises it.

/// Runs a block compiled for the best vector instructions of this processor. Whatever the block
/// calls must be inlined to benefit.
macro_rules! vectorised {
    ($body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => $body)
    };
}
pub(crate) use vectorised;

const LANES: usize = 16;

/// The exponential of a number that is not positive, to a relative error of 1e-5. It never falls
/// below e^-60, so that no subnormal number slows down what follows.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to an integer in the low mantissa bits; 127 is the exponent's bias.
    const ROUND: f32 = 12_582_912.0 + 127.0;
    let x = if x > -60.0 { x } else { -60.0 };
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * std::f32::consts::LN_2;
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
    for (lane, &value) in lanes.iter_mut().zip(rest) {
        *lane = join(*lane, map(value));
    }
    lanes.into_iter().fold(unit, join)
}

#[inline(always)]
fn maximum(values: &[f32]) -> f32 {
    reduce(values, |x| x, f32::MIN, |a, b| if b > a { b } else { a })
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
        let total = reduce(scores, |x| x, 0.0, |a, b| a + b);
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

/// The index of the first of the highest scores.
pub(crate) fn best(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, index| if scores[index] > scores[best] { index } else { best })
}

#[cfg(test)]
mod tests {
    use super::{exp, log_softmax, softmax, tanh};

    #[test]
    fn approximations_are_close() {
        for x in (-2000..2000).map(|step| step as f32 / 40.0) {
            assert!((tanh(x) - x.tanh()).abs() < 1e-4, "tanh {x}");
            assert!(x > 0.0 || (exp(x) / x.exp() - 1.0).abs() < 1e-5, "exp {x}");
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
