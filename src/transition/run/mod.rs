//! Runs the solver while a sentence is parsed, for the general engine and for predicates in templates and
//! guards. A [`Runner`] gives oracles and the checker the actions of either engine.

mod instances;
mod runner;
mod sentence_solver;

pub(crate) use runner::{Allowed, Runner};
pub(crate) use sentence_solver::{SentenceSolver, Situation};
