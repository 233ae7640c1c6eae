//! A rotation that spreads a large coordinate over many, so that a row loses less when it is quantised.

use std::f32::consts::FRAC_1_SQRT_2;

use super::math::vectorised;
use super::matrix::Matrix;

/// The most coordinates that are mixed with one another.
const MAX_BLOCKS: usize = 64;

/// Rotates each row by the Walsh-Hadamard transform of its equal blocks, which leaves the product of any
/// two rows as it was. A width without a factor of two gives one block, and no change.
pub(crate) fn rotate(matrix: &mut Matrix) {
    let width = matrix.columns;
    let blocks = (1 << width.trailing_zeros()).min(MAX_BLOCKS).min((width / 16).max(1));
    let levels = blocks.ilog2();
    vectorised!(for row in matrix.data.chunks_exact_mut(width) {
        for level in 0..levels {
            for pair in row.chunks_exact_mut(width >> level) {
                let (first, second) = pair.split_at_mut(width >> (level + 1));
                for (a, b) in first.iter_mut().zip(second) {
                    (*a, *b) = ((*a + *b) * FRAC_1_SQRT_2, (*a - *b) * FRAC_1_SQRT_2);
                }
            }
        }
    });
}
