//! The stored types of the tagger and the lemmatizer.

use serde::{Deserialize, Serialize};

use super::{Attribute, Lexicon, Network, Selection, Sources, Table};

/// `L` and `S` are the types of the lexicon and of the selections, which differ between formats.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tagger<L = Lexicon, S = [Selection; 2]> {
    pub features: Sources,
    pub tags: Vec<Tag>,
    /// The hashed name of each class of the second pass.
    pub parts: Vec<u64>,
    pub rules: Vec<LemmaRule>,
    pub constants: Vec<Attribute>,
    pub dictionary: Dictionary,
    pub lexicon: Option<L>,
    pub upos_weights: Table,
    pub part_weights: Table,
    pub fit_weights: Table,
    /// The second pass reconsiders a UPOS whose lead in the first pass was under this many updates.
    pub doubt: f32,
    pub lemma_weights: Table,
    /// The templates of the first pass, and those of the parts in the second.
    pub selections: S,
}

/// The part of a neural tagger that the linear [`Tagger`] does not hold.
#[derive(Serialize, Deserialize)]
pub(crate) struct NeuralTagger {
    /// The index of the lemma rule of each lemma class after the first.
    pub rules: Vec<u32>,
    /// `None` if the tagger shares the parser's network.
    pub network: Option<Network>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tag {
    pub upos: String,
    pub xpos: String,
    pub feats: String,
    pub count: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum LemmaRule {
    Edit { casing: Casing, prefix: [String; 2], suffix: [String; 2] },
    Absolute(String),
    Verbatim,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Casing {
    Lower,
    Kept,
    Title,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Dictionary {
    /// A line with the form of each list of `entries`. The line is empty if the form is withheld.
    pub forms: String,
    pub entries: Index<DictionaryEntry>,
    /// The tags of each lemma.
    pub lemmas: Index<u16>,
    /// The analyses of each suffix, each with its number of forms.
    pub suffixes: Index<(Analysis, u16)>,
}

/// A map from hashes to lists.
#[derive(Serialize, Deserialize)]
pub(crate) struct Index<T> {
    /// Each key with the length of its list.
    pub rows: Vec<(u32, u32)>,
    /// The lists, one after another.
    pub items: Vec<T>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DictionaryEntry {
    pub analysis: Analysis,
    pub style: Style,
    pub count: u32,
}

/// The indices of a tag and of a lemma rule.
#[derive(Serialize, Deserialize)]
pub(crate) struct Analysis {
    pub tag: u16,
    pub rule: Option<u32>,
}

/// How a form was written.
#[derive(Serialize, Deserialize)]
pub(crate) enum Style {
    Plain,
    Capital,
    Typographic,
}
