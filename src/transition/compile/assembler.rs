//! Simplifies a [`Condition`] and lowers it to branch instructions. Instructions are hash-consed, so equal
//! formulas get the same [`Guard`], which is an entry point into the code.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::condition::Condition;
use crate::logic::Relation;
use crate::transition::machine::{
    CellFact, Code, Guard, Instruction, MISSING, Slot, Switch, Test, Value, ValueId,
};

/// Fewer alternatives than this are quicker to test one by one than to look up.
const MIN_CASES: usize = 4;

pub(super) struct Assembler<'c> {
    pub(super) code: &'c mut Code,
    values: HashMap<Value, ValueId>,
    instructions: HashMap<Instruction, Guard>,
    switches: HashMap<Vec<(i64, Guard)>, u32>,
}

impl<'c> Assembler<'c> {
    pub(super) fn new(code: &'c mut Code) -> Self {
        let (values, instructions, switches) = Default::default();
        Self { code, values, instructions, switches }
    }

    pub(super) fn value(&mut self, value: Value) -> ValueId {
        *self.values.entry(value).or_insert_with(|| {
            self.code.values.push(value);
            self.code.values.len() as u32 - 1
        })
    }

    pub(super) fn guard(&mut self, condition: &Condition) -> Guard {
        self.lower(condition, Guard::ALWAYS, Guard::NEVER)
    }

    /// The entry point of code that jumps to `yes` if `condition` holds, and to `no` otherwise.
    fn lower(&mut self, condition: &Condition, yes: Guard, no: Guard) -> Guard {
        match condition {
            _ if yes == no => yes,
            Condition::True => yes,
            Condition::False => no,
            Condition::Test(test) => self.instruction(Instruction { test: *test, yes, no }),
            Condition::Not(inner) => self.lower(inner, no, yes),
            Condition::Any(_) => self.lower_any(alternatives(condition), yes, no),
            Condition::All(parts) => self.lower_all(&Vec::from_iter(parts), yes, no),
        }
    }

    fn lower_all(&mut self, parts: &[&Condition], yes: Guard, no: Guard) -> Guard {
        let Some(mut ranges) = ranges(parts) else { return no };
        let is_stacked_root =
            |range: &&RangeTest| matches!(range, (Slot::Stack(_), CellFact::Word, 0, 0));
        if self.code.root_is_lowest
            && let Some(&(Slot::Stack(root), ..)) = ranges.iter().find(is_stacked_root)
        {
            ranges.retain(|&range| {
                range != (Slot::Stack(root + 1), CellFact::Word, MISSING, MISSING)
            });
        }
        // The ranges go first: they are cheap, and they say that the cells exist.
        let rest = parts.iter().filter(|part| range(part).is_none());
        let yes = rest.rfold(yes, |yes, part| self.lower(part, yes, no));
        ranges.into_iter().rfold(yes, |yes, (slot, fact, low, high)| {
            self.lower(&Condition::Test(Test::Within(slot, fact, low, high)), yes, no)
        })
    }

    /// Alternatives that compare one value with constants, as a table of facts does, become the
    /// cases of a switch. What else they ask is lowered in the same way within each case, so a
    /// fact with two arguments takes two look-ups. Tests have no effects, so their order is free.
    fn lower_any(&mut self, mut alternatives: Vec<Conjunction>, yes: Guard, no: Guard) -> Guard {
        let mut switches = Vec::new();
        while let Some(value) = self.most_compared(&alternatives) {
            let mut cases: BTreeMap<i64, Vec<Conjunction>> = BTreeMap::new();
            alternatives.retain_mut(|parts| {
                let constant = |part| self.equality(part).filter(|pair| pair.0 == value);
                let found = (0..parts.len()).find_map(|at| Some((at, constant(parts[at])?.1)));
                if let Some((at, constant)) = found {
                    parts.remove(at);
                    cases.entry(constant).or_default().push(std::mem::take(parts));
                }
                found.is_none()
            });
            switches.push((value, cases));
        }
        // An alternative without tests always holds. It goes first, so that the others get no code.
        alternatives.sort_by_key(|parts| !parts.is_empty());
        let rest = alternatives.iter().rfold(no, |no, parts| self.lower_all(parts, yes, no));
        switches.into_iter().rfold(rest, |no, (value, cases)| {
            let cases = cases.into_iter().map(|(key, case)| (key, self.lower_any(case, yes, no)));
            let cases = cases.filter(|&(_, target)| target != no).collect();
            self.switch(value, cases, no)
        })
    }

    /// The value and the constant of a test that they are equal.
    fn equality(&self, condition: &Condition) -> Option<(ValueId, i64)> {
        let &Condition::Test(Test::Compare(Relation::Equal, value, other)) = condition else {
            return None;
        };
        match self.code.values[other as usize] {
            Value::Constant(constant) => Some((value, constant)),
            _ => None,
        }
    }

    /// The value that the alternatives most often compare with a constant, if a switch is worth it.
    fn most_compared(&self, alternatives: &[Conjunction]) -> Option<ValueId> {
        if alternatives.len() < MIN_CASES {
            return None;
        }
        let mut counts: BTreeMap<ValueId, usize> = BTreeMap::new();
        for (value, _) in alternatives.iter().flatten().filter_map(|part| self.equality(part)) {
            *counts.entry(value).or_default() += 1;
        }
        let (value, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        (count >= MIN_CASES).then_some(value)
    }

    fn switch(&mut self, value: ValueId, cases: Vec<(i64, Guard)>, no: Guard) -> Guard {
        let Some(&(_, yes)) = cases.first() else { return no };
        let switch = *self.switches.entry(cases).or_insert_with_key(|cases| {
            let mut targets: Vec<_> = cases.iter().map(|&(_, target)| target).collect();
            targets.sort_unstable();
            targets.dedup();
            self.code.switches.push(Switch { cases: cases.iter().copied().collect(), targets });
            self.code.switches.len() as u32 - 1
        });
        self.instruction(Instruction { test: Test::Switch(value, switch), yes, no })
    }

    fn instruction(&mut self, instruction: Instruction) -> Guard {
        if let Some(&known) = self.instructions.get(&instruction) {
            return known;
        }
        self.code.reads.add_test(instruction.test, &self.code.values, &self.code.calls);
        let guard = Guard(self.code.instructions.len() as u32);
        self.code.instructions.push(instruction);
        self.instructions.insert(instruction, guard);
        guard
    }
}

/// Conditions that must all hold.
type Conjunction<'c> = Vec<&'c Condition>;

/// The alternatives of a disjunction, however it is nested.
fn alternatives(condition: &Condition) -> Vec<Conjunction<'_>> {
    match condition {
        Condition::Any(parts) => parts.iter().flat_map(alternatives).collect(),
        Condition::All(parts) => vec![parts.iter().collect()],
        other => vec![vec![other]],
    }
}

/// The arguments of a [`Test::Within`].
type RangeTest = (Slot, CellFact, u32, u32);

fn range(condition: &Condition) -> Option<RangeTest> {
    match *condition {
        Condition::Test(Test::Within(slot, fact, low, high)) => Some((slot, fact, low, high)),
        _ => None,
    }
}

/// The fewest range tests equivalent to those among `parts`, or `None` if they cannot all hold.
fn ranges(parts: &[&Condition]) -> Option<Vec<RangeTest>> {
    let mut ranges: Vec<_> = parts.iter().copied().filter_map(range).collect();
    // Tests for a missing cell go first, because they are the most likely to fail.
    ranges.sort_by_key(|&(slot, fact, low, _)| (low != MISSING, slot, fact));
    ranges.dedup_by(|later, kept| {
        let same = (later.0, later.1, later.2 == MISSING) == (kept.0, kept.1, kept.2 == MISSING);
        if same {
            (kept.2, kept.3) = (kept.2.max(later.2), kept.3.min(later.3));
        }
        same
    });
    let is_existence =
        |range: &RangeTest| matches!(range, (_, CellFact::Word, 0, high) if *high == MISSING - 1);
    // Whether another test implies that this cell exists, by reading it or a deeper cell.
    let is_found = |slot: Slot| {
        ranges.iter().any(|other| {
            let beyond = other.0.at(slot.depth()) == slot && other.0.depth() >= slot.depth();
            beyond && other.2 != MISSING && !(other.0 == slot && is_existence(other))
        })
    };
    let exists = |slot| is_found(slot) || ranges.contains(&(slot, CellFact::Word, 0, MISSING - 1));
    if ranges.iter().any(|&(slot, _, low, high)| low > high || (low == MISSING && exists(slot))) {
        return None;
    }
    let is_needed = |range: &RangeTest| !(is_existence(range) && is_found(range.0));
    Some(ranges.iter().copied().filter(is_needed).collect())
}
