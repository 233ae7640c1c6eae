//! Adam (Kingma and Ba 2015) with clipping and decoupled weight decay. A row of a sparse parameter
//! moves only when a batch uses it.

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::tensor::{Gradient, Matrix, WeightLayout, Weights, squared_norm, vectorised};

/// The decay rates of the running means of the gradient and of its square.
const BETA1: f32 = 0.9;
const BETA2: f32 = 0.98;
/// The gradient of the mean loss is clipped to this L2 norm.
const CLIP: f32 = 1.0;

/// The multipliers of the gradient (`scale`), the step (`rate`) and the old weights (`shrink`).
#[derive(Clone, Copy)]
struct AdamUpdate {
    scale: f32,
    rate: f32,
    shrink: f32,
}

impl AdamUpdate {
    #[inline(always)]
    fn apply(self, values: &mut [f32], means: &mut [f32], squares: &mut [f32], grads: &[f32]) {
        let moments = means.iter_mut().zip(squares);
        for ((value, (mean, square)), grad) in values.iter_mut().zip(moments).zip(grads) {
            // The tiny term keeps the moments of an idle weight from becoming subnormal, and slow.
            let grad = grad * self.scale + 1e-15;
            *mean = BETA1 * *mean + (1.0 - BETA1) * grad;
            *square = BETA2 * *square + (1.0 - BETA2) * grad * grad;
            *value = *value * self.shrink - self.rate * *mean / (square.sqrt() + 1e-8);
        }
    }
}

pub(super) struct Adam {
    /// The running means of each parameter's gradient and of its square.
    moments: Vec<[Matrix; 2]>,
    sparse: Vec<bool>,
    updates: i32,
}

impl Adam {
    pub(super) fn new(layout: &WeightLayout, weights: &Weights) -> Self {
        let moments =
            |matrix: &Matrix| [(); 2].map(|()| Matrix::zeros(matrix.rows, matrix.columns));
        let sparse = layout.shapes.iter().map(|shape| shape.sparse).collect();
        Self { moments: weights.0.iter().map(moments).collect(), sparse, updates: 0 }
    }

    /// Applies and clears the gradients of `shards`, which are sums over `items` words or characters.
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
        let norms = (&sum.0).into_par_iter().map(|grad| squared_norm(&grad.values.data));
        let norm = norms.collect::<Vec<f32>>().iter().sum::<f32>().sqrt();
        self.updates = self.updates.saturating_add(1);
        let correction = (1.0 - BETA2.powi(self.updates)).sqrt() / (1.0 - BETA1.powi(self.updates));
        let scale = (items as f32).max(norm / CLIP).recip();
        let update = AdamUpdate { scale, rate: rate * correction, shrink: 1.0 - rate * decay };
        let parameters = (&mut weights.0, &mut self.moments, &mut sum.0, &self.sparse);
        parameters.into_par_iter().with_max_len(1).for_each(|(values, moments, grad, &sparse)| {
            let [means, squares] = moments;
            if sparse {
                vectorised!(for (place, &row) in grad.rows.iter().enumerate() {
                    let (row, grads) = (row as usize, grad.values.row(place));
                    let (means, squares) = (means.row_mut(row), squares.row_mut(row));
                    update.apply(values.row_mut(row), means, squares, grads);
                });
            } else {
                let (means, squares) = (&mut means.data, &mut squares.data);
                vectorised!(update.apply(&mut values.data, means, squares, &grad.values.data));
            }
            grad.clear();
        });
    }
}
