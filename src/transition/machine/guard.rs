//! Compiled guards, the conditions of rules: integer tests, each with a jump for yes and a jump for no.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::call::PredicateCall;
use super::view::{CellFact, MISSING, Slot, View};
use crate::logic::{Operator, Relation};
use crate::template::Attribute;

/// The index of a guard's first instruction. Jumps only go to lower indices, so every guard terminates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Guard(pub(crate) u32);

impl Guard {
    pub(crate) const ALWAYS: Self = Self(u32::MAX);
    pub(crate) const NEVER: Self = Self(u32::MAX - 1);
}

/// An index into [`Code::values`].
pub(crate) type ValueId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Constant(i64),
    CellFact(Slot, CellFact),
    /// An attribute, by its index in [`Code::attributes`], of the word in a slot or of that word's head.
    Attribute(Slot, CellFact, usize),
    Mode,
    LastRule,
    LastLabel,
    Apply(Operator, ValueId, ValueId),
}

impl Value {
    pub(crate) fn is_label(self) -> bool {
        matches!(self, Self::LastLabel | Self::CellFact(_, CellFact::Label))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    /// The fact lies between these bounds, inclusive. A rule's pattern needs only such tests.
    Within(Slot, CellFact, u32, u32),
    Compare(Relation, ValueId, ValueId),
    /// Looks the value up in one of [`Code::switches`], and takes the jump found there in place of
    /// `yes`. The test fails if the value is not there.
    Switch(ValueId, u32),
    /// Asks the solver one of [`Code::calls`].
    Solve(u32),
}

/// A predicate of the sentence alone that cannot be compiled to tests, with the words that it is asked of.
#[derive(Clone, Debug)]
pub(crate) struct GuardCall {
    pub(crate) call: PredicateCall,
    pub(crate) words: Vec<(Slot, CellFact)>,
}

/// A jump table. One look-up replaces a chain of comparisons of one value with constants.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub(crate) cases: HashMap<i64, Guard>,
    /// The distinct jumps among the cases.
    pub(crate) targets: Vec<Guard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub(crate) test: Test,
    pub(crate) yes: Guard,
    pub(crate) no: Guard,
}

/// What some guards read of a configuration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    /// Sorted, and without repeats.
    pub(crate) facts: Vec<(Slot, CellFact)>,
    /// Whether they read the last action.
    pub(crate) last: bool,
}

impl Reads {
    pub(crate) fn add_test(&mut self, test: Test, values: &[Value], calls: &[GuardCall]) {
        match test {
            Test::Solve(call) => {
                let words = calls[call as usize].words.iter();
                words.for_each(|&(slot, fact)| self.add(Value::CellFact(slot, fact), values));
            }
            Test::Within(slot, fact, ..) => self.add(Value::CellFact(slot, fact), values),
            Test::Compare(_, left, right) => self.add_each(&[left, right], values),
            Test::Switch(value, _) => self.add_each(&[value], values),
        }
    }

    fn add_each(&mut self, ids: &[ValueId], values: &[Value]) {
        ids.iter().for_each(|&id| self.add(values[id as usize], values));
    }

    fn add(&mut self, value: Value, values: &[Value]) {
        match value {
            Value::Constant(_) | Value::Mode => {}
            Value::LastRule | Value::LastLabel => self.last = true,
            Value::Apply(_, left, right) => self.add_each(&[left, right], values),
            Value::CellFact(slot, fact) | Value::Attribute(slot, fact, _) => {
                if let Err(index) = self.facts.binary_search(&(slot, fact)) {
                    self.facts.insert(index, (slot, fact));
                }
            }
        }
    }
}

/// The instructions of all the guards of a machine.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) values: Vec<Value>,
    pub(crate) switches: Vec<Switch>,
    pub(crate) calls: Vec<GuardCall>,
    pub(crate) attributes: Vec<Attribute>,
    /// The texts that attributes are compared with, and the index of the attribute.
    pub(crate) texts: BTreeSet<(usize, String)>,
    pub(crate) reads: Reads,
    /// The solver steps spent on compiling. All the guards of a machine share one limit.
    pub(crate) solver_steps: usize,
    /// Whether no cell can ever lie beneath the root, so that guards need not look there.
    pub(crate) root_is_lowest: bool,
}

impl Code {
    /// The instructions that a guard can reach, and whether it can hold. `decide` gives the result
    /// of a test, or `None` to follow both of its jumps.
    pub(crate) fn reach(
        &self,
        guard: Guard,
        decide: impl Fn(Test) -> Option<bool>,
    ) -> (Vec<Instruction>, bool) {
        let (mut reached, mut pending) = (Vec::new(), BTreeSet::from([guard]));
        while let Some(at) = pending.range(..Guard::NEVER).next_back().copied() {
            pending.remove(&at);
            let instruction = self.instructions[at.0 as usize];
            let result = decide(instruction.test);
            if result != Some(false) {
                pending.extend(self.jumps_if_true(&instruction));
            }
            pending.extend((result != Some(true)).then_some(instruction.no));
            reached.push(instruction);
        }
        (reached, pending.contains(&Guard::ALWAYS))
    }

    fn jumps_if_true<'c>(&'c self, instruction: &'c Instruction) -> &'c [Guard] {
        match instruction.test {
            Test::Switch(_, switch) => &self.switches[switch as usize].targets,
            _ => std::slice::from_ref(&instruction.yes),
        }
    }

    /// Whether a guard can give the result `wanted` in `view` for some choice of words and labels. Tests
    /// of words and labels are followed both ways, so this over-approximates: only `false` is certain.
    pub(crate) fn may_give(&self, guard: Guard, wanted: bool, view: &impl View) -> bool {
        let (mut next, mut pending, mut forked) = (Some(guard), Vec::new(), HashSet::new());
        while let Some(at) = next {
            next = match self.instructions.get(at.0 as usize) {
                None if (at == Guard::ALWAYS) == wanted => return true,
                None => None,
                Some(instruction) if !self.reads_annotation(instruction.test) => {
                    Some(self.execute(instruction, view))
                }
                Some(instruction) => forked.insert(at).then(|| {
                    pending.push(self.jumps_if_true(instruction).iter());
                    instruction.no
                }),
            };
            while next.is_none()
                && let Some(jumps) = pending.last_mut()
            {
                next = jumps.next().copied();
                pending.truncate(pending.len() - usize::from(next.is_none()));
            }
        }
        false
    }

    /// Whether a test reads a label or a column of a word. Arithmetic never does.
    fn reads_annotation(&self, test: Test) -> bool {
        let reads = |value: ValueId| match self.values[value as usize] {
            Value::Attribute(..) | Value::LastLabel => true,
            Value::CellFact(_, fact) => fact.is_about_labels(),
            _ => false,
        };
        match test {
            Test::Within(_, fact, ..) => fact.is_about_labels(),
            Test::Compare(_, left, right) => reads(left) || reads(right),
            Test::Switch(value, _) => reads(value),
            Test::Solve(_) => true,
        }
    }

    #[inline(always)]
    pub(crate) fn run(&self, mut at: Guard, view: &impl View) -> bool {
        while let Some(instruction) = self.instructions.get(at.0 as usize) {
            at = self.execute(instruction, view);
        }
        at == Guard::ALWAYS
    }

    #[inline(always)]
    fn execute(&self, instruction: &Instruction, view: &impl View) -> Guard {
        let holds = match instruction.test {
            Test::Within(slot, fact, low, high) => {
                // This is `low <= fact && fact <= high` in one unsigned comparison.
                view.fact(slot, fact).wrapping_sub(low) <= high - low
            }
            Test::Compare(relation, left, right) => self.compare(relation, [left, right], view),
            Test::Switch(value, switch) => {
                return self.look_up(value, switch, view).unwrap_or(instruction.no);
            }
            Test::Solve(call) => self.solve(call, view),
        };
        if holds { instruction.yes } else { instruction.no }
    }

    #[inline(never)]
    fn compare(&self, relation: Relation, [left, right]: [ValueId; 2], view: &impl View) -> bool {
        relation.holds(self.value(left, view), self.value(right, view))
    }

    #[inline(never)]
    fn solve(&self, call: u32, view: &impl View) -> bool {
        let GuardCall { call, words } = &self.calls[call as usize];
        view.holds(call, &Vec::from_iter(words.iter().map(|&(slot, fact)| view.fact(slot, fact))))
    }

    #[inline(never)]
    fn look_up(&self, value: ValueId, switch: u32, view: &impl View) -> Option<Guard> {
        self.switches[switch as usize].cases.get(&self.value(value, view)).copied()
    }

    #[inline]
    fn value(&self, value: ValueId, view: &impl View) -> i64 {
        i64::from(match self.values[value as usize] {
            Value::Constant(constant) => return constant,
            Value::CellFact(slot, fact) => view.fact(slot, fact),
            Value::Attribute(slot, fact, index) => view.attribute(view.fact(slot, fact), index),
            Value::Mode => view.mode().into(),
            Value::LastRule => view.last().map_or(MISSING, |action| action.rule.into()),
            Value::LastLabel => view.last().map_or(MISSING, |action| action.label.into()),
            Value::Apply(operator, left, right) => return self.apply(operator, left, right, view),
        })
    }

    /// The compiler has ruled out division by zero and overflow.
    #[inline(never)]
    fn apply(&self, operator: Operator, left: ValueId, right: ValueId, view: &impl View) -> i64 {
        operator.apply(self.value(left, view), self.value(right, view)).unwrap_or(0)
    }
}
