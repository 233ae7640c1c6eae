//! What the templates of the second pass ask of the tree of the first pass.

use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};

/// Crossing arcs are counted up to this number.
const MAX_CROSSINGS: usize = 8;
/// Crossing arcs are looked for within this many words of the dependent.
const CROSSING_REACH: u32 = 40;

impl IndexedTree {
    /// Fills `extents` with the first and the last word of each subtree. The root has neither.
    pub(super) fn fill_extents(&self, extents: &mut Vec<(u32, u32)>) {
        extents.clear();
        extents.extend((0..=self.words()).map(|word| (word, word)));
        for &word in self.subtree(0)[1..].iter().rev() {
            let ((first, last), head) = (extents[word as usize], self.head(word) as usize);
            extents[head] = (extents[head].0.min(first), extents[head].1.max(last));
        }
        extents[0] = (NO_WORD, NO_WORD);
    }

    /// The inner and the outer sibling that `dep` would have under `head`, each `NO_WORD` if absent.
    pub(super) fn siblings(&self, head: u32, dep: u32) -> [u32; 2] {
        let (left, right) = self.sides(head);
        let side = if dep < head { left } else { right };
        let before = side[..side.partition_point(|&child| child < dep)].last();
        let after = side.get(side.partition_point(|&child| child <= dep));
        (if dep < head { [after, before] } else { [before, after] })
            .map(|word| word.copied().unwrap_or(NO_WORD))
    }

    /// How many arcs an arc from `head` to `dep` would cross.
    pub(super) fn crossings(&self, head: u32, dep: u32) -> u32 {
        let span = head.min(dep)..=head.max(dep);
        let near = dep.saturating_sub(CROSSING_REACH)..dep + CROSSING_REACH;
        let inside = near.start.max(span.start() + 1)..near.end.min(*span.end());
        let ends =
            inside.flat_map(|word| self.dependents(word).iter().copied().chain([self.head(word)]));
        ends.filter(|end| !span.contains(end)).take(MAX_CROSSINGS).count() as u32
    }
}
