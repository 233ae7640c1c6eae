//! The settings of the tokenizer.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::learn::check_range;

/// What finds the ends of tokens and sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TokenizerKind {
    /// Classifiers over templates.
    Linear,
    /// A bidirectional GRU over characters.
    Gru,
    /// For token ends and for sentence ends, whichever is best on dev: classifier, GRU or their mean.
    Best,
    /// The mean of the classifiers and the GRU. No config names it.
    #[serde(skip)]
    Both,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) kind: TokenizerKind,
    /// `None` means 12 for the classifiers, and for the GRU as many as suit the text's size.
    pub(crate) epochs: Option<usize>,
    /// The share of features hidden from each training example.
    pub(crate) dropout: f32,
    /// Features whose weight is below this threshold, in updates, are left out of the model.
    pub(crate) prune: f32,
    /// The hidden units of the GRU in each direction.
    pub(crate) gru_size: usize,
    /// A plain text to learn spacing from, for sentences that do not record it.
    pub(crate) detokenize: Option<PathBuf>,
    /// A list of abbreviations, beside those that training finds.
    pub(crate) abbreviations: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kind: TokenizerKind::Linear,
            epochs: None,
            dropout: 0.1,
            prune: 0.6,
            gru_size: 32,
            detokenize: None,
            abbreviations: None,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        check_range("tokenizer.epochs", self.epochs.unwrap_or(1), 1..)?;
        check_range("tokenizer.dropout", self.dropout, 0.0..1.0)?;
        check_range("tokenizer.prune", self.prune, 0.0..=1e6)?;
        check_range("tokenizer.gru_size", self.gru_size, 1..=512)
    }
}
