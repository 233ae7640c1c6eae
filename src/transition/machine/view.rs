//! What a guard (a rule's condition) can read: a few stack and buffer cells, the mode and the last action.

use std::fmt;

use super::action::Action;
use super::call::PredicateCall;
use crate::corpus::Label;
use crate::corpus::indexed_tree::NO_WORD;

/// The value of every fact of a missing cell, and of the head and label of a word without a head.
pub(crate) const MISSING: u32 = NO_WORD;

/// The place of a cell, counted from 0 at the top of the stack or the front of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Slot {
    Stack(u8),
    Buffer(u8),
}

impl Slot {
    /// How many cells of the stack, and of the buffer, a rule can match or read.
    pub(crate) const REACH: u8 = 8;

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::REACH).map(Self::Stack).chain((0..Self::REACH).map(Self::Buffer))
    }

    /// The slot called `name`, such as `s0` or `b1`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [b's', digit @ b'0'..=b'9'] => Some(Self::Stack(digit - b'0')),
            [b'b', digit @ b'0'..=b'9'] => Some(Self::Buffer(digit - b'0')),
            _ => None,
        }
        .filter(|slot| slot.depth() < Self::REACH)
    }

    pub(crate) fn depth(self) -> u8 {
        let (Self::Stack(depth) | Self::Buffer(depth)) = self;
        depth
    }

    /// The slot at `depth` on the same side.
    pub(crate) fn at(self, depth: u8) -> Self {
        match self {
            Self::Stack(_) => Self::Stack(depth),
            Self::Buffer(_) => Self::Buffer(depth),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stack(depth) => write!(out, "s{depth}"),
            Self::Buffer(depth) => write!(out, "b{depth}"),
        }
    }
}

/// What a cell, which is a word on the stack or in the buffer, records about its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum CellFact {
    /// The word's position; the root's is 0.
    Word,
    /// The position of its head; [`MISSING`] while it has none.
    Head,
    /// The [reading](crate::corpus::Readings) of the word, and that of its head, in a grammar that chooses tags.
    Reading,
    HeadReading,
    /// The label of the arc from its head; [`MISSING`] while it has none.
    Label,
    LeftCount,
    RightCount,
    /// 1 if it has a dependent with this label, else 0.
    HasDependent(Label),
}

impl CellFact {
    /// The reading of the word whose position this fact is.
    pub(crate) fn reading(self) -> Self {
        if self == Self::Head { Self::HeadReading } else { Self::Reading }
    }

    /// Whether it depends on the labels of arcs, and not only on which words they join.
    pub(crate) fn is_about_labels(self) -> bool {
        matches!(self, Self::Label | Self::HasDependent(_))
    }
}

/// What guards read of the words of a sentence, whatever the configuration.
pub(crate) trait WordFacts {
    /// `word` is a position or a reading, and `attribute` is an index into the attributes of the machine.
    fn attribute(&self, word: u32, attribute: usize) -> u32;
    /// Whether a predicate of the sentence alone holds of the words at these positions.
    fn holds(&self, call: &PredicateCall, words: &[u32]) -> bool;
}

/// A configuration, as guards see it.
pub(crate) trait View: WordFacts {
    /// [`MISSING`] if there is no such cell.
    fn fact(&self, slot: Slot, fact: CellFact) -> u32;
    fn mode(&self) -> u8;
    fn last(&self) -> Option<Action>;
}
