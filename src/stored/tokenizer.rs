//! The stored types of the tokenizer.
//!
//! An array of two holds a value for each question about a boundary: whether it lies inside a token,
//! and whether it ends a sentence.

use serde::{Deserialize, Serialize};

use super::{BoundaryNetwork, Folding, Selection, Sources, Table};

#[derive(Serialize, Deserialize)]
pub(crate) struct Tokenizer {
    pub features: Sources,
    pub folding: Folding,
    /// A bit for each convention of writing that it follows.
    pub conventions: u64,
    /// For each context of a boundary, whether each question is asked.
    pub gates: Vec<[bool; 2]>,
    pub classifiers: [Option<Table>; 2],
    /// The network, and whether it answers each question.
    pub network: Option<(BoundaryNetwork, [bool; 2])>,
    /// The classifier that decides whether a sentence ends at a line break.
    pub line: Option<Table>,
    /// The log-odds above which a sentence ends.
    pub threshold: f32,
    /// The classifier that decides whether a split rule applies.
    pub split: Table,
    pub rules: Vec<SplitRule>,
    /// The accents that a stem loses with its ending.
    pub stem_accents: String,
    /// The tokens and words of the training data, in the order of their keys.
    pub tokens: Vec<KnownToken>,
    /// The templates of the two `classifiers`.
    pub selections: [Selection; 2],
}

/// A rule that splits a token, or an affix of a token, into words.
#[derive(Serialize, Deserialize)]
pub(crate) struct SplitRule {
    pub text: String,
    pub place: Place,
    pub words: Vec<String>,
    pub as_tokens: bool,
    pub is_usual: bool,
    pub is_usual_if_known: bool,
    pub is_composed: bool,
    pub splits_names: bool,
    pub neighbours: Vec<String>,
    pub shortest_stem: u8,
    pub support: u8,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Place {
    Token,
    Ending,
    Prefix,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct KnownToken {
    /// The difference between its hashed key and that of the token before it.
    pub key_step: u32,
    pub flags: u8,
    pub tag: u8,
    pub inflection: u8,
    pub usage: u16,
}
