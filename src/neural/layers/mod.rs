//! The layers. Each keeps its forward and backward passes side by side.

mod biaffine;
mod cells;
mod embedding;
mod linear;
mod loss;
mod plumbing;
mod recurrent;
#[cfg(test)]
mod tests;

pub(super) use biaffine::{ArcFactors, BLOCK, DISTANCES, distance};
pub(super) use cells::Cell;
pub(super) use embedding::{Bags, Embedding};
pub(super) use linear::Linear;
pub(super) use loss::{Choice, SMOOTHING};
pub(super) use recurrent::Recurrent;
