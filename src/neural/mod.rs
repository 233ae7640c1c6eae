//! Neural networks that train on a CPU. They know nothing of the engines that they score for.
//!
//! [`Network`] reads sentences and [`Boundaries`] reads characters. Both are built from `layers`,
//! differentiated by `graph` and trained by `training`.

mod adam;
mod graph;
mod layers;
mod math;
mod matrix;
mod training;
mod weights;

mod actions;
mod arcs;
mod boundaries;
mod dataset;
mod encoder;
mod inputs;
mod mixing;
mod network;
mod settings;
mod spec;
mod store;
mod vocabulary;

#[cfg(test)]
mod tests;

pub(crate) use actions::{ActionScorer, ActionShape, ActionWords, Decision, MAX_SLOTS};
pub(crate) use arcs::ArcScores;
pub(crate) use boundaries::{Boundaries, Boundary, Passage};
pub(crate) use math::{best, log_softmax};
pub use matrix::prepare_for_fork;
pub(crate) use mixing::{LOWEST_SCORE, MAX_NETWORK_WEIGHT, weighted_score};
pub(crate) use network::{Network, NetworkOutput, Task};
pub(crate) use settings::{OracleKind, Settings};
pub(crate) use spec::{NetworkSpec, NetworkUse, OutputLayer, TagTargets};
pub(crate) use training::{Schedule, Training};
