//! Adds the network's log-probabilities to the scores of the templates.

use crate::neural::weighted_score;
use crate::parser::beam::search::{Item, ItemScorer, rows};

/// Without a network, the scores are those of `inner`.
pub(crate) struct WithNetwork<S> {
    pub(crate) inner: S,
    pub(crate) points_per_nat: f32,
}

impl<S> WithNetwork<S> {
    fn add(&self, scores: &mut [i32], log_probabilities: &[f32]) {
        for (score, nats) in scores.iter_mut().zip(log_probabilities) {
            *score += weighted_score(*nats, self.points_per_nat);
        }
    }
}

impl<S: ItemScorer> ItemScorer for WithNetwork<S> {
    fn moves(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.moves(items, scores);
        for (item, scores) in rows(items, scores).filter(|_| self.points_per_nat > 0.0) {
            item.network_scores(|_, cached| self.add(scores, &cached.moves));
        }
    }

    fn labels(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.labels(items, scores);
        for (item, scores) in rows(items, scores).filter(|_| self.points_per_nat > 0.0) {
            let Some(rule) = item.rule.map(usize::from) else { continue };
            item.network_scores(|scorer, cached| self.add(scores, cached.labels(scorer, rule)));
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}
