//! Trains a classifier by stochastic gradient descent on the logistic loss.

use std::ops::Range;

use crate::learn::odds;
use crate::linear::{Perceptron, UNIT};
use crate::random::Random;
use crate::tokenizer::classifier::{Classifier, log_odds};

/// One way to answer yes, with its features and the rules' guess.
struct Choice {
    keys: Range<usize>,
    guess: bool,
}

/// A question whose answer is one of its choices, or no. Only a token that is split can have several.
struct Example {
    choices: Range<usize>,
    right: Option<usize>,
}

pub(super) struct Learner {
    weights: Perceptron,
    keys: Vec<u64>,
    choices: Vec<Choice>,
    examples: Vec<Example>,
}

impl Learner {
    pub(super) fn new(from: Option<&Classifier>) -> Self {
        let (keys, choices, examples) = Default::default();
        Self { weights: Perceptron::starting_from(from, 1), keys, choices, examples }
    }

    /// Adds a question with one choice.
    pub(super) fn add(&mut self, keys: &[u64], guess: bool, answer: bool) {
        self.start(answer.then_some(0));
        self.add_choice(keys, guess);
    }

    /// Adds a question whose choices follow. `right` is the index of the right one among them.
    pub(super) fn start(&mut self, right: Option<usize>) {
        self.examples.push(Example { choices: self.choices.len()..self.choices.len(), right });
    }

    pub(super) fn add_choice(&mut self, keys: &[u64], guess: bool) {
        let start = self.keys.len();
        self.keys.extend(keys);
        self.choices.push(Choice { keys: start..self.keys.len(), guess });
        if let Some(example) = self.examples.last_mut() {
            example.choices.end += 1;
        }
    }

    /// Keeps the examples for which `is_kept`, which follows their order, is true.
    pub(super) fn retain(&mut self, mut is_kept: impl Iterator<Item = bool>) {
        self.examples.retain(|_| is_kept.next().unwrap_or(true));
    }

    /// The keys and the answer of each question, which must have one choice.
    pub(super) fn questions(&self) -> impl Iterator<Item = (&[u64], bool)> {
        let keys = |example: &Example| &self.keys[self.choices[example.choices.start].keys.clone()];
        self.examples.iter().map(move |example| (keys(example), example.right.is_some()))
    }

    /// Keeps the keys of each choice for which `is_kept`, which follows their order, is true.
    pub(super) fn retain_keys(&mut self, is_kept: &[bool]) {
        let all = std::mem::take(&mut self.keys);
        for Choice { keys, .. } in &mut self.choices {
            let (start, kept) = (self.keys.len(), all[keys.clone()].iter().zip(is_kept));
            self.keys.extend(kept.filter(|(_, is_kept)| **is_kept).map(|(key, _)| key));
            *keys = start..self.keys.len();
        }
    }

    pub(super) fn epoch(&mut self, dropout: f32, random: &mut Random) {
        random.shuffle(&mut self.examples);
        let mut all_odds = Vec::new();
        for example in &self.examples {
            let choices = &self.choices[example.choices.clone()];
            let keys = |choice: &Choice| &self.keys[choice.keys.clone()];
            self.weights.drop_out(dropout, random.next());
            all_odds.clear();
            all_odds
                .extend(choices.iter().map(|it| odds(log_odds(&self.weights, keys(it), it.guess))));
            let total = 1.0 + all_odds.iter().sum::<f32>();
            for (index, (choice, odds)) in choices.iter().zip(&all_odds).enumerate() {
                let error = f32::from(example.right == Some(index)) - odds / total;
                let amount = (error * UNIT as f32).round() as i32;
                if amount != 0 {
                    self.weights.update(keys(choice), 0, amount);
                }
            }
            self.weights.tick();
        }
    }

    pub(super) fn freeze(&self, prune: f32) -> Classifier {
        self.weights.freeze(self.weights.largest_scale().max(1.0), prune)
    }
}
