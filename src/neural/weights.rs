//! The weights of a network and their gradients.
//!
//! A network first declares its shapes in a [`Layout`], which allocates nothing. Weights are then
//! drawn to fit the layout, or read from a model and checked against it.

use std::ops::Index;

use half::f16;
use hashbrown::HashMap;

use super::math::add_scaled;
use super::matrix::Matrix;
use crate::error::{Error, Result};
use crate::learn::check_range;
use crate::random::Random;

const MAX_WEIGHTS: usize = 500_000_000;

/// Names one matrix of weights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parameter(pub(super) usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    rows: usize,
    columns: usize,
    /// The standard deviation of the initial values.
    deviation: f32,
    /// Whether a batch touches only a few rows.
    pub(super) sparse: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub(super) shapes: Vec<Shape>,
}

impl Layout {
    pub(super) fn dense(&mut self, rows: usize, columns: usize, deviation: f32) -> Parameter {
        self.shapes.push(Shape { rows, columns, deviation, sparse: false });
        Parameter(self.shapes.len() - 1)
    }

    pub(super) fn sparse(&mut self, rows: usize, columns: usize, deviation: f32) -> Parameter {
        self.shapes.push(Shape { rows, columns, deviation, sparse: true });
        Parameter(self.shapes.len() - 1)
    }

    /// Fails if the weights would be too many to train.
    pub(super) fn check_count(&self) -> Result<()> {
        let count = self.shapes.iter().map(|shape| shape.rows * shape.columns).sum();
        check_range("number of weights", count, 0..=MAX_WEIGHTS)
    }

    pub(super) fn draw(&self, seed: u64) -> Weights {
        let mut random = Random::new(seed);
        let draw = |&Shape { rows, columns, deviation, .. }: &Shape| {
            let width = deviation * 12f32.sqrt();
            let data = (0..rows * columns).map(|_| (random.unit() - 0.5) * width).collect();
            Matrix { rows, columns, data }
        };
        Weights(self.shapes.iter().map(draw).collect())
    }

    pub(super) fn check(&self, weights: &Weights) -> Result<()> {
        let declared = self.shapes.iter().map(|shape| (shape.rows, shape.columns));
        if declared.eq(weights.0.iter().map(|matrix| (matrix.rows, matrix.columns))) {
            Ok(())
        } else {
            Err(Error::Model(
                "the weights of a network do not have the shapes that it declares".into(),
            ))
        }
    }
}

/// Stored in half precision.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Weights(pub(super) Vec<Matrix>);

impl Weights {
    /// Drops the digits that storage would, so that a network is the same once saved and loaded.
    pub(super) fn round(&mut self) {
        for value in self.0.iter_mut().flat_map(|matrix| &mut matrix.data) {
            *value = f16::from_f32(*value).to_f32();
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        self.0.iter().all(|matrix| matrix.data.iter().all(|value| value.is_finite()))
    }
}

impl Index<Parameter> for Weights {
    type Output = Matrix;

    fn index(&self, parameter: Parameter) -> &Matrix {
        &self.0[parameter.0]
    }
}

/// The gradient of one parameter: of all its rows, or of those listed if it is sparse.
#[derive(Default)]
pub(super) struct Slope {
    pub(super) values: Matrix,
    pub(super) rows: Vec<u32>,
    places: HashMap<u32, usize>,
}

impl Slope {
    /// The gradient of one row of a sparse parameter.
    pub(super) fn row(&mut self, row: u32) -> &mut [f32] {
        let place = *self.places.entry(row).or_insert(self.rows.len());
        if place == self.rows.len() {
            self.rows.push(row);
            self.values.rows += 1;
            self.values.data.resize(self.values.rows * self.values.columns, 0.0);
        }
        self.values.row_mut(place)
    }

    /// Adds `other`, and clears it.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        if other.rows.is_empty() && other.values.rows > 0 {
            self.values.add(&other.values);
        }
        for (place, &row) in other.rows.iter().enumerate() {
            add_scaled(self.row(row), other.values.row(place), 1.0);
        }
        other.clear();
    }

    pub(super) fn clear(&mut self) {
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

/// A slope for each parameter.
pub(super) struct Gradient(pub(super) Vec<Slope>);

impl Gradient {
    pub(super) fn new(layout: &Layout) -> Self {
        let slope = |shape: &Shape| Slope {
            values: Matrix::zeros(if shape.sparse { 0 } else { shape.rows }, shape.columns),
            ..Slope::default()
        };
        Self(layout.shapes.iter().map(slope).collect())
    }

    pub(super) fn dense(&mut self, parameter: Parameter) -> &mut Matrix {
        &mut self.0[parameter.0].values
    }
}
