//! The stored types of morphological lexicons, word clusters and word vectors.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Lexicon {
    /// Pairs of UPOS and FEATS.
    pub categories: Vec<[String; 2]>,
    /// An encoded [`LexiconForm`] for each form, in sorted order.
    #[serde(with = "serde_bytes")]
    pub forms: Vec<u8>,
    /// For each form without entries, the entries of its nearest neighbour among the word vectors.
    #[serde(with = "serde_bytes")]
    pub borrowed: Vec<u8>,
    /// The sorted hashes of the sentences that the lexicon was drawn from.
    pub sentences: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LexiconForm<'a> {
    /// The length of the prefix shared with the previous form, in bytes; 0 for every sixteenth form.
    pub shared: usize,
    pub rest: &'a str,
    /// An encoded [`LexiconEntry`] for each of its entries, the commonest first.
    #[serde(with = "serde_bytes")]
    pub entries: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LexiconEntry<'a> {
    /// An index into the lexicon's categories.
    pub category: u32,
    pub count: u32,
    /// The length of the prefix that the lemma shares with the form, in bytes.
    pub shared: usize,
    /// The rest of the lemma. The lemma is empty if the lexicon gives none.
    pub rest: &'a str,
}

/// The hash of each word, with the path to its cluster.
#[derive(Serialize, Deserialize)]
pub(crate) struct Clusters(pub Vec<(u64, u32)>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Vectors {
    pub dimension: usize,
    pub words: Vec<String>,
    /// A signed byte for each coordinate, word by word.
    #[serde(with = "serde_bytes")]
    pub values: Vec<u8>,
}
