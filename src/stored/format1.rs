//! The types in which format 1 differs from the current format.

use serde::Deserialize;

/// Completes the bytes of the parts that have since got optional fields at their end.
pub(crate) fn add_last_fields(part: &str, bytes: &mut Vec<u8>) {
    let added = match part {
        "mst" | "joint" => 1,
        // The neural tagger ends with its network. If it has none, the bytes are never read.
        "network" | "reviser" => 2,
        _ => 0,
    };
    // Postcard writes `None` as a zero.
    bytes.resize(bytes.len() + added, 0);
}

pub(crate) type Tagger = super::Tagger<Lexicon, ()>;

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

/// Decodes a beam parser. It scores all its templates in one stage, has no groups of labels, and has the same
/// threshold for siblings as for any items.
pub(crate) fn decode_beam(bytes: &[u8]) -> crate::error::Result<super::BeamParser> {
    let added: ([super::Selection; 2], Vec<Vec<u8>>, f32) = (Default::default(), Vec::new(), 1.0);
    super::decode(&[bytes, &super::encode(&added)?].concat())
}

/// Converts a tagger to the current format.
pub(crate) fn upgrade_tagger(old: Tagger) -> super::Tagger {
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
pub(crate) struct Tokenizer {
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
pub(crate) fn upgrade_tokenizer(old: Tokenizer) -> super::Tokenizer {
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
