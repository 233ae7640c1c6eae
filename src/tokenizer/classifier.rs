//! Answers a yes-or-no question by logistic regression, as a correction to a rule's guess.
//!
//! Scores are log-odds, which a parser can weigh against its own. Where training says nothing,
//! the guess stands, so a handful of sentences gives a usable tokenizer.

use crate::linear::{WeightTable, Weights, lanes};

/// The learning rate: the log-odds that one full update (`UNIT`) adds to a weight.
const RATE: f32 = 0.125;
/// The prior log-odds in favour of the guess: just high enough that a right guess causes no update.
const GUESS: f32 = 3.5;

/// Weights with a single class, whose score is the log-odds of yes.
pub(super) type Classifier = WeightTable;

pub(super) fn log_odds(weights: &impl Weights, keys: &[u64], guess: bool) -> f32 {
    let mut scores = [0; lanes(1)];
    weights.add(keys, &mut scores);
    scores[0] as f32 * RATE / weights.unit() + if guess { GUESS } else { -GUESS }
}
