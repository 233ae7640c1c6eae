//! A compiled logic program: its predicates, and which of them call which.

use std::fmt;

use hashbrown::HashMap;

use super::arithmetic::Operator;
use super::clause::{Clause, Instruction};
use super::index::ClauseIndex;
use super::term::{Symbols, Term};
use super::world::Scope;
use crate::syntax::{Diagnostic, Span, quote};

#[derive(Clone, Debug, Default)]
pub(crate) struct Predicate {
    pub(super) name: String,
    pub(super) arity: usize,
    pub(crate) span: Span,
    pub(crate) clauses: Vec<Clause>,
    pub(super) index: ClauseIndex,
    /// Whether every clause is a fact without variables.
    pub(crate) is_ground: bool,
    pub(crate) scope: Scope,
    pub(crate) recursive: bool,
    /// Predicates that call each other share a stratum.
    pub(super) stratum: usize,
    /// Answer subsumption: tables keep only the `min` or `max` of the argument at this position.
    pub(crate) best: Option<(usize, Operator)>,
    pub(super) calls: Vec<Dependency>,
}

/// An edge of the predicate dependency graph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dependency {
    pub(super) callee: usize,
    pub(super) span: Span,
    /// Whether the call is inside a negation or an aggregate, and so needs a complete table.
    pub(super) is_negative: bool,
}

impl Predicate {
    /// The indices, in order, of the clauses that may match a call with these first arguments.
    pub(crate) fn candidates(&self, call: &[Term]) -> impl Iterator<Item = usize> + use<> {
        self.index.candidates(call)
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", quote(&self.name), self.arity)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LogicProgram {
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) instructions: Vec<Instruction>,
    pub(super) symbols: Symbols,
    pub(super) by_name: HashMap<(String, usize), usize>,
}

impl LogicProgram {
    /// The index of the user's predicate `name/arity`.
    pub(crate) fn find(&self, name: &str, arity: usize) -> Option<usize> {
        self.by_name.get(&(name.to_owned(), arity)).copied()
    }

    /// Whether each predicate is `start`, or is called by it, directly or not.
    pub(crate) fn called_from(&self, start: usize) -> Vec<bool> {
        let (mut called, mut pending) = (vec![false; self.predicates.len()], vec![start]);
        while let Some(predicate) = pending.pop() {
            if !std::mem::replace(&mut called[predicate], true) {
                pending.extend(self.predicates[predicate].calls.iter().map(|call| call.callee));
            }
        }
        called
    }

    /// The error for an undefined predicate. It suggests one of the user's, or one of `others`.
    pub(crate) fn unknown(
        &self,
        span: Span,
        (name, arity): (&str, usize),
        others: impl Iterator<Item = String>,
    ) -> Diagnostic {
        let defined = self.predicates.iter().filter(|predicate| !predicate.name.starts_with('$'));
        let known: Vec<_> = defined.map(Predicate::to_string).chain(others).collect();
        let name = format!("{}/{arity}", quote(name));
        Diagnostic::unknown(span, "predicate", &name, known.iter().map(String::as_str))
    }
}
