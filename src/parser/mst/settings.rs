//! How the graph-based parser is trained.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

pub(super) const MAX_CANDIDATES: usize = 256;
pub(super) const MAX_TRUST: f32 = 1000.0;

/// The settings of the graph-based parser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Passes over the training data. The best on dev is kept.
    pub epochs: usize,
    /// By how many updates a right head has to beat a wrong one.
    pub margin: f32,
    /// The share of features that is hidden for each training sentence.
    pub dropout: f32,
    /// Features with no weight of this many updates are left out of the model.
    pub prune: f32,
    /// The most heads that the pruner keeps for a word.
    pub candidates: usize,
    /// The pruner drops a head whose probability is less than this share of the best head's.
    pub threshold: f32,
    /// How many updates one nat of another model's log-probabilities is worth.
    pub trust: f32,
    /// Whether `trust` stays as it is. Otherwise the value that is best on dev replaces it.
    #[serde(skip)]
    pub(crate) keeps_trust: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 10,
            margin: 30.0,
            dropout: 0.25,
            prune: 1.5,
            candidates: 16,
            threshold: 0.001,
            trust: 20.0,
            keeps_trust: false,
        }
    }
}

impl Settings {
    /// Fails, naming the setting, if one is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        let ranges = [
            ("margin", self.margin, 0.0, 10_000.0),
            ("dropout", self.dropout, 0.0, 0.9),
            ("prune", self.prune, 0.0, 1000.0),
            ("candidates", self.candidates as f32, 1.0, MAX_CANDIDATES as f32),
            ("threshold", self.threshold, 0.0, 1.0),
            ("trust", self.trust, 0.0, MAX_TRUST),
        ];
        match ranges.into_iter().find(|&(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((name, value, low, high)) => Err(Error::Invalid(format!(
                "the MST setting `{name}` is {value}, but must be from {low} to {high}"
            ))),
            None => Ok(()),
        }
    }
}
