//! Spells a lexicon's tags as the treebank does, so that `noun` and `NOUN` are one tag.

use hashbrown::{HashMap, HashSet};

use super::tagset::known_features;
use crate::corpus::Sentence;
use crate::corpus::ud::UPOS;

/// A set of names that are looked up without regard to case.
#[derive(Default)]
struct NameSet<'a> {
    exact: HashSet<&'a str>,
    by_lower_case: HashMap<String, &'a str>,
}

impl<'a> NameSet<'a> {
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
pub(crate) struct TagSpelling<'a> {
    upos: NameSet<'a>,
    features: NameSet<'a>,
}

impl<'a> TagSpelling<'a> {
    pub(crate) fn new(treebank: &'a [Sentence]) -> Self {
        let mut spelling = Self::default();
        for word in treebank.iter().flat_map(|sentence| &sentence.words) {
            if word.upos != "_" {
                spelling.upos.add(word.upos());
            }
            word.feats().split('|').for_each(|feature| spelling.features.add(feature));
        }
        // Add the UD tags that a small treebank may lack, unless the treebank has another tag set.
        let non_ud = spelling.upos.exact.iter().filter(|tag| !UPOS.contains(&&*tag.to_uppercase()));
        if 2 * non_ud.count() <= spelling.upos.exact.len() {
            UPOS.into_iter().for_each(|upos| spelling.upos.add_fallback(upos, upos));
            // CCONJ was called CONJ in UD 1.
            spelling.upos.add_fallback("CONJ", spelling.upos.find("CCONJ").unwrap_or("CCONJ"));
        }
        known_features().for_each(|feature| spelling.features.add_fallback(feature, feature));
        spelling
    }

    /// Whether the treebank has any UPOS.
    pub(crate) fn has_tags(&self) -> bool {
        !self.upos.exact.is_empty()
    }

    pub(crate) fn is_upos(&self, tag: &str) -> bool {
        self.upos.find(tag).is_some()
    }

    /// Respells a UPOS and FEATS. What is unknown stays as it is.
    pub(crate) fn respell(&self, [upos, feats]: [&str; 2]) -> [String; 2] {
        let features =
            feats.split('|').map(|feature| self.features.find(feature).unwrap_or(feature));
        [self.upos.find(upos).unwrap_or(upos).to_owned(), features.collect::<Vec<_>>().join("|")]
    }
}
