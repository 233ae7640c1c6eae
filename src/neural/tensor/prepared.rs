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
    products: Vec<OnceBox<Matrix>>,
}

impl Prepared {
    pub(crate) fn new(layout: &WeightLayout) -> Self {
        let layers = layout.shapes.iter().map(|_| OnceBox::new()).collect();
        Self { layers, products: layout.shapes.iter().map(|_| OnceBox::new()).collect() }
    }

    /// The quantised layer whose weights are `matrix`.
    pub(crate) fn layer(&self, matrix: Parameter, make: impl FnOnce() -> ByteLayer) -> &ByteLayer {
        self.layers[matrix.0].get_or_init(|| make().into())
    }

    /// The output of the layer whose weights are `matrix`, for each embedding that it may read.
    pub(crate) fn products(&self, matrix: Parameter, make: impl FnOnce() -> Matrix) -> &Matrix {
        self.products[matrix.0].get_or_init(|| make().into())
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Prepared").finish_non_exhaustive()
    }
}
