//! Trains a beam parser: its perceptron, and its network if the templates ask for one.

mod explore;
mod fit;
mod gold;
mod learner;
mod network;
mod select;
mod spec;
mod weights;
mod word_dropout;

pub(super) use gold::{GoldDerivation, GoldItem};
pub(crate) use spec::BeamSpec;
#[cfg(test)]
pub(super) use weights::TrainingWeights;
