//! Linear classifiers: a [`Perceptron`] that learns, and the table into which it is frozen.
//!
//! Both map a feature's key to a row of integer weights, one for each class. Integer sums are
//! exact, so scores do not depend on the order of addition or on the vector instructions in use.

mod perceptron;
mod perfect_hash;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use perceptron::{Perceptron, UNIT};
pub(crate) use table::WeightTable;
pub(crate) use weights::{MAX_CLASSES, Weights, lanes};
