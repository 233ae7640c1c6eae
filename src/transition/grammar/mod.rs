//! Reads a `.rules` file into a [`Grammar`], and answers the built-ins of the rule language.

mod builtin;
mod clauses;
mod declarations;
mod definition;
mod general_clause;
mod literals;
mod predicates;
mod tabulating_clause;
mod transition_clause;
mod world;

pub(crate) use builtin::{BUILTINS, BuiltinId, column, possible_labels};
pub(crate) use clauses::{SortedClauses, check_spelling};
pub(crate) use declarations::head_and_body;
pub use definition::Grammar;
pub(crate) use literals::{find_literals, literals_of_predicates};
pub(crate) use transition_clause::way_out;
pub(crate) use world::{FinishedTree, SentenceWorld, word_term};
