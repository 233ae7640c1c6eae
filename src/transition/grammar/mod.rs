//! Reads a `.rules` file into a [`Grammar`], and answers the built-ins of the rule language.

mod builtin;
mod clauses;
mod definition;
mod literals;
mod transition_clause;
mod world;

pub(crate) use builtin::{BUILTINS, BuiltinId, column, possible_labels};
pub(crate) use clauses::{SortedClauses, check_spelling, head_and_body};
pub use definition::Grammar;
pub(crate) use literals::find_literals;
#[cfg(test)]
pub(crate) use world::word_term;
pub(crate) use world::{FinishedTree, SentenceWorld};
