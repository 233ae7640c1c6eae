//! Spells a lexicon's tags as the treebank does, so that `noun` and `NOUN` are one tag.

use hashbrown::{HashMap, HashSet};

use super::formats::known_features;
use crate::corpus::Sentence;

pub(super) const UPOS: [&str; 17] = [
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
];

/// Names that are found without regard to case.
#[derive(Default)]
struct Names<'a> {
    exact: HashSet<&'a str>,
    by_lower_case: HashMap<String, &'a str>,
}

impl<'a> Names<'a> {
    fn add(&mut self, name: &'a str) {
        if self.exact.insert(name) {
            self.add_fallback(name, name);
        }
    }

    /// Reads `name` as `spelling`, unless a name that differs only in case came before.
    fn add_fallback(&mut self, name: &str, spelling: &'a str) {
        self.by_lower_case.entry(name.to_lowercase()).or_insert(spelling);
    }

    fn find(&self, name: &str) -> Option<&'a str> {
        self.exact.get(name).or_else(|| self.by_lower_case.get(&name.to_lowercase())).copied()
    }
}

/// The tags of a treebank, and those of UD.
#[derive(Default)]
pub(super) struct TagSpelling<'a> {
    upos: Names<'a>,
    features: Names<'a>,
}

impl<'a> TagSpelling<'a> {
    pub(super) fn new(treebank: &'a [Sentence]) -> Self {
        let mut this = Self::default();
        for word in treebank.iter().flat_map(|sentence| &sentence.words) {
            if word.upos != "_" {
                this.upos.add(word.upos());
            }
            word.feats().split('|').for_each(|feature| this.features.add(feature));
        }
        // A small treebank lacks some of UD's tags. One with a tag set of its own has no use for them.
        let own = this.upos.exact.iter().filter(|tag| !UPOS.contains(&&*tag.to_uppercase()));
        if 2 * own.count() <= this.upos.exact.len() {
            UPOS.into_iter().for_each(|upos| this.upos.add_fallback(upos, upos));
            // The first version of UD calls CCONJ so.
            this.upos.add_fallback("CONJ", this.upos.find("CCONJ").unwrap_or("CCONJ"));
        }
        known_features().for_each(|feature| this.features.add_fallback(feature, feature));
        this
    }

    /// Whether the treebank has any UPOS.
    pub(super) fn has_tags(&self) -> bool {
        !self.upos.exact.is_empty()
    }

    pub(super) fn is_upos(&self, tag: &str) -> bool {
        self.upos.find(tag).is_some()
    }

    /// Respells a UPOS and FEATS. What is unknown stays as it is.
    pub(super) fn respell(&self, [upos, feats]: [&str; 2]) -> [String; 2] {
        let features =
            feats.split('|').map(|feature| self.features.find(feature).unwrap_or(feature));
        [self.upos.find(upos).unwrap_or(upos).to_owned(), features.collect::<Vec<_>>().join("|")]
    }
}
