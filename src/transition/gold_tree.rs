//! A gold tree with its projective order (Nivre 2009), and the lifting of its non-projective arcs
//! (Nivre and Nilsson 2005).

use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::corpus::{Label, Labels, Sentence};

/// The tree may be partial. The words that the root does not reach then have no projective order.
pub(crate) struct GoldTree {
    indexed: IndexedTree,
    /// The rank in the projective order, indexed by position (0 is the root); `NO_WORD` if it has none.
    order: Vec<u32>,
}

impl std::ops::Deref for GoldTree {
    type Target = IndexedTree;

    fn deref(&self) -> &IndexedTree {
        &self.indexed
    }
}

impl From<IndexedTree> for GoldTree {
    /// In the projective order, a word follows the subtrees of its left dependents, and comes
    /// before those of its right dependents.
    fn from(indexed: IndexedTree) -> Self {
        // Until a word is visited, its entry is the first rank of its subtree.
        let mut order = vec![NO_WORD; indexed.words() as usize + 1];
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

impl GoldTree {
    pub(crate) fn of(sentence: &Sentence, labels: &Labels) -> Self {
        IndexedTree::of(sentence, labels).into()
    }

    /// Both lists are indexed by position, and so start with an entry for the root.
    pub(crate) fn new(heads: &[u32], labels: &[Label]) -> Self {
        IndexedTree::new(heads.iter().copied().zip(labels.iter().copied()).skip(1)).into()
    }

    fn heads(&self) -> Vec<u32> {
        (0..=self.words()).map(|word| self.head(word)).collect()
    }

    fn with_heads(&self, heads: &[u32]) -> Self {
        let arc = |word| (heads[word as usize], self.label(word));
        IndexedTree::new((1..=self.words()).map(arc)).into()
    }

    /// Where the word would stand if the words were reordered to make the tree projective.
    pub(crate) fn projective_order(&self, word: u32) -> Option<u32> {
        Some(self.order[word as usize]).filter(|&rank| rank != NO_WORD)
    }

    pub(crate) fn is_projective(&self) -> bool {
        self.order.iter().zip(0..).all(|(&rank, word)| rank == word)
    }

    /// Whether every word has a head.
    pub(crate) fn is_whole(&self) -> bool {
        (1..=self.words()).all(|word| self.head(word) != NO_WORD)
    }

    /// A whole tree with all the arcs of this partial one, which is projective if any such tree is.
    /// A word without a head gets the head of the shortest arc over it, or else the root word.
    pub(crate) fn completed(&self) -> Self {
        let arcs = (1..=self.words()).map(|word| (self.head(word), word));
        let (headless, mut arcs): (Vec<_>, Vec<_>) = arcs.partition(|&(head, _)| head == NO_WORD);
        arcs.retain(|&(head, _)| head != 0);
        arcs.sort_by_key(|&(head, dependent)| head.abs_diff(dependent));
        let head_over = |word: u32| {
            let spans = |arc: &&(u32, u32)| arc.0.min(arc.1) < word && word < arc.0.max(arc.1);
            arcs.iter().find(spans).map(|&(head, _)| head)
        };
        let headless = Vec::from_iter(headless.iter().map(|&(_, word)| (word, head_over(word))));
        let uncovered = headless.iter().min_by_key(|(_, head)| head.is_some()).map(|pair| pair.0);
        let root = self.dependents(0).first().copied().or(uncovered).unwrap_or(0);
        let mut heads = self.heads();
        for (word, head) in headless {
            let is_beneath = |head| {
                let above = |&at: &u32| Some(heads[at as usize]).filter(|&head| head != NO_WORD);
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

    /// Reattaches the shortest non-projective arc to its grandparent. `None` if the tree is projective.
    pub(crate) fn lift_shortest(&self) -> Option<Self> {
        let mut dependents: Vec<_> = (1..=self.words()).collect();
        dependents.sort_by_key(|&word| word.abs_diff(self.head(word)));
        let word = dependents.into_iter().find(|&word| !self.covers(self.head(word), word))?;
        let mut heads = self.heads();
        heads[word as usize] = self.head(self.head(word));
        Some(self.with_heads(&heads))
    }

    /// The tree with arcs lifted, many at a time, until it is projective.
    pub(crate) fn lift_all(mut self) -> Self {
        while !self.is_projective() {
            let mut heads = self.heads();
            for (head, word) in heads.iter_mut().zip(0..).skip(1) {
                for between in (*head).min(word) + 1..(*head).max(word) {
                    while !self.dominates(*head, between) {
                        *head = self.head(*head);
                    }
                }
            }
            self = self.with_heads(&heads);
        }
        self
    }
}
