//! The layers. Each keeps its forward and backward passes side by side.

mod biaffine;
mod cells;
mod embedding;
mod key_rows;
mod linear;
mod loss;
mod operations;
mod recurrent;
#[cfg(test)]
mod tests;

pub(super) use biaffine::{ArcFactors, BLOCK, DISTANCES, distance_bucket};
pub(super) use cells::RnnCell;
pub(super) use embedding::{Bags, Embedding};
pub(super) use key_rows::KeyRows;
pub(super) use linear::Linear;
pub(super) use loss::{MarginalTarget, SMOOTHING};
pub(super) use recurrent::Recurrent;
