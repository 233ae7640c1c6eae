//! Constraints on finished trees, such as those of Universal Dependencies. They know nothing of any
//! parser, so one file serves all back ends and the check of a treebank.
//!
//! `definition` reads a file of constraints. `compile` turns each into a `plan` of loops and tests, and
//! `checker` runs the plans on a tree, or asks the solver about a constraint that has none. `report`
//! lists the violations of a tree, and `selection` finds the constraints that a treebank keeps. `repair`
//! makes `edits` to a tree until it keeps them too, and `prior` helps it to choose labels.

mod checker;
mod compile;
mod constraint;
mod definition;
mod edits;
mod plan;
mod prior;
mod repair;
mod report;
mod selection;
#[cfg(test)]
mod tests;

pub use constraint::Severity;
pub use definition::Constraints;
pub(crate) use edits::{Alternatives, Choices, GivenArc, HeadCosts};
pub use report::Violation;
pub use selection::Compliance;
pub(crate) use selection::Enforced;
