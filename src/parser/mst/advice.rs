//! Scores from outside the linear model, such as a neural network's.

use crate::corpus::{Label, Sentence};

/// Another model's opinion on the arcs of one sentence. It is added to the scores of the features,
/// which learn what it lacks; with no epochs of training it decides alone. Templates read it as
/// `advice.best`, `advice.cost` and `advice.deprel`.
pub(crate) trait Advice {
    /// The log-probability that word `dep` has this head; 0 is the root.
    fn arc(&self, head: usize, dep: usize) -> f32;

    /// The log-probability of one of the parser's labels on that arc.
    fn label(&self, head: usize, dep: usize, label: Label) -> f32;
}

/// Sentences, with advice on each of them or on none.
#[derive(Clone, Copy)]
pub(crate) struct Advised<'a> {
    pub(crate) sentences: &'a [Sentence],
    pub(crate) advice: &'a [&'a dyn Advice],
}

impl<'a> Advised<'a> {
    pub(super) fn get(&self, index: usize) -> (&'a Sentence, Option<&'a dyn Advice>) {
        (&self.sentences[index], self.advice.get(index).copied())
    }
}

/// A log-probability as a score, at `scale` points for each nat.
pub(super) fn points(log_probability: f32, scale: f32) -> i32 {
    (log_probability.clamp(-50.0, 0.0) * scale) as i32
}
