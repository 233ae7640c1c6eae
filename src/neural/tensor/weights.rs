//! The weights of a network and their gradients.
//!
//! A network first declares the sizes of its matrices in a [`WeightLayout`], which allocates no
//! weights. These are then drawn at random, or read from a model and checked against the layout.

use std::ops::Index;

use half::{bf16, f16};
use hashbrown::HashMap;

use super::math::add_scaled;
use super::matrix::Matrix;
use crate::error::{Error, Result};
use crate::learn::check_range;
use crate::random::Random;

/// The greatest width of a layer.
pub(crate) const MAX_SIZE: usize = 4096;
const MAX_WEIGHTS: usize = 500_000_000;

/// A handle to one matrix of weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter(pub(crate) usize);

#[derive(Clone, Copy, Debug)]
pub(crate) struct ParameterShape {
    rows: usize,
    columns: usize,
    /// The standard deviation of the initial values.
    deviation: f32,
    /// Whether a batch touches only a few rows.
    pub(crate) sparse: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WeightLayout {
    pub(crate) shapes: Vec<ParameterShape>,
}

impl WeightLayout {
    pub(crate) fn dense(&mut self, rows: usize, columns: usize, deviation: f32) -> Parameter {
        self.shapes.push(ParameterShape { rows, columns, deviation, sparse: false });
        Parameter(self.shapes.len() - 1)
    }

    pub(crate) fn sparse(&mut self, rows: usize, columns: usize, deviation: f32) -> Parameter {
        self.shapes.push(ParameterShape { rows, columns, deviation, sparse: true });
        Parameter(self.shapes.len() - 1)
    }

    pub(crate) fn check_count(&self) -> Result<()> {
        let count = self.shapes.iter().map(|shape| shape.rows * shape.columns).sum();
        check_range("number of weights", count, 0..=MAX_WEIGHTS)
    }

    pub(crate) fn draw(&self, seed: u64) -> Weights {
        let mut random = Random::new(seed);
        let draw = |&ParameterShape { rows, columns, deviation, .. }: &ParameterShape| {
            // A uniform distribution of this width has the given standard deviation.
            let width = deviation * 12f32.sqrt();
            let data = (0..rows * columns).map(|_| (random.unit() - 0.5) * width).collect();
            Matrix { rows, columns, data }
        };
        Weights(self.shapes.iter().map(draw).collect())
    }

    pub(crate) fn check(&self, weights: &Weights) -> Result<()> {
        let declared = self.shapes.iter().map(|shape| (shape.rows, shape.columns));
        let fits = declared.eq(weights.0.iter().map(|matrix| (matrix.rows, matrix.columns)));
        let message = "the weights of a network do not have the shapes that it declares";
        if fits { Ok(()) } else { Err(Error::Model(message.into())) }
    }
}

/// A matrix for each [`Parameter`]. A model stores them in half precision.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Weights(pub(crate) Vec<Matrix>);

impl Weights {
    /// Rounds to half precision, so that saving and loading does not change a network.
    pub(crate) fn round(&mut self) {
        for value in self.0.iter_mut().flat_map(|matrix| &mut matrix.data) {
            *value = f16::from_f32(*value).to_f32();
        }
    }

    /// Rounds the large matrices to a byte for each weight, in which a model then stores them.
    pub(crate) fn round_to_bytes(&mut self) {
        for matrix in self.0.iter_mut().filter(|matrix| matrix.rows > 1 && matrix.columns >= 16) {
            for row in matrix.data.chunks_exact_mut(matrix.columns) {
                let step = byte_step(row).to_f32();
                row.iter_mut()
                    .for_each(|value| *value = f32::from((*value / step).round() as i8) * step);
            }
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.0.iter().all(|matrix| matrix.data.iter().all(|value| value.is_finite()))
    }
}

/// The weight that the byte 1 stands for in `row`. It stays the same when the row is rounded to bytes.
pub(crate) fn byte_step(row: &[f32]) -> bf16 {
    let largest = row.iter().fold(0.0, |largest, value| value.abs().max(largest));
    bf16::from_f32((largest / 127.0).max(1e-20))
}

impl Index<Parameter> for Weights {
    type Output = Matrix;

    fn index(&self, parameter: Parameter) -> &Matrix {
        &self.0[parameter.0]
    }
}

/// The gradient of one parameter: of all its rows, or of those listed if it is sparse.
#[derive(Default)]
pub(crate) struct ParameterGradient {
    pub(crate) values: Matrix,
    pub(crate) rows: Vec<u32>,
    /// The index of each row in `rows` and `values`.
    places: HashMap<u32, usize>,
}

impl ParameterGradient {
    /// The gradient of one row of a sparse parameter.
    pub(crate) fn row(&mut self, row: u32) -> &mut [f32] {
        let place = *self.places.entry(row).or_insert(self.rows.len());
        if place == self.rows.len() {
            self.rows.push(row);
            self.values.rows += 1;
            self.values.data.resize(self.values.rows * self.values.columns, 0.0);
        }
        self.values.row_mut(place)
    }

    /// Adds `other`, and clears it.
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        if other.rows.is_empty() && other.values.rows > 0 {
            self.values.add(&other.values);
        }
        for (place, &row) in other.rows.iter().enumerate() {
            add_scaled(self.row(row), other.values.row(place), 1.0);
        }
        other.clear();
    }

    pub(crate) fn clear(&mut self) {
        if self.rows.is_empty() {
            self.values.data.fill(0.0);
        } else {
            self.values.rows = 0;
            self.values.data.clear();
            self.rows.clear();
            self.places.clear();
        }
    }
}

/// The gradient of each [`Parameter`].
pub(crate) struct Gradient(pub(crate) Vec<ParameterGradient>);

impl Gradient {
    pub(crate) fn new(layout: &WeightLayout) -> Self {
        let zeros = |shape: &ParameterShape| ParameterGradient {
            values: Matrix::zeros(if shape.sparse { 0 } else { shape.rows }, shape.columns),
            ..ParameterGradient::default()
        };
        Self(layout.shapes.iter().map(zeros).collect())
    }

    pub(crate) fn dense(&mut self, parameter: Parameter) -> &mut Matrix {
        &mut self.0[parameter.0].values
    }
}
