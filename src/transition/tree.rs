//! A gold tree with its projective order (Nivre 2009), and the lifting of its non-projective arcs
//! (Nivre and Nilsson 2005).

use super::{Label, Labels, NONE};
use crate::corpus::Sentence;
use crate::corpus::indexed_tree::IndexedTree;

/// The tree may be partial. The words that the root does not reach then have no projective order.
pub(super) struct Tree {
    indexed: IndexedTree,
    /// The rank of each position in the projective order.
    order: Vec<u32>,
}

impl std::ops::Deref for Tree {
    type Target = IndexedTree;

    fn deref(&self) -> &IndexedTree {
        &self.indexed
    }
}

impl From<IndexedTree> for Tree {
    /// In the projective order, a word follows the subtrees of its left dependents, and comes before
    /// those of its right dependents.
    fn from(indexed: IndexedTree) -> Self {
        // Until a word is visited, its entry is the first rank of its subtree.
        let mut order = vec![NONE; indexed.words() as usize + 1];
        order[0] = 0;
        for &head in indexed.subtree(0) {
            let ((left, right), mut rank) = (indexed.sides(head), order[head as usize]);
            for &word in left.iter().chain([&head]).chain(right) {
                order[word as usize] = rank;
                rank += if word == head { 1 } else { indexed.subtree(word).len() as u32 };
            }
        }
        Self { indexed, order }
    }
}

impl Tree {
    pub(super) fn of(sentence: &Sentence, labels: &Labels) -> Self {
        IndexedTree::of(sentence, labels).into()
    }

    /// Both lists are indexed by position, and so start with an entry for the root.
    pub(super) fn new(heads: &[u32], labels: &[Label]) -> Self {
        IndexedTree::new(heads.iter().copied().zip(labels.iter().copied()).skip(1)).into()
    }

    /// The head of each position.
    fn heads(&self) -> Vec<u32> {
        (0..=self.words()).map(|word| self.head(word)).collect()
    }

    /// The tree with the same labels and other heads.
    fn with_heads(&self, heads: &[u32]) -> Self {
        let arc = |word| (heads[word as usize], self.label(word));
        IndexedTree::new((1..=self.words()).map(arc)).into()
    }

    /// Where the word would stand if the words were reordered to make the tree projective.
    pub(super) fn projective_order(&self, word: u32) -> Option<u32> {
        Some(self.order[word as usize]).filter(|&rank| rank != NONE)
    }

    pub(super) fn is_projective(&self) -> bool {
        self.order.iter().zip(0..).all(|(&rank, word)| rank == word)
    }

    /// Whether every word has a head.
    pub(super) fn is_whole(&self) -> bool {
        (1..=self.words()).all(|word| self.head(word) != NONE)
    }

    /// A whole tree with all the arcs of this partial one, which is projective if any such tree is.
    /// A word without a head gets that of the shortest arc over it, or else the root word.
    pub(super) fn completed(&self) -> Self {
        let arcs = (1..=self.words()).map(|word| (self.arc(word).0, word));
        let (loose, mut arcs): (Vec<_>, Vec<_>) = arcs.partition(|&(head, _)| head == NONE);
        arcs.retain(|&(head, _)| head != 0);
        arcs.sort_by_key(|&(head, dependent)| head.abs_diff(dependent));
        let head_over = |word: u32| {
            let mut arcs = arcs.iter();
            arcs.find(|&&(one, other)| one.min(other) < word && word < one.max(other))
                .map(|arc| arc.0)
        };
        let loose: Vec<_> = loose.into_iter().map(|(_, word)| (word, head_over(word))).collect();
        let uncovered = loose.iter().min_by_key(|(_, head)| head.is_some()).map(|&(word, _)| word);
        let root = self.dependents(0).first().copied().or(uncovered).unwrap_or(0);
        let mut heads = self.heads();
        for (word, head) in loose {
            let is_beneath = |head| {
                let above = |&at: &u32| Some(heads[at as usize]).filter(|&head| head != NONE);
                std::iter::successors(Some(head), above).any(|ancestor| ancestor == word)
            };
            let head = head.filter(|&head| !is_beneath(head)).unwrap_or(root);
            heads[word as usize] = if word == root { 0 } else { head };
        }
        self.with_heads(&heads)
    }

    /// Whether an arc from `head` to `dependent` would pass over descendants of `head` only.
    fn covers(&self, head: u32, dependent: u32) -> bool {
        (head.min(dependent) + 1..head.max(dependent)).all(|word| self.dominates(head, word))
    }

    /// The tree with its shortest non-projective arc moved up to the head's head, if it has one.
    pub(super) fn lift_shortest(&self) -> Option<Self> {
        let mut dependents: Vec<_> = (1..=self.words()).collect();
        dependents.sort_by_key(|&word| word.abs_diff(self.arc(word).0));
        let word = dependents.into_iter().find(|&word| !self.covers(self.arc(word).0, word))?;
        let mut heads = self.heads();
        heads[word as usize] = self.arc(self.arc(word).0).0;
        Some(self.with_heads(&heads))
    }

    /// The tree with arcs lifted, many at a time, until it is projective.
    pub(super) fn lift_all(mut self) -> Self {
        while !self.is_projective() {
            let mut heads = self.heads();
            for (head, word) in heads.iter_mut().zip(0..).skip(1) {
                for between in (*head).min(word) + 1..(*head).max(word) {
                    while !self.dominates(*head, between) {
                        *head = self.arc(*head).0;
                    }
                }
            }
            self = self.with_heads(&heads);
        }
        self
    }
}
