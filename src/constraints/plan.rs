//! The compiled form of a constraint: nested loops over words, and tests of their columns.

use super::column::{Column, TextSet};
use crate::logic::{Operator, Relation};

/// The most loops that a plan may nest.
pub(super) const MAX_VARIABLES: usize = 32;

/// The variable of a loop, numbered by its depth. It holds an integer or a position, where 0 is the root.
pub(super) type Variable = usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Plan {
    /// Ends the goal of a [`Test::Holds`] or a [`Test::Fails`].
    Succeed,
    /// Reports a violation with these words.
    Report(Vec<Variable>),
    /// Runs each of these plans. With none, it fails.
    Any(Vec<Plan>),
    If(Test, Box<Plan>),
    For(Variable, Values, Box<Plan>),
}

/// What a loop runs over.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    Words,
    /// The position with this number, if the sentence has it.
    Position(i64),
    Head(Variable),
    Dependents(Variable),
    One(Number),
    /// The integers from the first to the second, both included.
    Between(Number, Number),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    Compare(Relation, Number, Number),
    Dominates(Variable, Variable),
    /// Fails only if the first word dominates all words between it and the second.
    MayHaveGap(Variable, Variable),
    Exists(Text),
    OneOf(Text, TextSet),
    /// The opposite of [`Self::OneOf`], so it passes if there is no value.
    NoneOf(Text, TextSet),
    Same(Text, Text),
    Holds(Box<Plan>),
    Fails(Box<Plan>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Number {
    Constant(i64),
    Variable(Variable),
    Apply(Operator, Box<[Number; 2]>),
}

/// A value of the word in a variable. The root has none.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Text {
    pub(super) word: Variable,
    pub(super) column: Column,
}

impl Test {
    /// The test that the variable holds a word, and not the root or another number.
    pub(super) fn is_word(word: Variable) -> Self {
        Self::Exists(Text { word, column: Column::Label })
    }

    fn reads_tags(&self) -> bool {
        match self {
            Self::Compare(..) | Self::Dominates(..) | Self::MayHaveGap(..) => false,
            Self::Exists(text) | Self::OneOf(text, _) | Self::NoneOf(text, _) => {
                text.column.is_tag()
            }
            Self::Same(left, right) => left.column.is_tag() || right.column.is_tag(),
            Self::Holds(plan) | Self::Fails(plan) => plan.reads_tags(),
        }
    }
}

/// The constructors simplify the plans that they make.
impl Plan {
    pub(super) const FAIL: Self = Self::Any(Vec::new());

    /// Whether it reads anything that a tagger chooses.
    pub(super) fn reads_tags(&self) -> bool {
        match self {
            Self::Succeed | Self::Report(_) => false,
            Self::Any(plans) => plans.iter().any(Self::reads_tags),
            Self::For(_, _, body) => body.reads_tags(),
            Self::If(test, then) => test.reads_tags() || then.reads_tags(),
        }
    }

    /// The plan that runs `then` if `test` passes.
    pub(super) fn guarded(test: Test, then: Self) -> Self {
        let implies = |text: &Text| match &then {
            Self::If(Test::Exists(other) | Test::OneOf(other, _), _) => {
                other == text || other.word == text.word && text.column.is_total()
            }
            _ => false,
        };
        match test {
            _ if then == Self::FAIL => then,
            Test::Exists(text) if implies(&text) => then,
            Test::Holds(plan) if then == Self::Succeed => *plan,
            Test::Holds(plan) => match *plan {
                Self::Succeed => then,
                Self::If(test, rest) => Self::guarded(test, Self::guarded(Test::Holds(rest), then)),
                plan if plan == Self::FAIL => plan,
                plan => Self::If(Test::Holds(plan.into()), then.into()),
            },
            Test::Fails(plan) => match *plan {
                Self::If(Test::OneOf(text, set), rest) if *rest == Self::Succeed => {
                    Self::If(Test::NoneOf(text, set), then.into())
                }
                plan if plan == Self::FAIL => then,
                plan => Self::If(Test::Fails(plan.into()), then.into()),
            },
            test => Self::If(test, then.into()),
        }
    }

    /// The plan that runs each of `plans`. Neighbours that differ only in the value that they want of a
    /// column become one test of a set, so a list or a table of facts takes one look-up.
    pub(super) fn any(plans: Vec<Self>) -> Self {
        let mut merged: Vec<Self> = Vec::new();
        for plan in plans.into_iter().filter(|plan| *plan != Self::FAIL) {
            match (merged.last_mut(), plan) {
                (
                    Some(Self::If(Test::OneOf(text, set), then)),
                    Self::If(Test::OneOf(other, values), other_then),
                ) if *text == other && *then == other_then => set.add(values),
                (_, plan) => merged.push(plan),
            }
        }
        if merged.len() == 1 { merged.remove(0) } else { Self::Any(merged) }
    }
}
