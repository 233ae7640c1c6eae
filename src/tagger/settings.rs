//! What can be tuned in the tagger and the lemmatizer.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::learn::check_range;

/// Margins and thresholds are counted in perceptron updates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) epochs: usize,
    /// The share of features hidden from each sentence.
    pub(crate) dropout: f32,
    /// The lead that the right answer must have to escape an update.
    pub(crate) margin: f32,
    /// Features whose weights all stay below this are left out of the model. The first pass and the
    /// lemmatizer use half this threshold.
    pub(crate) prune: f32,
    /// The second pass reconsiders a UPOS that won the first by less than this.
    pub(crate) doubt: f32,
    /// The number of taggers that tag the parser's training data.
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
        check_range("tagger.epochs", self.epochs, 1..=1000)?;
        check_range("tagger.dropout", self.dropout, 0.0..=0.9)?;
        check_range("tagger.margin", self.margin, 0.0..=1000.0)?;
        check_range("tagger.prune", self.prune, 0.0..=1000.0)?;
        check_range("tagger.doubt", self.doubt, 0.0..=1000.0)?;
        check_range("tagger.jackknife_folds", self.jackknife_folds, 2..=100)?;
        check_range("tagger.jackknife_epochs", self.jackknife_epochs, 1..=1000)
    }
}
