//! Trains a classifier by stochastic gradient descent on the logistic loss.

use std::ops::Range;

use crate::linear::{Perceptron, UNIT};
use crate::random::Random;
use crate::tokenizer::classifier::{Classifier, log_odds};

/// The logistic function. `exp(x)` is taken as `(1 + x/256)^256`, which rounds alike on every machine.
fn probability(log_odds: f32) -> f32 {
    let odds = (0..8).fold(1.0 + log_odds.abs().min(16.0) / 256.0, |power, _| power * power);
    if log_odds < 0.0 { 1.0 / (1.0 + odds) } else { odds / (1.0 + odds) }
}

struct Example {
    keys: Range<usize>,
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
        Self { weights: Perceptron::starting_from(from, 1), keys: Vec::new(), examples: Vec::new() }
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
        self.weights.freeze(self.weights.largest_scale().max(1.0), prune)
    }
}
