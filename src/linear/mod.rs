//! Linear classifiers: a [`Perceptron`] that learns, and the table into which it is frozen.
//!
//! Both map a feature's key to a row of integer weights, one for each class. Integer sums are
//! exact, so scores do not depend on the order of addition or on the vector instructions in use.
//! [`Stages`] scores a batch of decisions with either.

mod decision;
mod learned;
mod lookup;
mod margins;
mod perceptron;
mod perfect_hash;
mod stages;
#[cfg(test)]
mod stages_tests;
mod store;
mod table;
mod tabulation;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use decision::{Decision, Lead};
pub use learned::TemplateWeights;
pub(crate) use learned::{WeightTally, WeightedPart};
pub(crate) use margins::MarginFitter;
pub(crate) use perceptron::{Perceptron, UNIT};
pub(crate) use stages::{Scoring, Stages, Work};
pub(crate) use table::WeightTable;
pub(crate) use weights::{MAX_CLASSES, Weights, lanes};
