//! Adam (Kingma and Ba 2015) with clipping and decoupled weight decay. A row of a sparse parameter
//! moves only when a batch uses it.

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::math::{squared_norm, vectorised};
use super::matrix::Matrix;
use super::weights::{Gradient, Layout, Weights};

const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.98;
/// The greatest norm of the gradient of the mean loss.
const CLIP: f32 = 1.0;

#[derive(Clone, Copy)]
struct Step {
    scale: f32,
    rate: f32,
    shrink: f32,
}

impl Step {
    #[inline(always)]
    fn apply(self, values: &mut [f32], means: &mut [f32], squares: &mut [f32], slopes: &[f32]) {
        let moments = means.iter_mut().zip(squares);
        for ((value, (mean, square)), slope) in values.iter_mut().zip(moments).zip(slopes) {
            // The tiny term keeps the moments of an idle weight from becoming subnormal, and slow.
            let slope = slope * self.scale + 1e-15;
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * slope;
            *square = MEMORY * *square + (1.0 - MEMORY) * slope * slope;
            *value = *value * self.shrink - self.rate * *mean / (square.sqrt() + 1e-8);
        }
    }
}

pub(super) struct Adam {
    /// The running means of each parameter's slopes and of their squares.
    moments: Vec<[Matrix; 2]>,
    sparse: Vec<bool>,
    steps: i32,
}

impl Adam {
    pub(super) fn new(layout: &Layout, weights: &Weights) -> Self {
        let moments =
            |matrix: &Matrix| [(); 2].map(|()| Matrix::zeros(matrix.rows, matrix.columns));
        let sparse = layout.shapes.iter().map(|shape| shape.sparse).collect();
        Self { moments: weights.0.iter().map(moments).collect(), sparse, steps: 0 }
    }

    /// Steps against the sum of `shards`, which hold the losses of `items` items, and clears them.
    pub(super) fn update(
        &mut self,
        weights: &mut Weights,
        shards: &mut [Gradient],
        items: usize,
        rate: f32,
        decay: f32,
    ) {
        let Some((sum, others)) = shards.split_first_mut() else { return };
        for other in others {
            (&mut sum.0, &mut other.0).into_par_iter().for_each(|(sum, other)| sum.absorb(other));
        }
        let norms = (&sum.0).into_par_iter().map(|slope| squared_norm(&slope.values.data));
        let norm = norms.collect::<Vec<f32>>().iter().sum::<f32>().sqrt();
        self.steps = self.steps.saturating_add(1);
        let unbias = (1.0 - MEMORY.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        let scale = (items as f32).max(norm / CLIP).recip();
        let step = Step { scale, rate: rate * unbias, shrink: 1.0 - rate * decay };
        let parameters = (&mut weights.0, &mut self.moments, &mut sum.0, &self.sparse);
        parameters.into_par_iter().with_max_len(1).for_each(|(values, moments, slope, &sparse)| {
            let [means, squares] = moments;
            if sparse {
                vectorised!(for (place, &row) in slope.rows.iter().enumerate() {
                    let (row, slopes) = (row as usize, slope.values.row(place));
                    step.apply(
                        values.row_mut(row),
                        means.row_mut(row),
                        squares.row_mut(row),
                        slopes,
                    );
                });
            } else {
                let slopes = &slope.values.data;
                vectorised!(step.apply(
                    &mut values.data,
                    &mut means.data,
                    &mut squares.data,
                    slopes
                ));
            }
            slope.clear();
        });
    }
}
