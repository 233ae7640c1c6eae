//! Answers a yes-or-no question by logistic regression, as a correction to a rule's guess.
//!
//! Scores are log-odds, which a parser can weigh against its own. Where training says nothing,
//! the guess stands, so a handful of sentences gives a usable tokenizer.

use crate::linear::{Perceptron, Table, UNIT, Weights};
use crate::random::Random;

/// The log-odds that one update of [`UNIT`] is worth: the learning rate.
const RATE: f32 = 0.125;
/// The log-odds of a guess. It is just so sure that a right guess causes no update.
const GUESS: f32 = 3.5;

fn log_odds(weights: &impl Weights, keys: &[u64], guess: bool) -> f32 {
    let mut scores = [0; 8];
    weights.add(keys, &mut scores);
    scores[0] as f32 * RATE / weights.unit() + if guess { GUESS } else { -GUESS }
}

/// The logistic function, from operations that round alike on every machine.
fn probability(log_odds: f32) -> f32 {
    let odds = (0..8).fold(1.0 + log_odds.abs().min(16.0) / 256.0, |power, _| power * power);
    if log_odds < 0.0 { 1.0 / (1.0 + odds) } else { odds / (1.0 + odds) }
}

#[derive(Clone, Debug)]
pub(super) struct Classifier(pub(super) Table);

impl Classifier {
    pub(super) fn log_odds(&self, keys: &[u64], guess: bool) -> f32 {
        log_odds(&self.0, keys, guess)
    }

    pub(super) fn is_sound(&self) -> bool {
        self.0.width() == 1
    }
}

struct Example {
    keys: std::ops::Range<usize>,
    guess: bool,
    answer: bool,
}

pub(super) struct Learner {
    weights: Perceptron,
    keys: Vec<u64>,
    examples: Vec<Example>,
}

impl Learner {
    pub(super) fn new(from: Option<&Classifier>) -> Self {
        let weights = Perceptron::starting_from(from.map(|old| &old.0), 1);
        Self { weights, keys: Vec::new(), examples: Vec::new() }
    }

    pub(super) fn add(&mut self, keys: &[u64], guess: bool, answer: bool) {
        let start = self.keys.len();
        self.keys.extend(keys);
        self.examples.push(Example { keys: start..self.keys.len(), guess, answer });
    }

    pub(super) fn epoch(&mut self, dropout: f32, random: &mut Random) {
        random.shuffle(&mut self.examples);
        for example in &self.examples {
            let keys = &self.keys[example.keys.clone()];
            self.weights.drop_out(dropout, random.next());
            let expected = probability(log_odds(&self.weights, keys, example.guess));
            let amount = ((f32::from(example.answer) - expected) * UNIT as f32).round() as i32;
            if amount != 0 {
                self.weights.update(keys, 0, amount);
            }
            self.weights.tick();
        }
    }

    pub(super) fn freeze(&self, prune: f32) -> Classifier {
        Classifier(self.weights.freeze(self.weights.finest_unit().max(1.0), prune))
    }
}
