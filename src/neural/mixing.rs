//! Turns a network's log-probabilities into scores that can be added to a perceptron's.

use super::tensor::{ROUND, vectorised};

/// The highest weight of a network, which is how many perceptron updates one nat is worth. Users
/// know this weight as the setting `trust`.
pub(crate) const MAX_NETWORK_WEIGHT: f32 = 1000.0;
/// No score is lower than this, so that the sum of a few stays far above the penalty for
/// contradicting a given arc.
pub(crate) const LOWEST_SCORE: f32 = -262_144.0;
/// Log-probabilities are clamped to at least this many nats.
const LOWEST_LOG_PROBABILITY: f32 = -50.0;

/// A log-probability as an integer score, with `points_per_nat` points for each nat.
#[inline(always)]
pub(crate) fn weighted_score(log_probability: f32, points_per_nat: f32) -> i32 {
    points(log_probability, points_per_nat) as i32
}

#[inline(always)]
fn points(log_probability: f32, points_per_nat: f32) -> f32 {
    (log_probability.max(LOWEST_LOG_PROBABILITY) * points_per_nat).clamp(LOWEST_SCORE, 0.0)
}

/// Adds to each score the points of its log-probability less `penalty`, rounded to the nearest integer.
pub(crate) fn add_weighted_scores(
    scores: &mut [i32],
    (log_probabilities, penalty): (&[f32], f32),
    points_per_nat: f32,
) {
    vectorised!(for (score, log_probability) in scores.iter_mut().zip(log_probabilities) {
        // A cast would not be vectorised.
        let shifted = points(log_probability - penalty, points_per_nat) + ROUND;
        *score += shifted.to_bits().wrapping_sub(ROUND.to_bits()) as i32;
    });
}
