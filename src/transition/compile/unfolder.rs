//! The state of an unfolding, which `symbolic.rs` and `unfold.rs` work on.

use std::rc::Rc;

use hashbrown::HashMap;

use super::assembler::Assembler;
use super::condition::Condition;
use crate::corpus::Labels;
use crate::logic::{Arena, Solver, Term};
use crate::transition::grammar::Grammar;
use crate::transition::machine::{CellFact, Code, Definitions, Slot, Value};

const MAX_STEPS: usize = 20_000_000;

/// A value that only the running parser will know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unknown {
    /// The position of the word in a slot ([`CellFact::Word`]), or of that word's head ([`CellFact::Head`]).
    Word(Slot, CellFact),
    Label(Value),
    /// An attribute, as in [`Value::Attribute`].
    Text(Slot, CellFact, usize),
    /// A number, a bound on its absolute value, and how many operations compute it.
    Number(Value, i64, u32),
    /// The list of the words on the stack or in the buffer, from this slot on.
    Rest(Slot),
}

/// The facts that match a call, grouped by the values that they give its variables.
#[derive(Default)]
pub(super) struct FactGroups<'a> {
    /// The condition that some fact of the group matches, and the call with the group's values.
    pub(super) groups: Vec<(Condition, Term<'a>)>,
    pub(super) facts: usize,
}

pub(super) struct Unfolder<'a, 'c> {
    pub(super) grammar: &'a Grammar,
    /// The predicates that are unfolded: the grammar's, or those that a template file includes.
    pub(super) definitions: &'a Definitions,
    pub(super) labels: &'a Labels,
    pub(super) solver: Solver<'a>,
    pub(super) assembler: Assembler<'c>,
    unknowns: HashMap<Unknown, u32>,
    /// What each [`Term::Unknown`] stands for.
    meanings: Vec<Unknown>,
    /// A cache by predicate and call. A rule is unfolded for each label, so its calls repeat.
    pub(super) fact_groups: HashMap<(usize, Term<'a>), Rc<FactGroups<'a>>>,
    pub(super) open_goals: usize,
}

impl<'a, 'c> Unfolder<'a, 'c> {
    pub(super) fn new(
        (grammar, definitions): (&'a Grammar, &'a Definitions),
        labels: &'a Labels,
        arena: &'a Arena,
        code: &'c mut Code,
    ) -> Self {
        let solver = Solver::new(&definitions.program, arena, MAX_STEPS);
        let assembler = Assembler::new(code);
        let (unknowns, meanings, fact_groups) = Default::default();
        Self {
            grammar,
            definitions,
            labels,
            solver,
            assembler,
            unknowns,
            meanings,
            fact_groups,
            open_goals: 0,
        }
    }

    pub(super) fn constant(&mut self, text: &str) -> Term<'a> {
        self.solver.unifier.heap.constant(text)
    }

    pub(super) fn unknown(&mut self, meaning: Unknown) -> Term<'a> {
        Term::Unknown(*self.unknowns.entry(meaning).or_insert_with(|| {
            self.meanings.push(meaning);
            self.meanings.len() as u32 - 1
        }))
    }

    pub(super) fn meaning(&self, term: Term) -> Option<Unknown> {
        match term {
            Term::Unknown(index) => Some(self.meanings[index as usize]),
            _ => None,
        }
    }
}
