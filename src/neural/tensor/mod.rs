//! Matrices, the weights that are made of them, and automatic differentiation.

mod graph;
mod math;
mod matrix;
mod weights;

#[cfg(test)]
pub(super) use graph::check_gradient;
pub(super) use graph::{Graph, Tensor};
pub(super) use math::{
    LEAK, add_scaled, rectify, sigmoid, softmax, squared_norm, tanh, vectorised,
};
pub(crate) use math::{best, log_softmax};
pub use matrix::prepare_for_fork;
pub(super) use matrix::{Matrix, MatrixView, add_product};
pub(super) use weights::{Gradient, Parameter, WeightLayout, Weights};
