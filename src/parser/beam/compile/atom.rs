//! The values that templates can read of an item, as indices that need no look-up by name.

use crate::template::{Attribute, Counted, CountedColumns, Neighbour, Region, WordSource};
use crate::transition::{Guard, Place, PredicateCall, Slot};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WordAddress {
    pub(crate) base: CellField,
    pub(crate) offset: i16,
    /// If it is not 0, the word is found along the route with this number instead. Routes seek tags.
    pub(crate) route: u8,
}

impl WordAddress {
    #[inline(always)]
    pub(crate) fn from_code(code: u32) -> Self {
        let base = CellField { cell: code as u8, field: (code >> 8) as u8 };
        Self { base, offset: (code >> 16) as i16, route: 0 }
    }

    /// The address as one number, for a [`WordSource`].
    fn code(self) -> u32 {
        u32::from(self.base.cell) | u32::from(self.base.field) << 8 | (self.offset as u32) << 16
    }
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
    /// An attribute of a word. The number indexes the engine's `attributes`.
    Attribute(WordAddress, u16),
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
    /// A predicate that is compiled to a guard.
    Holds(Guard),
    /// An index among the engine's predicates that the solver answers, and one among its counts.
    Predicate(u16),
    Count(u16),
    /// Each label in the two sets of a word's dependents.
    EachLabel([CellField; 2]),
    /// The parameter of the action with this index.
    Parameter(u8),
    /// A word that the network reads: its embedding if the flag is set, else the LSTMs' output.
    Vector(WordAddress, bool),
    Predicted(Prediction),
}

/// What atoms refer to by an index, because it is too large for an atom.
#[derive(Clone, Default)]
pub(crate) struct Lookups {
    pub(crate) routes: Vec<Vec<Neighbour>>,
    pub(crate) counted: CountedColumns,
    pub(crate) counts: Vec<(Region, [WordAddress; 2], Counted<WordAddress>)>,
    /// Each call with the addresses of its words.
    pub(crate) predicates: Vec<(PredicateCall, Vec<WordAddress>)>,
}

/// What fills one place of an item's window in the general engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WindowCell {
    InList(Place),
    /// The cell this many places to the left of `l0`, or to the right of `r0`.
    Left(u8),
    Right(u8),
}

impl Atom {
    /// The fields that the atom reads, other than through a guard.
    pub(crate) fn cell_fields(&self, lookups: &Lookups) -> Vec<CellField> {
        match *self {
            Self::EachLabel(sides) => sides.to_vec(),
            Self::Predicate(index) => {
                lookups.predicates[usize::from(index)].1.iter().map(|word| word.base).collect()
            }
            Self::Count(index) => {
                let (_, ends, counted) = lookups.counts[usize::from(index)];
                let word = if let Counted::TagOf(word) = counted { Some(word) } else { None };
                ends.into_iter().chain(word).map(|word| word.base).collect()
            }
            Self::Deprel(at) | Self::Field(at) => vec![at],
            Self::Attribute(at, _) | Self::Vector(at, _) => vec![at.base],
            Self::Position(at) | Self::Exists(at) | Self::IsRoot(at) => vec![at.base],
            Self::Distance(from, to) => vec![from.base, to.base],
            Self::LastMove | Self::LastLabel | Self::LastAction => Vec::new(),
            Self::Mode | Self::Holds(_) | Self::Predicted(_) | Self::Parameter(_) => Vec::new(),
        }
    }

    pub(crate) fn source(&self, attributes: &[Attribute]) -> Option<WordSource> {
        let Self::Attribute(address @ WordAddress { route: 0, .. }, column) = *self else {
            return None;
        };
        Some(WordSource {
            address: address.code(),
            column,
            detail: attributes[usize::from(column)].detail(),
        })
    }
}
