//! The sizes of a network and how it is trained.

use std::ops::Bound;

use serde::{Deserialize, Serialize};

use super::encoder::EncoderShape;
use super::training::Schedule;
use crate::error::Result;
use crate::learn::check_range;

/// What tells the action classifier the right moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OracleKind {
    /// One derivation of the gold tree.
    Static,
    /// The moves that lose the fewest gold arcs, in states that the network itself reaches.
    Dynamic,
    /// The moves after which the network finishes with the best tree (Straka et al. 2015).
    Search,
}

/// A setting that is `None` gets a default from the treebank's size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) epochs: Option<usize>,
    /// The highest learning rate.
    pub(crate) rate: f32,
    pub(crate) dropout: Option<f32>,
    /// Whether the encoder reads tags and lemmas.
    pub(crate) tags: bool,
    pub(crate) embedding: usize,
    /// The most forms, affixes and other keys that get an embedding.
    pub(crate) vocabulary: Option<usize>,
    /// Whether the model stores a weight in one byte, instead of two.
    pub(crate) compact: bool,
    /// How many layers of a pretrained encoder are run.
    pub(crate) encoder_layers: Option<usize>,
    /// The size of the character LSTM; 0 for none.
    pub(crate) characters: usize,
    /// The number of word BiLSTMs, and the size of each direction.
    pub(crate) layers: usize,
    pub(crate) size: usize,
    /// The size of the action classifier's hidden layer.
    pub(crate) hidden: usize,
    /// The default is the dynamic oracle if the grammar has one, and the static one otherwise.
    pub(crate) oracle: Option<OracleKind>,
    /// The number of folds for jackknifing, which is needed if templates read the network's predictions.
    pub(crate) folds: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: None,
            rate: 0.008,
            dropout: None,
            tags: true,
            embedding: 128,
            vocabulary: None,
            compact: false,
            encoder_layers: None,
            characters: 96,
            layers: 2,
            size: 128,
            hidden: 192,
            oracle: None,
            folds: 2,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        check_range("neural.epochs", self.epochs.unwrap_or(1), 1..)?;
        check_range("neural.rate", self.rate, (Bound::Excluded(0.0), Bound::Included(1.0)))?;
        check_range("neural.dropout", self.dropout.unwrap_or(0.0), 0.0..1.0)?;
        check_range("neural.vocabulary", self.vocabulary.unwrap_or(1), 1..)?;
        check_range("neural.encoder_layers", self.encoder_layers.unwrap_or(1), 1..)?;
        check_range("neural.folds", self.folds, 2..=20)?;
        super::outputs::check_hidden(self.hidden)?;
        self.encoder().check()
    }

    pub(super) fn encoder(&self) -> EncoderShape {
        let Self { embedding, characters, layers, size, tags: given_tags, .. } = *self;
        let (pieces, treebanks, tagging) = (true, false, size + size / 4);
        EncoderShape { embedding, pieces, given_tags, treebanks, characters, layers, size, tagging }
    }

    /// UDPipe's encoder: embeddings of forms and tags, with no LSTM.
    pub(super) fn plain_encoder(&self) -> EncoderShape {
        EncoderShape { pieces: false, given_tags: true, characters: 0, layers: 0, ..self.encoder() }
    }

    /// The number of epochs on a treebank of so many words.
    pub(super) fn epochs(&self, words: usize) -> usize {
        self.epochs.unwrap_or((30.0 * (50_000.0 / words as f32).sqrt()).clamp(10.0, 60.0) as usize)
    }

    pub(super) fn schedule(&self, words: usize, seed: u64) -> Schedule {
        let size = words.max(1) as f32;
        // More data needs less regularisation.
        let weight_decay = (0.3 * (30_000.0 / size).sqrt()).clamp(0.05, 0.3);
        let dropout = (0.35 * (20_000.0 / size).powf(0.15)).clamp(0.2, 0.35);
        Schedule {
            epochs: self.epochs(words),
            shard_size: (words / 40).clamp(16, 200),
            shards_per_batch: (words / 50_000).clamp(2, 8),
            rate: self.rate,
            weight_decay,
            dropout: self.dropout.unwrap_or(dropout),
            seed,
        }
    }
}
