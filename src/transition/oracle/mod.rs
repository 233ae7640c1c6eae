//! Oracles. The static one, in `derive`, finds the actions that build a gold tree, by `search` or
//! by `declared` clauses. The `dynamic` one gives the cost of each action in any configuration.

mod base;
mod behaviour;
mod coverage;
mod crossing;
mod declared;
mod derive;
mod dynamic;
mod general_space;
mod graph_search;
mod search;
mod tabulating_space;
mod treebank;

pub(crate) use base::{Failure, Oracle};
pub use coverage::{Coverage, Miss};
pub(crate) use dynamic::ActionCost;
