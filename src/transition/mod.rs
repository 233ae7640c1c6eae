//! Transition systems, from a `.rules` file to a machine and its oracle.
//!
//! `grammar` and `shape` read the file, `unfold` and `condition` compile its guards to the flat
//! code of `guard`, and a [`Machine`] holds the result. An [`Oracle`] finds the actions that build
//! a given tree, and `dynamic` costs those after a mistake. `check` looks for faults in the
//! `graph` of each short sentence, and `query` searches treebanks in the same language. Nothing
//! here knows a transition by name.

mod builtin;
mod check;
mod compile;
mod condition;
mod config;
mod costs;
mod coverage;
mod crossing;
mod declared;
mod dynamic;
mod emit;
mod grammar;
mod graph;
mod guard;
mod literals;
mod machine;
mod oracle;
mod query;
mod report;
mod search;
mod shape;
mod specimen;
mod symbolic;
mod tree;
mod treebank;
mod unfold;

#[cfg(test)]
mod tests;

pub(crate) use crate::corpus::{Label, Labels, NO_LABEL};
pub(crate) use config::Configuration;
pub use coverage::{Coverage, Miss};
pub(crate) use dynamic::ActionCost;
pub use emit::Stage;
pub use grammar::Grammar;
pub(crate) use guard::Guard;
pub(crate) use machine::{Action, Choice, Fact, Machine, NONE, Rule, Slot, View};
pub(crate) use oracle::{Failure, Oracle};
pub use query::{Binding, Query};
pub use report::Report;
