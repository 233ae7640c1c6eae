//! Neural networks that train on a CPU. They know nothing of the parsers that they score for.
//!
//! A [`Network`] reads a sentence with an `encoder`, and predicts tags, arcs or actions with its
//! `outputs`. The tokenizer's network, in `boundaries`, reads characters. Both are made of
//! `layers`, computed and differentiated by `tensor`, trained by `training`, and run by `predict`.
//! The encoder can also read the vectors of a pretrained `transformer`.

mod adam;
mod boundaries;
mod dataset;
mod encoder;
mod layers;
mod mixing;
mod network;
mod outputs;
mod predict;
mod settings;
mod spec;
mod store;
mod tensor;
#[cfg(test)]
mod tests;
mod training;
mod transformer;

pub(crate) use boundaries::{BoundaryClass, BoundaryNetwork, Passage};
pub(crate) use mixing::{LOWEST_SCORE, MAX_NETWORK_WEIGHT, add_weighted_scores, weighted_score};
pub(crate) use network::Network;
pub(crate) use outputs::{
    ActionExample, ActionScorer, ActionShape, ActionWords, ArcScores, MAX_SLOTS, Task,
};
pub(crate) use predict::{NetworkOutput, Worker};
pub(crate) use settings::{OracleKind, Settings};
pub(crate) use spec::{NetworkSpec, NetworkUse, OutputLayer, TagTargets};
pub use tensor::prepare_for_fork;
pub(crate) use tensor::{above, best, highest, log_softmax};
pub(crate) use training::{Schedule, Training};
pub(crate) use transformer::{EncoderInput, EncoderSource, load_encoders};
