//! The settings of the beam engine.

use serde::{Deserialize, Serialize};

use super::search::Bounds;
use crate::error::Result;
use crate::learn::{Tradeoff, check_range};
use crate::neural::MAX_NETWORK_WEIGHT;
use crate::parser::Request;
use crate::parser::request::score_spread;

/// The name of the shipped templates that the beam uses unless it is given others.
pub(crate) const DEFAULT_TEMPLATES: &str = "default";
pub(crate) const MAX_WIDTH: usize = 1024;

/// When the perceptron learns from a search that has gone wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Update {
    /// As soon as the oracle leaves the beam or trails far behind, or the best item adds a wrong
    /// arc (Villemonte de la Clergerie 2013).
    Early,
    /// At the step where the best item is furthest ahead of the oracle (Huang et al. 2012).
    MaxViolation,
}

/// The `[beam]` table of a config file. Scores are measured in perceptron updates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) width: usize,
    pub(crate) epochs: usize,
    pub(crate) update: Update,
    /// How far the gold derivation must lead a wrong one, for each mistake.
    pub(crate) margin: f32,
    /// The share of features hidden from each training sentence.
    pub(crate) dropout: f32,
    /// Features whose weights all stay below this magnitude are left out of the model.
    pub(crate) prune: f32,
    /// Items this far behind the best one leave the beam. If it is `None`, training uses one that suits the
    /// margin, and may then fit another on dev.
    pub(crate) threshold: Option<f32>,
    /// The share of `threshold` by which an item may trail one with the same words in the same places.
    pub(crate) sibling_threshold: f32,
    /// Labels this far behind the best one of their move stay out of the beam.
    pub(crate) label_threshold: f32,
    /// The multiplier of `threshold` in training.
    pub(crate) slack: f32,
    /// How many more steps max-violation searches after the gold item has left the beam. Training then
    /// updates, and goes on from the gold item.
    pub(crate) patience: usize,
    pub(crate) merge: bool,
    /// The network's weight, in updates for each nat, while templates that read its predictions train.
    pub(crate) trust: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            width: 8,
            epochs: 12,
            update: Update::MaxViolation,
            margin: 80.0,
            dropout: 0.15,
            prune: 2.0,
            threshold: None,
            sibling_threshold: 0.2,
            label_threshold: 5.0,
            slack: 1.1,
            patience: 6,
            merge: true,
            trust: 20.0,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        check_range("beam.width", self.width, 1..=MAX_WIDTH)?;
        check_range("beam.epochs", self.epochs, 1..)?;
        check_range("beam.margin", self.margin, 0.0..=1e4)?;
        check_range("beam.dropout", self.dropout, 0.0..1.0)?;
        check_range("beam.prune", self.prune, 0.0..)?;
        check_range("beam.threshold", self.threshold.unwrap_or(0.0), 0.0..)?;
        check_range("beam.sibling_threshold", self.sibling_threshold, 0.0..=1.0)?;
        check_range("beam.label_threshold", self.label_threshold, 0.0..)?;
        check_range("beam.slack", self.slack, 1.0..=1e3)?;
        check_range("beam.trust", self.trust, 1.0..=MAX_NETWORK_WEIGHT)
    }

    pub(super) fn search_settings(&self, tradeoff: Option<Tradeoff>) -> SearchSettings {
        let Self { width, threshold, sibling_threshold, label_threshold, merge, .. } = *self;
        // This is 100 for a margin of 30, and 140 for the usual 80.
        let usual = (76.0 + 0.8 * self.margin) * tradeoff.map_or(1.0, |it| it.threshold_factor);
        let threshold = threshold.unwrap_or(usual);
        SearchSettings {
            width,
            threshold,
            sibling_threshold,
            label_threshold,
            merge,
            network_weight: 0.0,
        }
    }
}

/// The settings that a trained parser keeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct SearchSettings {
    pub(super) width: usize,
    pub(super) threshold: f32,
    pub(super) sibling_threshold: f32,
    pub(super) label_threshold: f32,
    pub(super) merge: bool,
    /// How many updates one nat of the network is worth, or 0 without a network.
    pub(super) network_weight: f32,
}

impl SearchSettings {
    /// Applies the overrides of `request`. A beam that is wider than the model's own also gets a higher
    /// threshold, or its added places would stay empty.
    pub(super) fn for_request(self, request: &Request) -> Self {
        let width = request.width.unwrap_or(self.width);
        let wider = (width as f32 / self.width as f32).max(1.0).sqrt();
        let threshold = request.threshold.unwrap_or(self.threshold * wider);
        Self { width, threshold, merge: request.merge.unwrap_or(self.merge), ..self }
    }

    /// The bounds in integer scores, where `unit` is the score of one update.
    pub(super) fn bounds(self, unit: f32) -> Bounds {
        let unit = unit * score_spread(self.network_weight);
        let points = |score: f32| ((score * unit) as i64).min(Bounds::NONE.threshold);
        let threshold = if self.width == 1 { 0 } else { points(self.threshold) };
        let label_threshold = points(self.label_threshold);
        // To drop a sibling is a kind of merging.
        let share = if self.merge { self.sibling_threshold } else { 1.0 };
        let sibling_threshold = points(share * self.threshold);
        Bounds {
            threshold,
            sibling_threshold,
            label_threshold,
            merge: self.merge,
            ..Bounds::beam(self.width)
        }
    }
}
