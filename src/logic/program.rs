//! A compiled logic program: its predicates, which of them call which, and their strata.

use std::fmt;

use hashbrown::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use super::arithmetic::Operator;
use super::clause::{Clause, Instruction};
use super::index::ClauseIndex;
use super::term::Symbols;
use super::world::Scope;
use crate::syntax::{Diagnostic, Span, quote};

#[derive(Clone, Debug, Default)]
pub(crate) struct Predicate {
    pub(super) name: String,
    pub(crate) arity: usize,
    pub(crate) span: Span,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) index: ClauseIndex,
    /// Whether every clause is a fact without variables.
    pub(crate) is_ground: bool,
    /// Whether some of its facts come from a table file.
    pub(crate) has_table: bool,
    /// The index of each built-in that its own clauses call, and where they call it.
    pub(super) builtins: Vec<(usize, Span)>,
    pub(crate) scope: Scope,
    pub(crate) recursive: bool,
    /// Predicates that call each other share a stratum.
    pub(super) stratum: usize,
    /// Answer subsumption: tables keep only the `min` or `max` of the argument with this index, from 0.
    pub(crate) best: Option<(usize, Operator)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Dependency {
    pub(super) span: Span,
    /// Whether the call is inside a negation or an aggregate, and so needs a complete table.
    pub(super) is_negative: bool,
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
    /// The dependency graph, whose nodes are numbered as the predicates are.
    pub(super) calls: DiGraph<(), Dependency, usize>,
    pub(super) symbols: Symbols,
    pub(super) by_name: HashMap<(String, usize), usize>,
}

impl LogicProgram {
    /// The index of the user's predicate `name/arity`.
    pub(crate) fn find(&self, name: &str, arity: usize) -> Option<usize> {
        self.by_name.get(&(name.to_owned(), arity)).copied()
    }

    /// `start` and the predicates that it calls, directly or not.
    pub(crate) fn called_from(&self, start: usize) -> HashSet<usize> {
        Dfs::new(&self.calls, start.into()).iter(&self.calls).map(NodeIndex::index).collect()
    }

    /// The index of each built-in that `start` calls, directly or not, in the order of their places.
    pub(crate) fn builtins_of(&self, start: usize) -> Vec<(usize, Span)> {
        let called = self.called_from(start).into_iter();
        let mut found = Vec::from_iter(called.flat_map(|it| self.predicates[it].builtins.clone()));
        found.sort_by_key(|&(builtin, span)| (span.file, span.start, builtin));
        found
    }

    /// The names of all atoms and functors.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = &str> {
        self.symbols.names.iter().map(|name| name.as_str())
    }

    /// Sets each predicate's stratum, which is its strongly connected component, and widens its
    /// scope to cover all that it calls. Recursion through a negation or an aggregate is refused.
    pub(super) fn stratify(&mut self) -> Result<(), Diagnostic> {
        let Self { predicates, calls, .. } = self;
        // Each stratum comes after all those that it calls.
        for (stratum, members) in kosaraju_scc(&*calls).iter().enumerate() {
            let reached =
                members.iter().flat_map(|&member| calls.neighbors(member).chain([member]));
            let scope = reached.map(|other| predicates[other.index()].scope).max();
            for &member in members {
                let predicate = &mut predicates[member.index()];
                (predicate.stratum, predicate.scope) = (stratum, scope.unwrap_or_default());
                predicate.recursive = members.len() > 1 || calls.contains_edge(member, member);
            }
        }
        let stratum = |node: NodeIndex<usize>| predicates[node.index()].stratum;
        let negative = calls.raw_edges().iter().filter(|call| call.weight.is_negative);
        let recursive = negative.filter(|call| stratum(call.source()) == stratum(call.target()));
        let Some(call) = recursive.min_by_key(|call| call.source()) else { return Ok(()) };
        let caller = &predicates[call.source().index()];
        let message = format!("`{caller}` depends on itself through this goal");
        let help = "a negated, counted or tested goal must be answered in full first, so it cannot \
                    lead back to its caller";
        Err(Diagnostic::new(call.weight.span, message).help(help))
    }

    /// The error for an undefined predicate. It suggests one of the user's, or one of `others`.
    pub(crate) fn unknown(
        &self,
        span: Span,
        wanted: (&str, usize),
        others: &[String],
    ) -> Diagnostic {
        let defined = self.predicates.iter().filter(|predicate| !predicate.name.starts_with('$'));
        let known: Vec<_> = defined.map(Predicate::to_string).collect();
        let name = format!("{}/{}", quote(wanted.0), wanted.1);
        Diagnostic::unknown(
            span,
            "predicate",
            &name,
            known.iter().chain(others).map(String::as_str),
        )
    }
}
