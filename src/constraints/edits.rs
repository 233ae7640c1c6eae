//! The kinds of change that a repair makes to a tree.

use std::cmp::Ordering;

use crate::corpus::{Label, Word};

/// Which parts of a word's arc the user gave.
#[derive(Clone, Copy, Default)]
pub(crate) struct GivenArc {
    pub(crate) head: bool,
    pub(crate) label: bool,
}

impl GivenArc {
    pub(crate) fn of(word: &Word) -> Self {
        Self { head: word.head.is_some(), label: word.deprel != "_" }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    /// Another head, another label, or both. Without a label, the word keeps its own.
    Arc {
        head: u32,
        label: Option<Label>,
    },
    Tag(u16),
    /// The word takes the arc of its head, which becomes its dependent with the word's old label. This
    /// turns an arc round, and is the only way to change the root.
    Promote,
    /// All descendants of the word become its dependents, but for those with given heads.
    Flatten,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edit {
    pub(super) word: u32,
    pub(super) change: Change,
    pub(super) cost: f32,
}

/// Orders edits so that a `BinaryHeap` yields the cheapest first.
pub(super) struct Cheapest(pub(super) Edit);

impl Ord for Cheapest {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cost.total_cmp(&self.0.cost)
    }
}

impl PartialOrd for Cheapest {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cheapest {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cheapest {}
