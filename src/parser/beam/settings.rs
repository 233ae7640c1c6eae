//! The settings of the beam engine.

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::parser::Request;
use crate::error::{Error, Result};
use crate::neural::MAX_TRUST;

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

/// Scores are given in perceptron updates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) width: usize,
    pub(crate) epochs: usize,
    pub(crate) update: Update,
    /// What the gold derivation must win by for each mistake.
    pub(crate) margin: f32,
    /// The share of features hidden from each training sentence.
    pub(crate) dropout: f32,
    /// Features whose weights all stay below this are left out of the model.
    pub(crate) prune: f32,
    /// Items this far behind the best one leave the beam.
    pub(crate) threshold: f32,
    /// Labels this far behind the best one of their move stay out of the beam.
    pub(crate) label_threshold: f32,
    /// How many times wider the threshold is in training.
    pub(crate) slack: f32,
    /// How many steps max-violation looks on after the oracle is lost. It then updates, and goes on
    /// from the oracle's item.
    pub(crate) patience: usize,
    pub(crate) merge: bool,
    /// What one nat of a network is worth while templates that read its predictions are trained.
    pub(crate) trust: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            width: 8,
            epochs: 10,
            update: Update::MaxViolation,
            margin: 30.0,
            dropout: 0.15,
            prune: 1.3,
            threshold: 100.0,
            label_threshold: 5.0,
            slack: 1.5,
            patience: 6,
            merge: true,
            trust: 20.0,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        let scores = [self.margin, self.prune, self.threshold, self.label_threshold];
        let fault = if !(1..=MAX_WIDTH).contains(&self.width) {
            format!("the beam must be from 1 to {MAX_WIDTH}")
        } else if self.epochs == 0 {
            "there must be at least one epoch".to_owned()
        } else if !(0.0..1.0).contains(&self.dropout) {
            "dropout must be at least 0 and below 1".to_owned()
        } else if !scores.iter().all(|&score| score >= 0.0) || self.margin > 1e4 {
            "margin (at most 10000), prune and the thresholds cannot be negative".to_owned()
        } else if !(1.0..=1e3).contains(&self.slack) {
            "slack must be from 1 to 1000".to_owned()
        } else if !(1.0..=MAX_TRUST).contains(&self.trust) {
            format!("trust must be from 1 to {MAX_TRUST}")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }

    pub(super) fn pruning(&self) -> Pruning {
        Pruning {
            width: self.width,
            threshold: self.threshold,
            label_threshold: self.label_threshold,
            merge: self.merge,
            trust: 0.0,
        }
    }
}

/// The settings that a trained parser keeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pruning {
    pub(super) width: usize,
    pub(super) threshold: f32,
    pub(super) label_threshold: f32,
    pub(super) merge: bool,
    /// The updates that one nat of the network is worth; 0 without a network.
    pub(super) trust: f32,
}

impl Pruning {
    /// A wider beam than the model's own also reaches further behind the best item, or its added
    /// places would stay empty.
    pub(super) fn with(self, request: &Request) -> Self {
        let width = request.width.unwrap_or(self.width);
        let wider = (width as f32 / self.width as f32).max(1.0).sqrt();
        let threshold = request.threshold.unwrap_or(self.threshold * wider);
        Self { width, threshold, merge: request.merge.unwrap_or(self.merge), ..self }
    }

    /// The bounds for weights of which `unit` points make an update.
    pub(super) fn bounds(self, unit: f32) -> Bounds {
        // A network sets the items further apart.
        let unit = unit * (1.0 + self.trust / 40.0);
        let points = |score: f32| ((score * unit) as i64).min(Bounds::NONE.threshold);
        let threshold = if self.width == 1 { 0 } else { points(self.threshold) };
        Bounds {
            threshold,
            labels: points(self.label_threshold),
            merge: self.merge,
            ..Bounds::beam(self.width)
        }
    }
}
