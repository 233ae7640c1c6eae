//! What can be tuned in the tagger and the lemmatizer.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Margins and thresholds are counted in perceptron updates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) epochs: usize,
    /// The share of features hidden from each sentence.
    pub(crate) dropout: f32,
    /// The lead that the right answer must have to escape an update.
    pub(crate) margin: f32,
    /// Features whose weights all stay below this are left out of the model. The first pass and
    /// the lemmatizer use half of it.
    pub(crate) prune: f32,
    /// The second pass reconsiders a UPOS that won the first by less than this.
    pub(crate) doubt: f32,
    /// The number of models that tag the parser's training data.
    pub(crate) jackknife_folds: usize,
    pub(crate) jackknife_epochs: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 8,
            dropout: 0.2,
            margin: 50.0,
            prune: 4.0,
            doubt: 20.0,
            jackknife_folds: 5,
            jackknife_epochs: 4,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        let ranges = [
            ("epochs", self.epochs as f32, 1.0, 1000.0),
            ("dropout", self.dropout, 0.0, 0.9),
            ("margin", self.margin, 0.0, 1000.0),
            ("prune", self.prune, 0.0, 1000.0),
            ("doubt", self.doubt, 0.0, 1000.0),
            ("jackknife_folds", self.jackknife_folds as f32, 2.0, 100.0),
            ("jackknife_epochs", self.jackknife_epochs as f32, 1.0, 1000.0),
        ];
        for (name, value, low, high) in ranges {
            if !(low..=high).contains(&value) {
                return Err(Error::Invalid(format!(
                    "the tagger's `{name}` must be from {low} to {high}, not {value}"
                )));
            }
        }
        Ok(())
    }
}
