//! The stored types that several steps share: source files, labels and linear weights.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) enum Language {
    Rules,
    Features,
    Constraints,
}

/// A grammar or a template file, with all that it includes. The first file is the main one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sources {
    pub language: Language,
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
    /// Each include as it is written, with the index of its file.
    pub includes: Vec<(String, usize)>,
}

/// A dependency label.
#[derive(Serialize, Deserialize)]
pub(crate) struct Label {
    pub name: String,
    /// Whether it may stand on the arc from the root.
    pub root: bool,
    /// Whether it may stand on an arc between two words.
    pub inner: bool,
}

/// An attribute of a word. A model lists those that never varied in its training data.
#[derive(Serialize, Deserialize)]
pub(crate) enum Attribute {
    Form,
    Cased,
    Lemma,
    Upos,
    Xpos,
    Feats,
    Feature(String),
    EachFeature,
    Prefix(u8),
    Suffix(u8),
    Ending(u8),
    Shape,
    Length,
    Capitalized,
    AllCaps,
    HasDigit,
    HasHyphen,
    IsPunct,
    Cluster(u8),
    Treebank,
    Misc(String),
    Candidate(u8),
    Contrast(u8),
    Cost(u8),
    Rank,
    BasicDeprel,
    BasicHead,
}

/// Which templates a classifier scores. They are named by their text.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub dropped: Vec<String>,
    /// The stages after the first, each with the lead in perceptron updates at which it is skipped.
    pub later: Vec<(Vec<String>, f32)>,
}

/// The weights of a linear model, behind a perfect hash.
#[derive(Serialize, Deserialize)]
pub(crate) struct Table {
    /// The number of classes.
    pub width: usize,
    /// The points of score that one perceptron update is worth.
    pub unit: f32,
    pub slots: usize,
    /// The pilots of the perfect hash, of two bytes each.
    #[serde(with = "serde_bytes")]
    pub pilots: Vec<u8>,
    /// The slots in order, with only the weights that are not 0.
    ///
    /// A slot is the number of its weights and, unless that is 0, its fingerprint and then a class
    /// and a weight for each. Counts and classes take one byte in tables of fewer than 256 classes,
    /// and two otherwise. With up to eight classes, one byte with a bit for each class replaces both.
    #[serde(with = "serde_bytes")]
    pub rows: Vec<u8>,
}
