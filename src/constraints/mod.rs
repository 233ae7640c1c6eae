//! Constraints on finished trees, such as those of Universal Dependencies. They know nothing of any
//! parser, so one file serves all back ends and the check of a treebank.
//!
//! `definition` reads a file of constraints with their `reasons`, and `compile` turns each into a `plan` of
//! loops and tests. `checker` has the `interpreter` run the plans on a tree, or asks the solver about a
//! constraint that has none. `report` lists the violations of a tree, and `selection` finds the constraints
//! that a treebank keeps.
//!
//! `repair` searches for `edits` that make a tree keep them too. `choices` gives the edits their costs, with
//! the help of `prior`, and `editor` makes them.

mod checker;
mod choices;
mod column;
mod compile;
mod constraint;
mod definition;
mod editor;
mod edits;
mod interpreter;
mod plan;
mod prior;
mod reasons;
mod repair;
mod report;
mod selection;
mod spans;
#[cfg(test)]
mod tests;

pub(crate) use choices::{Alternatives, Choices, HeadCosts};
pub use constraint::Severity;
pub use definition::Constraints;
pub(crate) use edits::GivenArc;
pub use report::Violation;
pub use selection::Compliance;
pub(crate) use selection::Enforced;
