//! A guard (a rule's condition) after unfolding: a Boolean formula over the parser's run-time tests.

use crate::transition::machine::{CellFact, MISSING, Slot, Test};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Condition {
    True,
    False,
    Test(Test),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl From<bool> for Condition {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl Condition {
    /// The fact exists and is at least `low`.
    pub(super) fn at_least(slot: Slot, fact: CellFact, low: u32) -> Self {
        Self::Test(Test::Within(slot, fact, low, MISSING - 1))
    }

    pub(super) fn equals(slot: Slot, fact: CellFact, value: u32) -> Self {
        Self::Test(Test::Within(slot, fact, value, value))
    }

    /// `other` is tested only where `self` holds.
    pub(super) fn and(self, other: Self) -> Self {
        let mut parts = match (self, &other) {
            (Self::False, _) | (_, Self::False) => return Self::False,
            (Self::True, _) => return other,
            (first, Self::True) => return first,
            (Self::All(parts), _) => parts,
            (first, _) => vec![first],
        };
        match other {
            Self::All(more) => parts.extend(more),
            last => parts.push(last),
        }
        Self::All(parts)
    }

    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::True, _) | (_, Self::True) => Self::True,
            (Self::False, only) | (only, Self::False) => only,
            (Self::Any(mut parts), last) => {
                parts.push(last);
                Self::Any(parts)
            }
            (first, last) => Self::Any(vec![first, last]),
        }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}
