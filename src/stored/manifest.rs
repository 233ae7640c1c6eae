//! The entry `dyparse.json`, which lists the parts of a model and records its training.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u64,
    /// The names of the archive's entries that hold a part.
    pub parts: Vec<String>,
    pub training: TrainingRecord,
}

/// How a model was made.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct TrainingRecord {
    /// The release that trained it.
    pub version: String,
    /// The ISO 639 code of its language. Format 1 does not have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    pub seed: u64,
    pub sentences: usize,
    pub words: usize,
    #[serde(default)]
    pub model_labelled_words: usize,
    /// The settings, as TOML.
    pub settings: String,
    /// The treebanks of UD that it was installed from, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub credits: Vec<Credit>,
}

/// A treebank that a model has learned from, with its terms and its authors.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Credit {
    /// Its name, and its release if that is known.
    pub treebank: String,
    pub licence: String,
    pub contributors: Vec<String>,
    /// The words of the files that were learned from.
    pub words: usize,
    /// The limit of the sample, if one was drawn from those words.
    pub max_words: Option<usize>,
    /// Whether the test file is among those files.
    pub includes_test: bool,
}
