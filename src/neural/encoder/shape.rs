//! What the encoder reads, and the sizes of its layers.

use crate::error::Result;
use crate::learn::check_range;
use crate::neural::tensor::MAX_SIZE;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EncoderShape {
    /// The size of the embeddings of forms, pieces, tags and treebanks, which are summed.
    pub(crate) embedding: usize,
    /// Whether to read affixes and character n-grams.
    pub(crate) pieces: bool,
    /// Whether to read UPOS and FEATS, and with `pieces` also XPOS and the lemma.
    pub(crate) given_tags: bool,
    /// Whether to read which treebank a sentence belongs to.
    pub(crate) treebanks: bool,
    /// The size of the character LSTM; 0 for none.
    pub(crate) characters: usize,
    /// The number of word BiLSTMs.
    pub(crate) layers: usize,
    /// The hidden size of each direction of a word BiLSTM.
    pub(crate) size: usize,
    /// The size of the word classifiers' hidden layer.
    pub(crate) tagging: usize,
}

impl EncoderShape {
    pub(crate) fn check(&self) -> Result<()> {
        check_range("neural.embedding", self.embedding, 1..=MAX_SIZE)?;
        check_range("neural.characters", self.characters, 0..=MAX_SIZE)?;
        check_range("neural.layers", self.layers, 0..=8)?;
        check_range("neural.size", self.size, 1..=MAX_SIZE)?;
        check_range("tagging layer size", self.tagging, 1..=MAX_SIZE)
    }
}
