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
/// Bytes in a record of JSON Lines or a table, and in a block or a tag of markup.
pub(crate) const MAX_RECORD_BYTES: usize = 64 << 20;
/// Elements of markup that are open at once.
pub(crate) const MAX_ELEMENT_DEPTH: usize = 2048;
/// References to entities that lead to one another.
pub(crate) const MAX_ENTITY_DEPTH: usize = 16;
/// Bytes of all the entities that an XML file expands, besides a share for each byte of the file so far.
pub(crate) const MAX_ENTITY_BYTES: usize = 1 << 20;
pub(crate) const ENTITY_BYTES_PER_BYTE: usize = 10;

/// The message that refuses `what`, such as "the line", because it has more than `limit` bytes.
pub(crate) fn too_long(what: &str, limit: usize) -> String {
    format!("{what} is longer than the limit of {limit} bytes")
}
