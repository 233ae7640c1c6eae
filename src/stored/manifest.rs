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
}
