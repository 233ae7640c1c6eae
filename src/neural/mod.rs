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
mod encoder;
mod inputs;
mod lessons;
mod network;
mod vocabulary;

#[cfg(test)]
mod tests;

pub(crate) use actions::{ActionScorer, ActionShape, Decision};
pub(crate) use arcs::ArcScorer;
pub(crate) use boundaries::{Boundaries, Boundary, Passage};
pub(crate) use encoder::EncoderShape;
pub(crate) use lessons::{Column, Lessons};
pub(crate) use math::{best, log_softmax};
pub(crate) use network::{Analysis, Network, Shape, Task};
pub(crate) use training::{Schedule, Training};
