//! Trains a beam parser: its perceptron, and its network if the templates ask for one.

mod explore;
mod gold;
mod learner;
mod network;
mod spec;
mod weights;

pub(super) use gold::GoldDerivation;
pub(crate) use spec::BeamSpec;
#[cfg(test)]
pub(super) use weights::TrainingWeights;
