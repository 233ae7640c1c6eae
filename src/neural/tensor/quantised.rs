//! Affine layers that multiply bytes, which is several times as fast as multiplying floats.
//!
//! Each column of weights and each row of input has its own scale, and the sums are exact integers. So
//! a row's output depends neither on the other rows nor on the processor.

use rten_gemm::{GemmInputA, PackedAMatrix};
use rten_tensor::NdTensorView;

use super::kernels::{BLOCK_ROWS, BYTES, Panels};
use super::math::{ROUND, maximum, minimum, vectorised};
use super::matrix::Matrix;

/// Weights have seven bits. Without VNNI, x86 adds two products in 16 bits, which eight would overflow.
const MAX_WEIGHT: f32 = 63.0;
/// The number of steps between a row's extremes. One more is left for rounding the zero point.
const INPUT_STEPS: f32 = 254.0;
/// Columns are padded to a multiple of this, because the kernels are slow on a narrower rest.
const KERNEL_COLUMNS: usize = 32;

/// A byte `b` of a row stands for `step * (b - zero)`.
#[derive(Clone, Copy)]
struct RowScale {
    step: f32,
    zero: i32,
}

impl RowScale {
    /// Writes the bytes of `values`. A zero stays exactly zero.
    #[inline(always)]
    fn quantise(values: &[f32], bytes: &mut [u8]) -> Self {
        let (low, high) = (minimum(values).min(0.0), maximum(values).max(0.0));
        let step = ((high - low) / INPUT_STEPS).max(f32::MIN_POSITIVE);
        let (factor, zero) = (step.recip(), (-low / step).ceil());
        for (byte, value) in bytes.iter_mut().zip(values) {
            *byte = (value * factor + (zero + ROUND)).to_bits() as u8;
        }
        Self { step, zero: zero as i32 }
    }
}

/// The input of [`ByteLayer`]s, quantised and packed. Several layers can read it.
pub(crate) struct ByteRows {
    blocks: Vec<PackedAMatrix<u8>>,
    scales: Vec<RowScale>,
}

impl ByteRows {
    /// `values` are rows of so many `columns`.
    pub(crate) fn new(values: &[f32], columns: usize) -> Self {
        let mut scales = Vec::with_capacity(values.len() / columns);
        let mut buffer = vec![0; values.len().min(BLOCK_ROWS * columns)];
        let pack = |block: &[f32]| {
            let bytes = &mut buffer[..block.len()];
            vectorised!(for (row, bytes) in
                block.chunks_exact(columns).zip(bytes.chunks_exact_mut(columns))
            {
                scales.push(RowScale::quantise(row, bytes));
            });
            let bytes = NdTensorView::from_data([block.len() / columns, columns], &*bytes);
            BYTES.with(|kernel| kernel.prepack_a(bytes))
        };
        Self { blocks: values.chunks(BLOCK_ROWS * columns).map(pack).collect(), scales }
    }
}

/// An affine layer whose weights are quantised and packed.
#[derive(Clone)]
pub(crate) struct ByteLayer {
    panels: Panels<i8>,
    /// For each output: the weight that the integer 1 stands for, the sum of its integers, and its bias.
    steps: Vec<f32>,
    sums: Vec<i32>,
    bias: Vec<f32>,
}

impl ByteLayer {
    /// `weights` is `[inputs, outputs]`, and `bias` has a value for each output.
    pub(crate) fn new(weights: &Matrix, bias: &[f32]) -> Self {
        assert_eq!(weights.columns, bias.len());
        let padded = weights.columns.next_multiple_of(KERNEL_COLUMNS);
        let (mut bytes, mut sums) = (vec![0; weights.rows * padded], vec![0; weights.columns]);
        let mut steps = vec![f32::MIN_POSITIVE; weights.columns];
        vectorised!({
            for row in 0..weights.rows {
                for (step, weight) in steps.iter_mut().zip(weights.row(row)) {
                    *step = step.max(weight.abs() / MAX_WEIGHT);
                }
            }
            for (row, bytes) in bytes.chunks_exact_mut(padded).enumerate() {
                let integers = bytes.iter_mut().zip(&mut sums);
                for ((byte, sum), (weight, step)) in
                    integers.zip(weights.row(row).iter().zip(&steps))
                {
                    *byte = (weight / step + ROUND).to_bits() as i8;
                    *sum += i32::from(*byte);
                }
            }
        });
        let bytes = NdTensorView::from_data([weights.rows, padded], &bytes[..]);
        let panels = BYTES.with(|kernel| Panels::new(kernel, bytes));
        Self { panels, steps, sums, bias: bias.to_vec() }
    }

    /// `[rows, inputs]` to `[rows, outputs]`, on the calling thread.
    pub(crate) fn apply(&self, input: &ByteRows) -> Matrix {
        let mut output = Matrix::zeros(input.scales.len(), self.bias.len());
        self.write(input, &mut output.data);
        output
    }

    /// Like [`Self::apply`], into a buffer of the right size.
    pub(crate) fn write(&self, input: &ByteRows, output: &mut [f32]) {
        let width = self.bias.len();
        assert_eq!(output.len(), input.scales.len() * width);
        let blocks = input.blocks.iter().zip(input.scales.chunks(BLOCK_ROWS));
        for ((block, scales), output) in blocks.zip(output.chunks_mut(BLOCK_ROWS * width)) {
            BYTES.with(|kernel| {
                self.panels.multiply(kernel, GemmInputA::Packed(block), |columns, tile| {
                    let rows = tile.chunks_exact(columns.len()).zip(output.chunks_exact_mut(width));
                    vectorised!(for ((products, output), &scale) in rows.zip(scales) {
                        self.dequantise(products, scale, columns.start, output);
                    });
                });
            });
        }
    }

    /// Writes the part of a row of `output` that starts at the column `first`.
    #[inline(always)]
    fn dequantise(&self, products: &[i32], scale: RowScale, first: usize, output: &mut [f32]) {
        let columns = self.steps[first..].iter().zip(&self.sums[first..]).zip(&self.bias[first..]);
        let cells = output[first..].iter_mut().zip(products);
        for ((value, product), ((step, sum), bias)) in cells.zip(columns) {
            let centred = product.wrapping_sub(scale.zero.wrapping_mul(*sum));
            *value = centred as f32 * scale.step * step + bias;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ByteLayer, ByteRows, Matrix};
    use crate::random::Random;

    fn draw(rows: usize, columns: usize, random: &mut Random) -> Matrix {
        Matrix { rows, columns, data: (0..rows * columns).map(|_| random.unit() - 0.4).collect() }
    }

    #[test]
    fn each_row_is_close_to_the_exact_product_whatever_the_other_rows() {
        let random = &mut Random::new(1);
        for [rows, inputs, outputs] in [[1, 1, 1], [7, 13, 33], [101, 1030, 5], [50, 64, 300]] {
            let (mut input, mut weights) =
                (draw(rows, inputs, random), draw(inputs, outputs, random));
            // A shared scale would lose everything beside this row and this column.
            input.row_mut(0).iter_mut().for_each(|value| *value *= 1000.0);
            weights.data.iter_mut().step_by(outputs).for_each(|weight| *weight *= 1000.0);
            let (bias, exact) = (draw(1, outputs, random).data, input.view().times(weights.view()));
            let layer = ByteLayer::new(&weights, &bias);
            let output = layer.apply(&ByteRows::new(&input.data, inputs));
            for row in 0..rows {
                assert_eq!(
                    layer.apply(&ByteRows::new(input.row(row), inputs)).data,
                    output.row(row)
                );
                for (column, bias) in bias.iter().enumerate() {
                    let size = 1000f32.powi(i32::from(row == 0) + i32::from(column == 0));
                    let error = output.row(row)[column] - exact.row(row)[column] - bias;
                    assert!(error.abs() < 0.005 * size * (inputs as f32).sqrt(), "{error}");
                }
            }
        }
    }

    #[test]
    fn extreme_values_do_not_overflow_and_zeros_give_the_bias() {
        let layer = ByteLayer::new(&Matrix::repeat(&[2.0, -2.0, 0.0], 64), &[0.0, 0.0, 5.0]);
        let input = [[3.0; 64], [-3.0; 64], [0.0; 64]];
        let output = layer.apply(&ByteRows::new(input.as_flattened(), 64));
        let rounded: Vec<f32> = output.data.iter().map(|value| value.round()).collect();
        assert_eq!(rounded, [384.0, -384.0, 5.0, -384.0, 384.0, 5.0, 0.0, 0.0, 5.0]);
        // Two of the largest products fit into 16 bits.
        assert!(2.0 * super::MAX_WEIGHT * f32::from(u8::MAX) <= f32::from(i16::MAX));
    }
}
