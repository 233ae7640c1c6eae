//! Matrices, the weights that are made of them, and automatic differentiation.

mod graph;
mod kernels;
mod math;
mod matrix;
mod prepared;
mod quantised;
mod rotation;
mod weights;

#[cfg(test)]
pub(super) use graph::check_gradient;
pub(super) use graph::{Backward, Graph, Tensor};
pub use kernels::prepare_for_fork;
pub(super) use math::{
    LEAK, ROUND, add_scaled, dispatch, dot, rectify, sigmoid, softmax, squared_norm, sum, tanh,
    vectorised,
};
pub(crate) use math::{above, best, highest, log_softmax};
pub(super) use matrix::{Matrix, MatrixView, PackedMatrix, add_product};
pub(super) use prepared::Prepared;
pub(super) use quantised::{ByteLayer, ByteRows};
pub(super) use rotation::rotate;
pub(super) use weights::{Gradient, MAX_SIZE, Parameter, WeightLayout, Weights, byte_step};
