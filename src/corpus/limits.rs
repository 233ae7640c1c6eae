//! The largest input that is read. Each limit lies far above real use.

/// Bytes in a line of a format that is read line by line.
pub(crate) const MAX_LINE_BYTES: usize = 4 << 20;
/// Bytes in all the lines of one sentence.
pub(crate) const MAX_SENTENCE_BYTES: usize = 16 << 20;
/// Words in a sentence.
pub(crate) const MAX_SENTENCE_WORDS: usize = 10_000;
/// Bytes in the form of a token.
pub(crate) const MAX_TOKEN_BYTES: usize = 16 << 10;
/// Features in a word's FEATS. A template can pair each with each of another word's.
pub(crate) const MAX_FEATURES: usize = 64;
/// Sentences in one SVG, which is held in memory until its size is known.
pub(crate) const MAX_SVG_SENTENCES: usize = 10_000;
