//! Hides training sentences from a lexicon that was drawn from them.
//!
//! Such a lexicon knows every training word, and a tagger would learn to trust it too far.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::forms::Entry;
use super::morphology::{Lexicon, sorted_feats, stored_lemma};
use crate::corpus::{Sentence, Word, fold};
use crate::hash;
use crate::privacy::is_contact;

/// No independent lexicon has this share of the words that occur once in a treebank, since many of
/// them are names and numbers.
const SUSPECT_COVERAGE: f32 = 0.98;

/// The hash leaves out contact details, which could be found from it by trial.
pub(super) fn sentence_hash(sentence: &Sentence) -> u64 {
    let words = sentence.words.iter().filter(|word| !is_contact(&word.form));
    words.fold(0, |state, word| hash::combine(state, hash::text(&fold(&word.form))))
}

/// A lexicon, with what is known of its overlap with the training data.
pub(crate) struct Jackknifed<'a> {
    lexicon: &'a Lexicon,
    /// How often each form occurs in training.
    counts: HashMap<String, u32>,
    /// How many training sentences it is known to be drawn from.
    shared: usize,
    /// For a table that was evidently drawn from the training data: the share of new words that it has.
    coverage: Option<f32>,
}

impl<'a> Jackknifed<'a> {
    pub(crate) fn new(lexicon: &'a Lexicon, train: &[Sentence], dev: &[Sentence]) -> Self {
        let mut counts = HashMap::<String, u32>::new();
        for word in train.iter().flat_map(|sentence| &sentence.words) {
            *counts.entry_ref(&*fold(&word.form)).or_default() += 1;
        }
        let shared = train.iter().filter(|sentence| lexicon.multiplicity(sentence) > 0).count();
        let mut this = Self { lexicon, counts, shared, coverage: None };
        if 2 * shared < train.len() && this.covered(train, 1) >= SUSPECT_COVERAGE {
            this.coverage = Some(this.covered(dev, 0));
        }
        this
    }

    /// The share that the lexicon has of the words that occur `count` times in training.
    fn covered(&self, sentences: &[Sentence], count: u32) -> f32 {
        let (mut listed, mut total) = (0, 0);
        for word in sentences.iter().flat_map(|sentence| &sentence.words) {
            let form = fold(&word.form);
            let is_listable = word.upos != "_" && !is_contact(&form);
            if is_listable && self.counts.get(&*form).copied().unwrap_or(0) == count {
                listed += usize::from(self.lexicon.lists(&form, &form.to_lowercase()));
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

    /// The entries for the words of `held`, as they would be had the lexicon not seen `held`.
    pub(crate) fn unaware_of(&self, held: &[Sentence]) -> Lexicon {
        let mut forms = BTreeMap::<String, Vec<Entry>>::new();
        let mut counts = HashMap::<String, u32>::new();
        for sentence in held {
            let times = self.lexicon.multiplicity(sentence) as u32;
            for word in &sentence.words {
                let form = fold(&word.form).into_owned();
                for spelling in [form.to_lowercase(), form.clone()] {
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
        let loan = |form: &String| (form.clone(), self.lexicon.borrowed.get(form));
        let borrowed = forms.keys().map(loan).filter(|(_, entries)| !entries.is_empty()).collect();
        if let Some(coverage) = self.coverage {
            for (form, _) in
                counts.iter().filter(|&(form, count)| self.counts.get(form) == Some(count))
            {
                let lower = form.to_lowercase();
                if hash::symbol(&lower) as f32 >= coverage * u32::MAX as f32 {
                    forms.remove(form);
                    if !self.counts.contains_key(&lower) {
                        forms.remove(&lower);
                    }
                }
            }
        }
        for entries in forms.values_mut() {
            entries.retain(|entry| entry.count > 0);
            entries.sort_by_key(|entry| Reverse(entry.count));
        }
        let categories = self.lexicon.categories.clone();
        Lexicon { categories, forms: forms.into_iter().collect(), borrowed, sentences: Vec::new() }
    }

    fn is_entry_of(&self, entry: &Entry, word: &Word) -> bool {
        let [upos, feats] = &self.lexicon.categories[entry.category as usize];
        *upos == word.upos
            && *entry.lemma == *stored_lemma(&word.lemma)
            && *feats == sorted_feats(&word.feats)
    }
}

impl Lexicon {
    /// How many times `sentence` went into the lexicon.
    fn multiplicity(&self, sentence: &Sentence) -> usize {
        let hash = sentence_hash(sentence);
        let start = self.sentences.partition_point(|&other| other < hash);
        self.sentences[start..].partition_point(|&other| other == hash)
    }
}
