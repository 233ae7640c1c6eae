//! Collects the entries of a lexicon in any order, and merges those that are the same.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::slice::ParallelSliceMut;
use unicode_normalization::UnicodeNormalization;

use super::forms::{FormEntry, Forms, MAX_ENTRIES};
use super::morphology::{Lexicon, sorted_feats, stored_lemma};
use crate::corpus::normalize;

/// An entry whose form and lemma lie one after the other in the builder's text.
struct PackedEntry {
    start: usize,
    form_length: u32,
    lemma_length: u32,
    category: u32,
    count: u32,
}

impl PackedEntry {
    fn lemma_start(&self) -> usize {
        self.start + self.form_length as usize
    }
}

#[derive(Default)]
pub(super) struct LexiconBuilder {
    categories: HashMap<[String; 2], u32>,
    /// One string holds all words, since millions of small strings would take several times the memory.
    text: String,
    rows: Vec<PackedEntry>,
    pub(super) sentences: Vec<u64>,
}

impl LexiconBuilder {
    /// The index of a pair of UPOS and FEATS.
    pub(super) fn category(&mut self, upos: &str, feats: &str) -> u32 {
        let next = self.categories.len() as u32;
        let feats = if feats.is_empty() { "_" } else { feats };
        *self.categories.entry([upos.nfc().collect(), sorted_feats(feats)]).or_insert(next)
    }

    pub(super) fn add(&mut self, form: &str, lemma: &str, category: u32, count: u32) {
        let (form, lemma, start) = (normalize(form), stored_lemma(lemma), self.text.len());
        self.text.extend([&*form, &*lemma]);
        let [form_length, lemma_length] = [form.len(), lemma.len()].map(|length| length as u32);
        self.rows.push(PackedEntry { start, form_length, lemma_length, category, count });
    }

    /// Builds the lexicon. A form's entries are sorted by falling count, then by order of addition.
    pub(super) fn finish(self) -> Lexicon {
        let Self { categories, text, mut rows, mut sentences } = self;
        let form = |row: &PackedEntry| &text[row.start..row.lemma_start()];
        let lemma = |row: &PackedEntry| &text[row.lemma_start()..][..row.lemma_length as usize];
        let analysis = |row: &PackedEntry| (row.category, lemma(row));
        rows.par_sort_unstable_by(|a, b| {
            form(a).cmp(form(b)).then_with(|| (analysis(a), a.start).cmp(&(analysis(b), b.start)))
        });
        let merge = |rows: &[PackedEntry]| {
            let count = rows.iter().fold(0_u32, |sum, row| sum.saturating_add(row.count));
            let first = &rows[0];
            (first.start, FormEntry { lemma: lemma(first).into(), category: first.category, count })
        };
        let lists = rows.chunk_by(|a, b| form(a) == form(b)).map(|rows| {
            let mut entries: Vec<_> =
                rows.chunk_by(|a, b| analysis(a) == analysis(b)).map(merge).collect();
            entries.sort_by_key(|(start, entry)| (Reverse(entry.count), *start));
            let kept = entries.into_iter().take(MAX_ENTRIES).map(|(_, entry)| entry);
            (form(&rows[0]), kept.collect())
        });
        let mut categories = Vec::from_iter(categories);
        categories.sort_unstable_by_key(|&(_, index)| index);
        sentences.sort_unstable();
        Lexicon {
            categories: categories.into_iter().map(|(category, _)| category).collect(),
            forms: lists.collect(),
            borrowed: Forms::default(),
            sentences,
        }
    }
}
