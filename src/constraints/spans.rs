//! Tells in constant time whether an arc is projective.

use crate::corpus::indexed_tree::IndexedTree;

/// For each position, the widest unbroken stretch of words around it that it dominates.
pub(super) struct Spans {
    first: Vec<u32>,
    last: Vec<u32>,
}

impl Spans {
    /// This takes linear time, because a stretch that one word has jumped over is never entered again.
    pub(super) fn of(tree: &IndexedTree) -> Self {
        let words = tree.words();
        let (mut first, mut last) = (Vec::from_iter(0..=words), Vec::from_iter(0..=words));
        for head in 1..=words {
            let mut end = head;
            while end > 1 && tree.dominates(head, end - 1) {
                end = first[end as usize - 1];
            }
            first[head as usize] = end;
        }
        for head in (0..=words).rev() {
            let mut end = head;
            while end < words && tree.dominates(head, end + 1) {
                end = last[end as usize + 1];
            }
            last[head as usize] = end;
        }
        Self { first, last }
    }

    /// Whether `head` dominates `word` and all words between the two.
    pub(super) fn covers(&self, head: u32, word: u32) -> bool {
        (self.first[head as usize]..=self.last[head as usize]).contains(&word)
    }
}
