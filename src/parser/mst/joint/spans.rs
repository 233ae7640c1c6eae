//! The probability that a sentence ends at each place, that is each gap between words, of a passage. It
//! is summed over the ways to cover the passage with projective trees.
//!
//! All spans share one set of arc weights. Eisner's (1996) inside pass gives the weight of each
//! word's left and right half-trees, and a forward and a backward pass chain whole trees. Time is linear
//! in the passage, because the arcs have been pruned to a few for each word and half-trees are bounded.
//! All weights are unnormalized factors of at least 0, which multiply; they are not scores or logarithms.

/// A half-tree has fewer words than this, besides its head. Larger ones get the weight 0.
const MAX_HALF: usize = 48;

/// An arc between the words at two indices.
#[derive(Clone, Copy)]
pub(super) struct WeightedArc {
    pub(super) head: usize,
    pub(super) dep: usize,
    pub(super) weight: f64,
}

/// For each word, the weight of all its half-trees on one side, indexed by their size without the head.
type HalfTrees = Vec<[f64; MAX_HALF]>;

/// The probability of a boundary at each place, from before the first word to after the last.
///
/// `roots` has a factor for each word as the root of a sentence. `priors` has one for each place as a
/// boundary, so it is one longer, and its first and last must be above 0.
pub(super) fn boundaries(arcs: &[WeightedArc], roots: &[f64], priors: &[f64]) -> Vec<f64> {
    let words = roots.len();
    let [mut left, mut right] = half_trees(arcs, words);
    let forward = forward_pass(&left, roots, &right, priors);
    left.reverse();
    right.reverse();
    let reversed = |weights: &[f64]| weights.iter().rev().copied().collect::<Vec<_>>();
    let backward = forward_pass(&right, &reversed(roots), &left, &reversed(priors));
    let probability = |place: usize| {
        (forward[place] + backward[words - place] - priors[place].ln() - forward[words]).exp()
    };
    (0..=words).map(|place| if priors[place] > 0.0 { probability(place) } else { 0.0 }).collect()
}

fn half_trees(arcs: &[WeightedArc], words: usize) -> [HalfTrees; 2] {
    let bare = std::array::from_fn(|width| if width == 0 { 1.0 } else { 0.0 });
    let (mut left, mut right): (HalfTrees, HalfTrees) = (vec![bare; words], vec![bare; words]);
    let length = |arc: &WeightedArc| arc.head.abs_diff(arc.dep);
    let mut arcs = arcs.to_vec();
    arcs.sort_by_key(length);
    for width in 1..MAX_HALF {
        for arc in arcs.iter_mut().take_while(|arc| length(arc) <= width) {
            let WeightedArc { head, dep, .. } = *arc;
            // From here on, the arc's weight is that of Eisner's incomplete span between its ends.
            if length(arc) == width {
                let (start, end) = (&right[head.min(dep)][..width], &left[head.max(dep)][..width]);
                arc.weight *= start.iter().zip(end.iter().rev()).map(|(a, b)| a * b).sum::<f64>();
            }
            let side = if dep < head { &mut left } else { &mut right };
            side[head][width] += arc.weight * side[dep][width - length(arc)];
        }
    }
    [left, right]
}

/// For each place, the log-weight of all sequences of trees that end there, with its prior. `before` and
/// `after` are the half-trees on the side that the pass comes from, and on the other side.
fn forward_pass(before: &HalfTrees, roots: &[f64], after: &HalfTrees, priors: &[f64]) -> Vec<f64> {
    let (mut ends, mut at_root) = (vec![priors[0].ln()], Vec::new());
    for (word, root) in roots.iter().enumerate() {
        at_root.push(log_sum(&ends, |width| before[word][width]) + root.ln());
        ends.push(log_sum(&at_root, |width| after[word - width][width]) + priors[word + 1].ln());
    }
    ends
}

/// The logarithm of the sum of `exp(log) * weight(distance from the end)` over the end of `logs`.
fn log_sum(logs: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    let last = logs.iter().rev().take(MAX_HALF);
    let most = last.clone().fold(f64::MIN, |most, &log| most.max(log));
    let terms = last.enumerate().map(|(width, log)| (weight(width), log - most));
    let sum: f64 = terms.filter(|term| term.0 > 0.0).map(|(weight, log)| weight * log.exp()).sum();
    most + sum.max(f64::MIN_POSITIVE).ln()
}

#[cfg(test)]
mod tests {
    use super::{WeightedArc, boundaries};
    use crate::corpus::tree::is_tree;
    use crate::random::Random;

    /// The weight of all projective trees over `start..end`, by enumeration.
    fn trees(start: usize, end: usize, arcs: &[[f64; 5]; 5], roots: &[f64]) -> f64 {
        let (words, base) = (end - start, end - start + 1);
        let weight = |code: usize| {
            let heads: Vec<usize> = (0..words as u32).map(|i| code / base.pow(i) % base).collect();
            let spans = || heads.iter().zip(1..).map(|(&h, d): (_, usize)| (h.min(d), h.max(d)));
            let crossed = spans().any(|(a, b)| spans().any(|(c, d)| a < c && c < b && b < d));
            let arc = |(&head, dep): (&usize, usize)| match head {
                0 => roots[dep],
                _ => arcs[start + head - 1][dep],
            };
            if is_tree(&heads) && !crossed {
                heads.iter().zip(start..).map(arc).product()
            } else {
                0.0
            }
        };
        (0..base.pow(words as u32)).map(weight).sum()
    }

    #[test]
    fn probabilities_equal_those_of_enumeration() {
        let mut random = Random::new(2);
        for _ in 0..10 {
            let mut weight = |zeros: f32| f64::from((random.unit() - zeros).max(0.0));
            let arcs = [[(); 5]; 5].map(|row| row.map(|()| weight(0.3)));
            let roots = [(); 5].map(|()| 0.1 + weight(0.0));
            let priors = [1.0, 2.0, 0.0, 0.1 + weight(0.0), 0.5, 1.0];
            let pairs = (0..25).map(|pair| (pair / 5, pair % 5)).filter(|(head, dep)| head != dep);
            let weighted: Vec<_> = pairs
                .map(|(head, dep)| WeightedArc { head, dep, weight: arcs[head][dep] })
                .collect();
            let mut sums = [0.0; 6];
            for cuts in 0..16 {
                let places: Vec<_> =
                    (0..6).filter(|place| (0b100001 | cuts << 1) >> place & 1 == 1).collect();
                let tree =
                    |span: &[usize]| priors[span[1]] * trees(span[0], span[1], &arcs, &roots);
                let weight: f64 = places.windows(2).map(tree).product();
                places.iter().for_each(|&place| sums[place] += weight);
            }
            for (found, sum) in boundaries(&weighted, &roots, &priors).into_iter().zip(sums) {
                assert!((found - sum / sums[0]).abs() < 1e-9, "{found} {sums:?}");
            }
        }
    }
}
