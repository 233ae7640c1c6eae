//! What prediction derives from a network's weights, each part when it is first needed.

use std::fmt;

use once_cell::race::OnceBox;

use super::matrix::Matrix;
use super::quantised::ByteLayer;
use super::weights::{Parameter, WeightLayout};

/// It has to be replaced when the weights change. Threads race to fill a part rather than block, because
/// a child of `fork` would wait for ever on a thread that it does not have.
pub(crate) struct Prepared {
    layers: Vec<OnceBox<ByteLayer>>,
    matrices: Vec<OnceBox<Matrix>>,
}

impl Prepared {
    pub(crate) fn new(layout: &WeightLayout) -> Self {
        let layers = layout.shapes.iter().map(|_| OnceBox::new()).collect();
        Self { layers, matrices: layout.shapes.iter().map(|_| OnceBox::new()).collect() }
    }

    /// The quantised layer whose weights are `matrix`.
    pub(crate) fn layer(&self, matrix: Parameter, make: impl FnOnce() -> ByteLayer) -> &ByteLayer {
        self.layers[matrix.0].get_or_init(|| make().into())
    }

    /// The floats that a layer derives from its weights `matrix`, such as its output for each embedding.
    pub(crate) fn matrix(&self, matrix: Parameter, make: impl FnOnce() -> Matrix) -> &Matrix {
        self.matrices[matrix.0].get_or_init(|| make().into())
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Prepared").finish_non_exhaustive()
    }
}
