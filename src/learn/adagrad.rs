//! The weights of a logistic regression, hashed into one table and learned by AdaGrad.

use super::exp::odds;
use crate::hash;

/// The sum of squared gradients that each weight starts with.
const FIRST_SQUARES: f32 = 0.5;
/// A class whose gradient is smaller is not updated.
const MIN_GRADIENT: f32 = 0.01;

pub(crate) struct HashedWeights {
    /// Each weight, and the sum of its squared gradients. The length is a power of two.
    weights: Vec<[f32; 2]>,
    rate: f32,
}

impl HashedWeights {
    /// A table of `2^bits` weights with this learning rate.
    pub(crate) fn new(bits: u32, rate: f32) -> Self {
        Self { weights: vec![[0.0; 2]; 1 << bits], rate }
    }

    /// Where the weights of the feature `key` start. They are fetched ahead of their use.
    #[inline]
    pub(crate) fn row(&self, key: u64) -> usize {
        let row = hash::mix(key) as usize & (self.weights.len() - 1);
        prefetch_index::prefetch_index(&self.weights, row);
        row
    }

    #[inline]
    pub(crate) fn get(&self, row: usize, class: usize) -> f32 {
        self.weights[(row + class) & (self.weights.len() - 1)][0]
    }

    #[inline]
    pub(crate) fn update(
        &mut self,
        rows: impl Iterator<Item = usize>,
        class: usize,
        gradient: f32,
    ) {
        let last = self.weights.len() - 1;
        for row in rows.take_while(|_| gradient.abs() >= MIN_GRADIENT) {
            let [weight, squares] = &mut self.weights[(row + class) & last];
            *squares += gradient * gradient;
            *weight += self.rate * gradient / (FIRST_SQUARES + *squares).sqrt();
        }
    }
}

/// Turns scores into probabilities.
pub(crate) fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = odds(*score - best));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|odds| *odds /= total);
}
