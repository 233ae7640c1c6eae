//! Row-major matrices and their products.

use std::ops::Range;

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

/// A borrowed matrix, possibly transposed. `data` holds at least `rows * columns` values, and the
/// strides reach no further.
#[derive(Clone, Copy)]
pub(crate) struct MatrixView<'a> {
    data: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: isize,
    column_stride: isize,
}

impl<'a> MatrixView<'a> {
    pub(crate) fn new(data: &'a [f32], columns: usize) -> Self {
        let rows = data.len() / columns;
        Self { data, rows, columns, row_stride: columns as isize, column_stride: 1 }
    }

    pub(crate) fn transposed(self) -> Self {
        let (row_stride, column_stride) = (self.column_stride, self.row_stride);
        Self { rows: self.columns, columns: self.rows, row_stride, column_stride, ..self }
    }

    pub(crate) fn times(self, right: MatrixView<'_>) -> Matrix {
        let mut result = Matrix::zeros(self.rows, right.columns);
        add_product(&mut result.data, self, right);
        result
    }
}

/// `sum += left * right`
#[allow(unsafe_code, reason = "gemm, ten times as fast as plain loops, takes only pointers")]
pub(crate) fn add_product(sum: &mut [f32], left: MatrixView, right: MatrixView<'_>) {
    assert_eq!((left.columns, sum.len()), (right.rows, left.rows * right.columns));
    // SAFETY: the views stay inside their slices by construction, the shapes agree, and `sum` is
    // borrowed exclusively.
    unsafe {
        gemm::gemm(
            left.rows,
            right.columns,
            left.columns,
            sum.as_mut_ptr(),
            1,
            right.columns as isize,
            true,
            left.data.as_ptr(),
            left.column_stride,
            left.row_stride,
            right.data.as_ptr(),
            right.column_stride,
            right.row_stride,
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

/// Does the one-time set-up of the process now, instead of during the first annotation.
///
/// A program that may fork while other threads annotate should call this before it starts them. The
/// matrix kernels measure the processor's caches under a lock, and a child that was forked just then
/// would wait for that lock for ever.
pub fn prepare_for_fork() {
    // Smaller products take a path that does not ask for the caches.
    const SIZE: usize = 20;
    let square = Matrix::zeros(SIZE, SIZE);
    // Only the side effect is wanted, so `black_box` keeps the product from being optimised away.
    std::hint::black_box(square.view().times(square.view()));
}
