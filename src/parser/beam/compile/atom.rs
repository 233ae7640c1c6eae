//! The values that templates can read of an item, as indices that need no look-up by name.

use crate::transition::{Guard, Slot};

/// The scope of the templates that score moves. It is also the index of their weights.
pub(crate) const MOVES: usize = 0;
/// The scope, and the index of the weights, of the templates that score labels.
pub(crate) const LABELS: usize = 1;
/// The scope of the templates that are the network's inputs.
pub(super) const NETWORK: usize = 2;

/// How many stack cells, and how many buffer cells, can be read.
pub(crate) const WINDOW: usize = 8;

/// An item's window holds the top cells of the stack, and then the front cells of the buffer.
#[inline(always)]
pub(crate) fn window_index(slot: Slot) -> usize {
    match slot {
        Slot::Stack(depth) => depth.into(),
        Slot::Buffer(index) => WINDOW + usize::from(index),
    }
}

/// One field of the cell at an index of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellField {
    pub(crate) cell: u8,
    pub(crate) field: u8,
}

/// The word `offset` positions after the one that the field `base` holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordAddress {
    pub(crate) base: CellField,
    pub(crate) offset: i8,
}

/// A part of the network's best action.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Prediction {
    Move,
    Label,
    /// The probability of the move, in percent.
    Confidence,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Atom {
    /// An attribute of the word that a field holds. The number indexes the engine's `attributes`.
    Attribute(CellField, u16),
    Neighbour(WordAddress, u16),
    Deprel(CellField),
    Field(CellField),
    Position(WordAddress),
    Exists(WordAddress),
    IsRoot(WordAddress),
    Distance(WordAddress, WordAddress),
    LastMove,
    LastLabel,
    LastAction,
    Mode,
    Holds(Guard),
    /// A word that the network reads: its embedding if the flag is set, else the LSTMs' output.
    Vector(WordAddress, bool),
    Predicted(Prediction),
}

impl Atom {
    /// The fields that the atom reads. `None` stands for anything else, such as the last action.
    pub(crate) fn cell_fields(&self) -> Vec<Option<CellField>> {
        match *self {
            Self::Attribute(at, _) | Self::Deprel(at) | Self::Field(at) => vec![Some(at)],
            Self::Neighbour(at, _) | Self::Vector(at, _) => vec![Some(at.base)],
            Self::Position(at) | Self::Exists(at) | Self::IsRoot(at) => vec![Some(at.base)],
            Self::Distance(from, to) => vec![Some(from.base), Some(to.base)],
            Self::LastMove | Self::LastLabel | Self::LastAction => vec![None],
            Self::Mode | Self::Holds(_) | Self::Predicted(_) => vec![None],
        }
    }
}
