//! The stored types that say how a model reads and writes spellings.

use serde::{Deserialize, Serialize};

/// Each character that is a spelling variant, with what it is read as.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Folding(pub Vec<(char, String)>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Letters {
    pub folding: Folding,
    /// Whether *I* is the capital of *ı*.
    pub has_dotless_i: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Orthography {
    pub letters: Letters,
    pub capitals: Capitals,
    pub lemmas: LemmaSpelling,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Capitals {
    /// The usual case of words, of pairs of words and of parts of words.
    pub usual: WordList,
    pub starts_with_capital: bool,
    pub has_lost_letters: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LemmaSpelling {
    /// The variant characters that a lemma takes over from its form.
    pub kept: String,
    pub keeps_punctuation: bool,
    /// The hash of a folded lemma, the hash of a context, and the lemma's spelling there.
    pub spellings: Vec<(u64, u64, String)>,
}

/// Four bytes for each word, little-endian and in rising order: 27 bits of its hash, three for its
/// frequency and two for its usual case.
#[derive(Serialize, Deserialize)]
pub(crate) struct WordList(#[serde(with = "serde_bytes")] pub Vec<u8>);
