//! The logistic regression that turns the features of an arc into the probability that it is right.

use crate::random::Random;

/// The temperatures at which the marginal probabilities of arcs are taken, in perceptron updates.
pub(super) const TEMPERATURES: [f64; 2] = [16.0, 64.0];
/// The number of real-valued inputs: a bias, the arc's log length, its best label's score, and at each
/// temperature the logits of the marginals of the arc and of its head's arc.
pub(super) const MEASURES: usize = 3 + 2 * TEMPERATURES.len();

/// The measures of one arc, and its label.
pub(super) type ArcFeatures = ([f32; MEASURES], usize);

/// A weight for each measure and for each label.
#[derive(Clone, Default)]
pub(super) struct Calibration {
    pub(super) measures: [f32; MEASURES],
    pub(super) labels: Vec<f32>,
}

impl Calibration {
    pub(super) fn probability(&self, (measures, label): &ArcFeatures) -> f32 {
        let sum: f32 =
            self.measures.iter().zip(measures).map(|(weight, value)| weight * value).sum();
        let probability = 1.0 / (1.0 + (-sum - self.labels.get(*label).unwrap_or(&0.0)).exp());
        if probability.is_nan() { 0.5 } else { probability }
    }

    /// Stochastic gradient descent, with L2 decay of the labels' weights. The flag marks a right head.
    pub(super) fn fit(mut examples: Vec<(ArcFeatures, bool)>, labels: usize) -> Self {
        let mut fitted = Self { labels: vec![0.0; labels], ..Self::default() };
        let mut random = Random::new(1);
        for pass in 0..40 {
            random.shuffle(&mut examples);
            let learning_rate = 0.1 * 0.88f32.powi(pass);
            for (arc, is_right) in &examples {
                let step = learning_rate * (f32::from(*is_right) - fitted.probability(arc));
                for (weight, value) in fitted.measures.iter_mut().zip(arc.0) {
                    *weight += step * value;
                }
                fitted.labels[arc.1] += step;
            }
            fitted.labels.iter_mut().for_each(|weight| *weight *= 1.0 - 4.0 * learning_rate);
        }
        fitted
    }
}
