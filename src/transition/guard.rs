//! Compiled guards: tests on integers, each with a jump for yes and a jump for no.

use std::collections::BTreeSet;

use super::{Fact, NONE, Slot, View};
use crate::logic::{Operator, Relation};
use crate::template::Attribute;

/// The first instruction of a guard. Jumps only go to lower instructions, so every guard ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Guard(pub(super) u32);

impl Guard {
    pub(super) const ALWAYS: Self = Self(u32::MAX);
    pub(super) const NEVER: Self = Self(u32::MAX - 1);
}

/// An index into [`Code::values`].
pub(super) type ValueId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Constant(i64),
    Fact(Slot, Fact),
    /// An attribute of the word that a fact names: the cell's own, or its head.
    Attribute(Slot, Fact, usize),
    Mode,
    LastRule,
    LastLabel,
    Apply(Operator, ValueId, ValueId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Test {
    /// The fact lies between these bounds, inclusive. Every test of a rule's pattern is one of these.
    Within(Slot, Fact, u32, u32),
    Compare(Relation, ValueId, ValueId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub(super) test: Test,
    pub(super) yes: Guard,
    pub(super) no: Guard,
}

/// All the guards of a machine, and what they read.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    pub(super) instructions: Vec<Instruction>,
    pub(super) values: Vec<Value>,
    pub(super) attributes: Vec<Attribute>,
    /// The texts that attributes are compared with, and the index of the attribute.
    pub(super) texts: BTreeSet<(usize, String)>,
    pub(super) reads: Vec<(Slot, Fact)>,
    pub(super) reads_last: bool,
    /// The solver steps that went into it. All its guards share one limit.
    pub(super) steps: usize,
    /// Whether no cell can ever lie beneath the root, so that guards need not look there.
    pub(super) root_is_lowest: bool,
}

impl Code {
    /// The instructions that a guard can come to, and whether it can hold. `decide` gives the
    /// result of those tests that it knows.
    pub(super) fn reach(
        &self,
        guard: Guard,
        decide: impl Fn(Test) -> Option<bool>,
    ) -> (Vec<Instruction>, bool) {
        let (mut reached, mut pending) = (Vec::new(), BTreeSet::from([guard.0]));
        while let Some(at) = pending.range(..Guard::NEVER.0).next_back().copied() {
            pending.remove(&at);
            let instruction = self.instructions[at as usize];
            let result = decide(instruction.test);
            pending.extend((result != Some(false)).then_some(instruction.yes.0));
            pending.extend((result != Some(true)).then_some(instruction.no.0));
            reached.push(instruction);
        }
        (reached, pending.contains(&Guard::ALWAYS.0))
    }

    #[inline(always)]
    pub(super) fn run(&self, mut at: Guard, view: &impl View) -> bool {
        while let Some(instruction) = self.instructions.get(at.0 as usize) {
            let holds = match instruction.test {
                Test::Within(slot, fact, low, high) => {
                    view.fact(slot, fact).wrapping_sub(low) <= high - low
                }
                Test::Compare(relation, left, right) => {
                    relation.holds(self.value(left, view), self.value(right, view))
                }
            };
            at = if holds { instruction.yes } else { instruction.no };
        }
        at == Guard::ALWAYS
    }

    #[inline]
    fn value(&self, value: ValueId, view: &impl View) -> i64 {
        i64::from(match self.values[value as usize] {
            Value::Constant(constant) => return constant,
            Value::Fact(slot, fact) => view.fact(slot, fact),
            Value::Attribute(slot, fact, index) => view.attribute(view.fact(slot, fact), index),
            Value::Mode => view.mode().into(),
            Value::LastRule => view.last().map_or(NONE, |action| action.rule.into()),
            Value::LastLabel => view.last().map_or(NONE, |action| action.label.into()),
            Value::Apply(operator, left, right) => return self.apply(operator, left, right, view),
        })
    }

    /// The compiler has ruled out division by zero and overflow.
    #[inline(never)]
    fn apply(&self, operator: Operator, left: ValueId, right: ValueId, view: &impl View) -> i64 {
        operator.apply(self.value(left, view), self.value(right, view)).unwrap_or(0)
    }
}
