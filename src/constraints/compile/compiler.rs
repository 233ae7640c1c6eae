//! The state of a compilation, and the ways in which it can fail.

use crate::constraints::plan::{Plan, Text, Variable};
use crate::logic::{Arena, Fault, Limit, LogicProgram, Solver, Term, Unifier};
use crate::syntax::Span;

/// The steps for all clauses of a file. Each goal is charged enough for this to bound the plans' size too.
const MAX_STEPS: usize = 10_000_000;
pub(super) const GOAL_STEPS: usize = 24;

/// Why a clause has no plan.
pub(in crate::constraints) enum Refusal {
    /// The clause may be right, and the solver can run it.
    Unsupported(Fault),
    Mistake(Fault),
}

impl Refusal {
    pub(super) fn at(self, span: Span) -> Self {
        match self {
            Self::Unsupported(fault) => Self::Unsupported(fault.at(span)),
            Self::Mistake(fault) => Self::Mistake(fault.at(span)),
        }
    }
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Self::Unsupported(limit.into())
    }
}

pub(super) fn unsupported<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Unsupported(Fault::mistake(reason)))
}

pub(super) type Planned = Result<Plan, Refusal>;

/// What a [`Term::Unknown`] stands for.
#[derive(Clone, PartialEq)]
pub(super) enum Unknown {
    /// A word or the root.
    Position(Variable),
    Integer(Variable),
    Text(Text),
}

/// A continuation: what is left to do once a goal holds.
#[derive(Clone, Copy)]
pub(super) enum Next<'c, 'a> {
    Succeed,
    /// Report the words of this list.
    Report(Term<'a>),
    /// The goals of a clause from an instruction on, whose variables start at `base`, and then its caller's.
    Goals {
        step: usize,
        base: u32,
        caller: &'c Next<'c, 'a>,
    },
}

pub(in crate::constraints) struct Compiler<'a> {
    pub(super) program: &'a LogicProgram,
    pub(super) unifier: Unifier<'a>,
    unknowns: Vec<Unknown>,
    /// The number of loops around the present goal.
    pub(super) loops: usize,
    pub(super) open_goals: usize,
}

impl<'a> Compiler<'a> {
    pub(in crate::constraints) fn new(program: &'a LogicProgram, arena: &'a Arena) -> Self {
        let unifier = Solver::new(program, arena, MAX_STEPS).unifier;
        Self { program, unifier, unknowns: Vec::new(), loops: 0, open_goals: 0 }
    }

    pub(super) fn resolve(&mut self, term: Term<'a>) -> Result<Term<'a>, Refusal> {
        Ok(self.unifier.resolve(term)?)
    }

    pub(super) fn unknown(&mut self, meaning: Unknown) -> Term<'a> {
        self.unknowns.push(meaning);
        Term::Unknown(self.unknowns.len() as u32 - 1)
    }

    pub(super) fn meaning(&self, term: Term) -> Option<&Unknown> {
        if let Term::Unknown(index) = term { self.unknowns.get(index as usize) } else { None }
    }
}
