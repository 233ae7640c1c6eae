//! The beam search over a graph-structured stack, and what is read off its forest: the best tree, the
//! next best derivations, and marginal probabilities.

mod action_scores;
mod agenda;
mod arcs;
mod beam;
mod bounds;
mod cells;
mod configurations;
mod derivations;
mod expansion;
mod forest;
mod item;
mod labels;
mod listing;
mod marginals;
mod scorer;
mod sentence_tables;
mod statistics;
mod step;

pub(super) use arcs::Arcs;
#[cfg(test)]
pub(super) use arcs::complete_tree;
pub(super) use beam::Search;
pub(super) use bounds::Bounds;
pub(super) use cells::CellId;
pub(super) use derivations::Derivations;
pub(super) use forest::{Hyperedge, Node, NodeId};
pub(super) use item::Item;
pub(super) use marginals::Chart;
pub(super) use scorer::{ItemScorer, rows, score_some};
pub use statistics::Statistics;
pub(super) use step::{StepBuffers, Stepper};
