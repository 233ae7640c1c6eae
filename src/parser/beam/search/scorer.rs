//! The interface through which the search scores items.

use super::item::Item;
use crate::linear::lanes;

/// Scores the transitions of items. A transition scores as its move, less what its label trails the best
/// label by. Merging is exact only if move and label scores depend on nothing but the item's signature.
///
/// The items of one call may belong to several sentences. `scores` has a row for each item, whose length
/// is the number of classes rounded up by `lanes`.
pub(crate) trait ItemScorer {
    /// Adds the score of each rule of the grammar.
    fn moves(&mut self, items: &[Item], scores: &mut [i32]);

    /// Adds the score of each label, for items that name a rule which builds an arc.
    fn labels(&mut self, items: &[Item], scores: &mut [i32]);

    /// The score of carrying a finished derivation one step further.
    fn padding(&mut self) -> i32;
}

impl dyn ItemScorer + '_ {
    /// The scores of the moves of one item, or of the labels of the rule that it names.
    pub(crate) fn score<'s>(&mut self, item: &Item, scores: &'s mut Vec<i32>) -> &'s [i32] {
        let [moves, labels] = item.engine.class_counts();
        match item.rule {
            None => self.moves(&[*item], zeros(scores, 1, moves)),
            Some(_) => self.labels(&[*item], zeros(scores, 1, labels)),
        }
        scores
    }
}

/// Fills `scores` with `rows` rows of zeros.
#[inline(always)]
pub(super) fn zeros(scores: &mut Vec<i32>, rows: usize, classes: usize) -> &mut [i32] {
    scores.clear();
    scores.resize(rows * lanes(classes), 0);
    scores
}

/// Each item with its row of `scores`.
#[inline]
pub(crate) fn rows<'a, 'i>(
    items: &'a [Item<'i>],
    scores: &'a mut [i32],
) -> impl Iterator<Item = (&'a Item<'i>, &'a mut [i32])> {
    let lanes = scores.len().checked_div(items.len()).unwrap_or(1);
    items.iter().zip(scores.chunks_exact_mut(lanes))
}

/// Calls `score` with only the items that are wanted, and their rows of `scores`.
#[inline]
pub(crate) fn score_some(
    items: &[Item],
    scores: &mut [i32],
    is_wanted: impl Fn(&Item) -> bool,
    score: impl FnOnce(&[Item], &mut [i32]),
) {
    if items.iter().all(&is_wanted) {
        return score(items, scores);
    }
    let wanted = Vec::from_iter(items.iter().copied().filter(&is_wanted));
    let lanes = scores.len() / items.len();
    let mut added = vec![0; wanted.len() * lanes];
    score(&wanted, &mut added);
    let targets = rows(items, scores).filter(|(item, _)| is_wanted(item));
    for ((_, scores), added) in targets.zip(added.chunks_exact(lanes)) {
        scores.iter_mut().zip(added).for_each(|(score, added)| *score += added);
    }
}
