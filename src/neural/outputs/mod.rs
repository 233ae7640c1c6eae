//! The output layers, which score word classes, arcs or actions from the encoder's vectors.

mod actions;
mod arcs;
mod classes;

pub(crate) use actions::{ActionExample, ActionScorer, ActionShape, ActionWords, MAX_SLOTS};
pub(super) use actions::{ActionLayers, check_hidden};
pub(crate) use arcs::ArcScores;
pub(super) use arcs::{ArcLayers, ArcTensors, MAX_GAP};
pub(crate) use classes::Task;
