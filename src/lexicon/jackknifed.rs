//! Jackknifing: hides a fold of the training data from a lexicon that was built from that data.
//!
//! Such a lexicon has every training word, so a tagger would learn to rely on it more than new text
//! justifies.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::forms::FormEntry;
use super::morphology::{Lexicon, sorted_feats, stored_lemma};
use crate::corpus::{Sentence, Word, lower_case, normalize};
use crate::hash;
use crate::privacy::is_contact;

/// A lexicon that has this share of the words that occur once in a treebank was built from that
/// treebank. An independent one has fewer, since many such words are names and numbers.
const SUSPECT_COVERAGE: f32 = 0.98;

/// Identifies a sentence. Contact details are left out, as guesses could be checked against a hash.
pub(super) fn sentence_hash(sentence: &Sentence) -> u64 {
    let words = sentence.words.iter().filter(|word| !is_contact(&word.form));
    words.fold(0, |state, word| hash::combine(state, hash::text(&normalize(&word.form))))
}

/// A lexicon, with what is known of its overlap with the training data.
pub(crate) struct Jackknifed<'a> {
    lexicon: &'a Lexicon,
    /// How often each form occurs in training.
    counts: HashMap<String, u32>,
    /// The number of training sentences that are known to have gone into the lexicon.
    shared: usize,
    /// Set if the lexicon records few training sentences, but was evidently built from them. It is the
    /// lexicon's coverage, from 0 to 1, of the dev words that training lacks.
    coverage: Option<f32>,
}

impl<'a> Jackknifed<'a> {
    pub(crate) fn new(lexicon: &'a Lexicon, train: &[Sentence], dev: &[Sentence]) -> Self {
        let mut counts = HashMap::<String, u32>::new();
        for word in train.iter().flat_map(|sentence| &sentence.words) {
            *counts.entry_ref(&*normalize(&word.form)).or_default() += 1;
        }
        let shared = train.iter().filter(|sentence| lexicon.times_included(sentence) > 0).count();
        let mut jackknifed = Self { lexicon, counts, shared, coverage: None };
        if 2 * shared < train.len() && jackknifed.covered(train, 1) >= SUSPECT_COVERAGE {
            jackknifed.coverage = Some(jackknifed.covered(dev, 0));
        }
        jackknifed
    }

    /// The lexicon's coverage of those words of `sentences` that occur `count` times in training.
    fn covered(&self, sentences: &[Sentence], count: u32) -> f32 {
        let (mut listed, mut total) = (0, 0);
        for word in sentences.iter().flat_map(|sentence| &sentence.words) {
            let form = normalize(&word.form);
            let is_listable = word.upos != "_" && !is_contact(&form);
            if is_listable && self.counts.get(&*form).copied().unwrap_or(0) == count {
                listed += usize::from(self.lexicon.lists(&form, &lower_case(&form)));
                total += 1;
            }
        }
        listed as f32 / total.max(1) as f32
    }

    pub(crate) fn whole(&self) -> &'a Lexicon {
        self.lexicon
    }

    /// Whether more than a few stock phrases of the training data went into the lexicon.
    pub(crate) fn overlaps(&self) -> bool {
        self.coverage.is_some() || self.shared > 20
    }

    /// The lexicon as if it had been built without the fold `held_out`.
    pub(crate) fn without_fold(&self, held_out: &[Sentence]) -> Lexicon {
        let mut forms = BTreeMap::<String, Vec<FormEntry>>::new();
        let mut counts = HashMap::<String, u32>::new();
        for sentence in held_out {
            let times = self.lexicon.times_included(sentence) as u32;
            for word in &sentence.words {
                let form = normalize(&word.form).into_owned();
                for spelling in [lower_case(&form), form.clone()] {
                    forms.entry(spelling).or_insert_with_key(|form| self.lexicon.forms.get(form));
                }
                if times > 0 {
                    let mut entries = forms.get_mut(&form).into_iter().flatten();
                    if let Some(entry) = entries.find(|entry| self.is_entry_of(entry, word)) {
                        entry.count = entry.count.saturating_sub(times);
                    }
                }
                *counts.entry(form).or_default() += 1;
            }
        }
        if let Some(coverage) = self.coverage {
            // Of the forms that occur only in this fold, keep the share that new text would find.
            for form in counts.keys().filter(|&form| self.counts.get(form) == counts.get(form)) {
                let lower = lower_case(form);
                if hash::symbol(&lower) as f32 >= coverage * u32::MAX as f32 {
                    forms.insert(form.clone(), Vec::new());
                    if !self.counts.contains_key(&lower) {
                        forms.insert(lower, Vec::new());
                    }
                }
            }
        }
        for entries in forms.values_mut() {
            entries.retain(|entry| entry.count > 0);
            entries.sort_by_key(|entry| Reverse(entry.count));
        }
        let Lexicon { categories, forms: all, borrowed, .. } = self.lexicon;
        Lexicon {
            categories: categories.clone(),
            forms: all.replacing(forms.into_iter().collect()),
            borrowed: borrowed.clone(),
            sentences: Vec::new(),
        }
    }

    fn is_entry_of(&self, entry: &FormEntry, word: &Word) -> bool {
        let [upos, feats] = &self.lexicon.categories[entry.category as usize];
        *upos == word.upos
            && *entry.lemma == *stored_lemma(&word.lemma)
            && *feats == sorted_feats(&word.feats)
    }
}

impl Lexicon {
    /// How many times `sentence` went into the lexicon.
    pub(super) fn times_included(&self, sentence: &Sentence) -> usize {
        let hash = sentence_hash(sentence);
        let start = self.sentences.partition_point(|&other| other < hash);
        self.sentences[start..].partition_point(|&other| other == hash)
    }
}
