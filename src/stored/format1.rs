//! The types in which format 1 differs from the current format.

use serde::Deserialize;

use super::{decode, encode};
use crate::error::Result;

/// Converts the bytes of a `part` to those of its current type.
pub(crate) fn upgrade(part: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    // Most parts have only got further fields at their end. Postcard writes `None` as a zero.
    let added = match part {
        "tokenizer" => return encode(&upgrade_tokenizer(decode(&bytes)?)),
        "tagger" => return encode(&upgrade_tagger(decode(&bytes)?)),
        // The beam scores all its templates in one stage, has no groups of labels, and has the same threshold for
        // siblings as for any items.
        "beam" => encode(&(<[super::Selection; 2]>::default(), Vec::<Vec<u8>>::new(), 1.0_f32))?,
        "mst" | "joint" => vec![0],
        // The neural tagger ends with its network. If it has none, the bytes are never read.
        "network" | "reviser" => vec![0, 0],
        _ => return Ok(bytes),
    };
    Ok([bytes, added].concat())
}

type Tagger = super::Tagger<Lexicon, ()>;

#[derive(Deserialize)]
pub(crate) struct Lexicon {
    pub categories: Vec<[String; 2]>,
    /// The entries of each form, sorted by form.
    pub forms: Vec<(String, Vec<LexiconEntry>)>,
    pub borrowed: Vec<(String, Vec<LexiconEntry>)>,
    pub sentences: Vec<u64>,
}

#[derive(Deserialize)]
pub(crate) struct LexiconEntry {
    pub lemma: String,
    pub category: u32,
    pub count: u32,
}

/// Converts a tagger to the current format.
fn upgrade_tagger(old: Tagger) -> super::Tagger {
    super::Tagger {
        features: old.features,
        tags: old.tags,
        parts: old.parts,
        rules: old.rules,
        constants: old.constants,
        dictionary: old.dictionary,
        lexicon: old.lexicon.map(Into::into),
        upos_weights: old.upos_weights,
        part_weights: old.part_weights,
        fit_weights: old.fit_weights,
        doubt: old.doubt,
        lemma_weights: old.lemma_weights,
        selections: Default::default(),
    }
}

#[derive(Deserialize)]
struct Tokenizer {
    features: super::Sources,
    gates: Vec<[bool; 2]>,
    classifiers: [Option<super::Table>; 2],
    network: Option<(super::BoundaryNetwork, [bool; 2])>,
    threshold: f32,
    split: super::Table,
    rules: Vec<SplitRule>,
    /// The step to each key, its flags, its tag and its inflection.
    tokens: Vec<(u32, u8, u8, u8)>,
}

#[derive(Deserialize)]
struct SplitRule {
    text: String,
    is_ending: bool,
    words: Vec<String>,
    as_tokens: bool,
    is_usual: bool,
}

/// Converts a tokenizer to the current format. It folds no variants and follows no conventions.
fn upgrade_tokenizer(old: Tokenizer) -> super::Tokenizer {
    let rule = |SplitRule { text, is_ending, words, as_tokens, is_usual }| super::SplitRule {
        text,
        place: if is_ending { super::Place::Ending } else { super::Place::Token },
        words,
        as_tokens,
        is_usual,
        is_usual_if_known: is_usual,
        is_composed: false,
        splits_names: true,
        neighbours: Vec::new(),
        shortest_stem: 0,
        support: 0,
    };
    let token = |(key_step, flags, tag, inflection)| super::KnownToken {
        key_step,
        flags,
        tag,
        inflection,
        usage: 0,
    };
    super::Tokenizer {
        features: old.features,
        folding: super::Folding(Vec::new()),
        conventions: 0,
        gates: old.gates,
        classifiers: old.classifiers,
        network: old.network,
        line: None,
        threshold: old.threshold,
        split: old.split,
        rules: old.rules.into_iter().map(rule).collect(),
        stem_accents: String::new(),
        tokens: old.tokens.into_iter().map(token).collect(),
        selections: Default::default(),
    }
}
