//! The settings for word vectors.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::corpus::InputFormat;
use crate::error::{Error, Result};
use crate::learn::check_range;
use crate::lexicon::MAX_DIMENSION;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct VectorSettings {
    pub(crate) embeddings: Option<PathBuf>,
    pub(crate) raw_text: Vec<PathBuf>,
    /// The dimension of the vectors that are learned from `raw_text`.
    pub(crate) dimension: usize,
    /// How many words are kept. From a file of embeddings, the treebank's words are kept as well.
    pub(crate) max_words: usize,
    /// Whether a word that a lexicon lacks takes the tags of its nearest neighbour.
    pub(crate) extend_lexicon: bool,
}

impl Default for VectorSettings {
    fn default() -> Self {
        Self {
            embeddings: None,
            raw_text: Vec::new(),
            dimension: 100,
            max_words: 200_000,
            extend_lexicon: true,
        }
    }
}

impl VectorSettings {
    pub(super) fn check(&self) -> Result<()> {
        for path in &self.raw_text {
            path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        }
        if self.embeddings.is_some() && !self.raw_text.is_empty() {
            let message = "vectors come from a file of embeddings or from raw text, not from both";
            return Err(Error::Invalid(message.into()));
        }
        check_range("vectors.dimension", self.dimension, 1..=MAX_DIMENSION)?;
        check_range("vectors.max_words", self.max_words, 1..)
    }

    /// Whether some of the text that vectors are learned from has to be tokenized first.
    pub(crate) fn needs_tokenizer(&self) -> bool {
        self.raw_text.iter().any(|path| InputFormat::guess(path).is_raw())
    }
}
