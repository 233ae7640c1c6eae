//! Transition systems, from a `.rules` file to a machine and its oracles. No code here knows a
//! transition by name. Each of these parts uses only those before it:
//!
//! - `machine`: rules, guards and configurations as the parser runs them.
//! - `gold_tree`: the tree that an oracle must build.
//! - `grammar`: reads a file, and answers the built-ins of its language.
//! - `compile`: turns a grammar's clauses into the guards of a machine.
//! - `run`: runs the solver for the general engine, and for predicates that are not compiled.
//! - `representatives`: the short sentences that a grammar is tried on.
//! - `oracle`: finds the actions that build a gold tree, and the cost of any other action.
//! - `check`: looks for faults in a grammar by running it on all short sentences.
//! - `query`: searches treebanks in the same language.

mod check;
mod compile;
mod gold_tree;
mod grammar;
mod machine;
mod oracle;
mod query;
mod representatives;
mod run;

#[cfg(test)]
mod tests;

pub use check::Report;
pub use compile::Stage;
pub use grammar::Grammar;
pub(crate) use grammar::{
    BUILTINS, BuiltinId, FinishedTree, check_spelling, column, find_literals, head_and_body,
    literals_of_predicates,
};
pub(crate) use machine::{
    Action, CellFact, Choice, Configuration, Definitions, Guard, Instance, Joinable,
    MAX_GENERAL_WORDS, MISSING, Machine, Outcome, Parameter, Place, PredicateCall, RuleFocus, Slot,
    TransitionRule, View, WordFacts, locate,
};
pub(crate) use oracle::{ActionCost, Failure, Oracle};
pub use oracle::{Coverage, Miss};
pub use query::{Binding, Query};
pub(crate) use run::{SentenceSolver, Situation};
#[cfg(test)]
pub(crate) use {run::Runner, tests::solver::solver_actions};
