//! Turns a network's log-probabilities into scores that can be added to a perceptron's.

/// The highest weight of a network, which is how many perceptron updates one nat is worth. Users
/// know this weight as the setting `trust`.
pub(crate) const MAX_NETWORK_WEIGHT: f32 = 1000.0;
/// No score is lower than this, so that the sum of a few stays far above the penalty for
/// contradicting a given arc.
pub(crate) const LOWEST_SCORE: f32 = -262_144.0;
/// Log-probabilities are clamped to at least this many nats.
const LOWEST_LOG_PROBABILITY: f32 = -50.0;

/// A log-probability as an integer score, with `points_per_nat` points for each nat.
#[inline]
pub(crate) fn weighted_score(log_probability: f32, points_per_nat: f32) -> i32 {
    (log_probability.max(LOWEST_LOG_PROBABILITY) * points_per_nat).clamp(LOWEST_SCORE, 0.0) as i32
}
