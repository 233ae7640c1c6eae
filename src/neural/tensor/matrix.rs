//! Row-major matrices and their products.

use std::ops::Range;

use rten_gemm::GemmInputA;
use rten_tensor::{MatrixLayout, NdTensorView};

use super::kernels::{BLOCK_ROWS, FLOATS, Panels, cut};
use super::math::{add_scaled, vectorised};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Matrix {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) data: Vec<f32>,
}

impl Matrix {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, data: vec![0.0; rows * columns] }
    }

    pub(crate) fn repeat(row: &[f32], rows: usize) -> Self {
        Self { rows, columns: row.len(), data: row.repeat(rows) }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.data[row * self.columns..][..self.columns]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.data[row * self.columns..][..self.columns]
    }

    pub(crate) fn block_mut(&mut self, rows: Range<usize>) -> &mut [f32] {
        &mut self.data[rows.start * self.columns..rows.end * self.columns]
    }

    pub(crate) fn block(&self, rows: Range<usize>) -> MatrixView<'_> {
        MatrixView::new(
            &self.data[rows.start * self.columns..rows.end * self.columns],
            self.columns,
        )
    }

    pub(crate) fn view(&self) -> MatrixView<'_> {
        self.block(0..self.rows)
    }

    /// A copy of the given rows.
    pub(crate) fn select(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let count = rows.len();
        let mut data = Vec::with_capacity(count * self.columns);
        rows.for_each(|row| data.extend_from_slice(self.row(row)));
        Self { rows: count, columns: self.columns, data }
    }

    /// Adds the rows of `other` at the end.
    pub(crate) fn append(&mut self, other: Self) {
        if self.rows == 0 {
            *self = other;
        } else {
            assert_eq!(self.columns, other.columns);
            self.rows += other.rows;
            self.data.extend(other.data);
        }
    }

    pub(crate) fn transposed(&self) -> Self {
        const TILE: usize = 16;
        let mut result = Self::zeros(self.columns, self.rows);
        for first in (0..self.rows).step_by(TILE) {
            let tile = &self.data[first * self.columns..];
            for column in 0..self.columns {
                let cells = &mut result.row_mut(column)[first..self.rows.min(first + TILE)];
                for (row, cell) in cells.iter_mut().enumerate() {
                    *cell = tile[row * self.columns + column];
                }
            }
        }
        result
    }

    pub(crate) fn add(&mut self, other: &Self) {
        assert_eq!(self.data.len(), other.data.len());
        vectorised!(add_scaled(&mut self.data, &other.data, 1.0));
    }

    /// Multiplies element by element.
    pub(crate) fn scale_by(&mut self, other: &Self) {
        assert_eq!(self.data.len(), other.data.len());
        self.data.iter_mut().zip(&other.data).for_each(|(value, factor)| *value *= factor);
    }

    /// Adds every row to `sum`.
    pub(crate) fn sum_rows(&self, sum: &mut [f32]) {
        vectorised!(for row in 0..self.rows {
            add_scaled(sum, self.row(row), 1.0);
        });
    }
}

/// A borrowed matrix, possibly transposed.
#[derive(Clone, Copy)]
pub(crate) struct MatrixView<'a>(NdTensorView<'a, f32, 2>);

impl<'a> MatrixView<'a> {
    pub(crate) fn new(data: &'a [f32], columns: usize) -> Self {
        Self(NdTensorView::from_data([data.len() / columns, columns], data))
    }

    pub(crate) fn transposed(self) -> Self {
        Self(self.0.transposed())
    }

    pub(crate) fn columns(self, columns: Range<usize>) -> Self {
        Self(self.0.slice((.., columns)))
    }

    pub(crate) fn times(self, right: MatrixView<'_>) -> Matrix {
        let mut result = Matrix::zeros(self.0.rows(), right.0.cols());
        add_product(&mut result.data, self, right);
        result
    }
}

/// The right matrix of several products, which is packed for the kernels only once.
pub(crate) struct PackedMatrix {
    panels: Panels<f32>,
    columns: usize,
}

impl PackedMatrix {
    pub(crate) fn new(MatrixView(matrix): MatrixView) -> Self {
        Self { panels: FLOATS.with(|kernel| Panels::new(kernel, matrix)), columns: matrix.cols() }
    }

    /// `sum += left * self`, on the calling thread.
    pub(crate) fn add_product(&self, sum: &mut [f32], MatrixView(left): MatrixView) {
        let width = self.columns;
        assert_eq!(sum.len(), left.rows() * width);
        FLOATS.with(|kernel| {
            for rows in cut(left.rows(), BLOCK_ROWS) {
                let sum = &mut sum[rows.start * width..rows.end * width];
                let block = left.slice((rows, ..));
                // The kernels read rows in place, and would pack anything else anew for each panel.
                let packed = (block.col_stride() != 1).then(|| kernel.prepack_a(block));
                let block = packed.as_ref().map_or(GemmInputA::Unpacked(block), GemmInputA::Packed);
                self.panels.multiply(kernel, block, |columns, tile| {
                    let rows = tile.chunks_exact(columns.len()).zip(sum.chunks_exact_mut(width));
                    vectorised!(for (products, sum) in rows {
                        add_scaled(&mut sum[columns.start..], products, 1.0);
                    });
                });
            }
        });
    }
}

/// `sum += left * right`
pub(crate) fn add_product(sum: &mut [f32], left: MatrixView, right: MatrixView<'_>) {
    assert_eq!(left.0.cols(), right.0.rows());
    if left.0.cols() > 0 {
        PackedMatrix::new(right).add_product(sum, left);
    }
}
