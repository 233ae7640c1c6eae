//! An exponential function that rounds alike on every machine, so that a seed gives the same model anywhere.

/// `exp(x)` is taken as `(1 + x/256)^256`.
pub(crate) fn odds(log_odds: f32) -> f32 {
    let odds = (0..8).fold(1.0 + log_odds.abs().min(16.0) / 256.0, |power, _| power * power);
    if log_odds < 0.0 { 1.0 / odds } else { odds }
}
