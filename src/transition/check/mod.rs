//! The grammar checker. It builds the `graph` of configurations for each of the test sentences,
//! and reports derivations that do not end in a tree, and `costs` that a dynamic oracle gets wrong.

mod checker;
mod costs;
mod graph;
mod report;

#[cfg(test)]
pub(crate) use report::Problem;
pub use report::Report;
