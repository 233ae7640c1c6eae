//! A morphological lexicon: the lemmas, UPOS and features that each form can have.

use std::borrow::Cow;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

use super::forms::{FormEntry, Forms};
use crate::corpus::field::DELIMITERS;
use crate::hash;

/// A FEATS column in NFC and in the order that CoNLL-U demands, which ignores case.
pub(crate) fn sorted_feats(feats: &str) -> String {
    if feats.is_ascii() && !feats.contains('|') {
        return feats.to_owned();
    }
    let feats: String = feats.nfc().collect();
    let mut features: Vec<_> = feats.split('|').filter(|feature| !feature.is_empty()).collect();
    features.sort_by(|a, b| {
        let lower = |byte: u8| byte.to_ascii_lowercase();
        a.bytes().map(lower).cmp(b.bytes().map(lower))
    });
    features.dedup();
    if features.is_empty() { "_".to_owned() } else { features.join("|") }
}

/// A lemma as a lexicon holds it: in NFC, on one line, and empty in place of `_`.
pub(super) fn stored_lemma(lemma: &str) -> Cow<'_, str> {
    match lemma.trim() {
        "_" => "".into(),
        lemma if lemma.bytes().all(|byte| matches!(byte, b' '..=b'~')) => lemma.into(),
        lemma => lemma.replace(DELIMITERS, " ").nfc().collect(),
    }
}

/// One way to read a form. The tags are given as hashes.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) lemma: CompactString,
    pub(crate) upos: u32,
    pub(crate) feats: u32,
    pub(crate) count: u32,
    /// Whether the reading was copied from the form's nearest neighbour among the word vectors.
    pub(crate) borrowed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lexicon {
    /// Pairs of UPOS and FEATS.
    pub(super) categories: Vec<[String; 2]>,
    /// The entries of each normalized form.
    pub(super) forms: Forms,
    /// The tags of each form's nearest neighbour, which are used if the form has no entries.
    pub(super) borrowed: Forms,
    /// The sorted hashes of the sentences that the lexicon was built from.
    pub(super) sentences: Vec<u64>,
}

impl Lexicon {
    /// The hash of the commonest UPOS of a form in exactly this spelling.
    pub(crate) fn upos(&self, form: &str) -> Option<u32> {
        Some(hash::symbol(&self.categories[self.forms.get(form).first()?.category as usize][0]))
    }

    /// 2 if `lemma` is listed as its own lemma with the UPOS that has this hash, 1 if with another, or else 0.
    pub(crate) fn headword(&self, lemma: &str, upos: u32) -> u32 {
        let entries = self.forms.get(lemma).into_iter().filter(|entry| entry.lemma == lemma);
        let has_upos = |category: u32| hash::symbol(&self.categories[category as usize][0]) == upos;
        entries.map(|entry| 1 + u32::from(has_upos(entry.category))).max().unwrap_or(0)
    }

    /// Whether a form or its lower case has entries of its own.
    pub(super) fn lists(&self, cased: &str, lower: &str) -> bool {
        self.forms.contains(cased) || self.forms.contains(lower)
    }

    /// The readings of a normalized form, and then those of its lower case.
    pub(crate) fn readings(&self, cased: &str, lower: &str) -> Vec<Reading> {
        let borrowed = !self.borrowed.is_empty() && !self.lists(cased, lower);
        let forms = if borrowed { &self.borrowed } else { &self.forms };
        let in_lower_case = if cased == lower { Vec::new() } else { forms.get(lower) };
        let reading = |FormEntry { lemma, category, count }| {
            let [upos, feats] = &self.categories[category as usize];
            Reading { lemma, upos: hash::symbol(upos), feats: hash::symbol(feats), count, borrowed }
        };
        forms.get(cased).into_iter().chain(in_lower_case).map(reading).collect()
    }
}
