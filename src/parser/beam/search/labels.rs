//! Finds the best labels of a move.

use fearless_simd::dispatch;

use super::item::Item;
use crate::corpus::Label;

/// The score of a label that is not allowed. Twice this still fits.
const FORBIDDEN: i32 = i32::MIN / 4;

/// The first best label, its score, and that of the next best.
#[derive(Clone, Copy)]
pub(crate) struct BestLabel {
    pub(crate) label: Label,
    pub(crate) score: i32,
    pub(crate) second: i32,
}

/// Folds one more score into the best two.
#[inline(always)]
fn with_score([best, second]: [i32; 2], score: i32) -> [i32; 2] {
    [best.max(score), second.max(best.min(score))]
}

/// The best two of the scores whose `mask` has all bits set. Vector instructions take eight at a time.
#[inline(always)]
fn best_two(scores: &[i32], mask: &[i32]) -> [i32; 2] {
    let (mut best, mut second, mask) = ([FORBIDDEN; 8], [FORBIDDEN; 8], mask.as_chunks::<8>().0);
    for (block, &scores) in scores.as_chunks::<8>().0.iter().enumerate() {
        let mask = mask[block];
        for lane in 0..8 {
            let score = scores[lane] & mask[lane] | FORBIDDEN & !mask[lane];
            [best[lane], second[lane]] = with_score([best[lane], second[lane]], score);
        }
    }
    let [top, next] = best.iter().fold([FORBIDDEN; 2], |two, &score| with_score(two, score));
    [top, second.iter().fold(next, |next, &score| next.max(score))]
}

impl Item<'_> {
    /// The best of the labels that the grammar allows `rule` here. The rule itself must be allowed.
    #[inline]
    pub(crate) fn best_label(&self, rule: u8, scores: &[i32]) -> Option<BestLabel> {
        let (shape, score) =
            (&self.engine.moves[usize::from(rule)], |it: Label| scores[usize::from(it)]);
        let (label, [score, second]) = if let Some(mask) = &shape.label_mask {
            let two = dispatch!(self.engine.simd_level, _simd => best_two(scores, mask));
            (shape.choices[0].labels.iter().copied().find(|&it| score(it) == two[0]), two)
        } else {
            let two = self.labels(rule).map(score).fold([FORBIDDEN; 2], with_score);
            (self.labels(rule).find(|&it| score(it) == two[0]), two)
        };
        Some(BestLabel { label: label?, score, second })
    }
}
