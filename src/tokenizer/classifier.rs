//! Answers a yes-or-no question by logistic regression, as a correction to a rule's guess.
//!
//! Scores are log-odds, which a parser can weigh against its own. Where training says nothing,
//! the guess stands, so a handful of sentences gives a usable tokenizer.

use crate::linear::{Lead, WeightTable, Weights, lanes};

/// The learning rate: the log-odds that one full update (`UNIT`) adds to a weight.
const RATE: f32 = 0.125;
/// The prior log-odds in favour of the guess: just high enough that a right guess causes no update.
const GUESS: f32 = 3.5;
/// Beyond these log-odds their exact value does not matter to any threshold of a sentence end.
const CLEAR: f32 = 4.0;

/// Weights with a single class, whose score is the log-odds of yes.
pub(super) type Classifier = WeightTable;

pub(super) fn log_odds(weights: &impl Weights, keys: &[u64], guess: bool) -> f32 {
    let mut scores = [0; lanes(1)];
    weights.add(keys, &mut scores);
    log_odds_of_score(weights, scores[0], guess)
}

pub(super) fn log_odds_of_score(weights: &impl Weights, score: i32, guess: bool) -> f32 {
    score as f32 * RATE / weights.unit() + if guess { GUESS } else { -GUESS }
}

/// The answer that `score` gives, and by how many points it is clear.
#[inline]
pub(super) fn lead(weights: &impl Weights, score: i32, guess: bool) -> Lead {
    let odds = log_odds_of_score(weights, score, guess);
    let surplus = (odds.abs() - CLEAR) / RATE * weights.unit();
    Lead { winner: (odds > 0.0).into(), surplus: surplus.floor() as i32 }
}
