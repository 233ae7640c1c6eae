//! A form with the scores of the templates that read only the word itself, each computed when first needed.

use std::cell::Cell;

use compact_str::CompactString;
use prefetch_index::prefetch_index;

use super::candidates::Candidate;
use super::form_info::FormInfo;
use super::inventory::TagId;

#[derive(Clone, Default)]
pub(super) struct LocalScores {
    pub(super) upos: Cell<i32>,
    pub(super) parts: Cell<i32>,
    pub(super) joint: Cell<Option<i32>>,
}

pub(super) struct CachedForm {
    pub(super) info: FormInfo,
    /// A bit for the first candidate of each UPOS.
    pub(super) first_of_upos: u64,
    /// The scores of each candidate. It is empty if there is only one.
    scores: Box<[LocalScores]>,
    /// Whether the scores of the first pass, and those of the parts in the second, have been computed.
    pub(super) has_scores: [Cell<bool>; 2],
    /// The lemma that was chosen for this form with its first tag, and those with further tags.
    first_lemma: Option<(TagId, CompactString)>,
    further_lemmas: Vec<(TagId, CompactString)>,
}

/// The indices of the bits that are set.
#[inline(always)]
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let index = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}

impl CachedForm {
    pub(super) fn new(info: FormInfo) -> Self {
        let count = info.candidates.len();
        let mut form = Self {
            info,
            first_of_upos: 0,
            scores: vec![LocalScores::default(); if count > 1 { count } else { 0 }].into(),
            has_scores: Default::default(),
            first_lemma: None,
            further_lemmas: Vec::new(),
        };
        form.first_of_upos = form.first_of_each_upos(form.all());
        form
    }

    /// Starts to load what the passes will read, which for a rare form is not in the processor's cache.
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch_index(&self.info.candidates, 0);
        prefetch_index(&self.info.values, 0);
        prefetch_index(&self.info.values, self.info.values.len() - 1);
        prefetch_index(&self.scores, 0);
    }

    /// A mask with a bit for each candidate.
    #[inline(always)]
    pub(super) fn all(&self) -> u64 {
        u64::MAX >> (64 - self.info.candidates.len())
    }

    /// The candidates in `mask` that are the first there with their UPOS.
    pub(super) fn first_of_each_upos(&self, mask: u64) -> u64 {
        let upos = |index: usize| self.info.candidates[index].upos;
        let is_new = |firsts: u64, index| bits(firsts).all(|first| upos(first) != upos(index));
        bits(mask).fold(0, |firsts, index| firsts | u64::from(is_new(firsts, index)) << index)
    }

    /// The candidates in `mask`, of a form that has several.
    #[inline(always)]
    pub(super) fn scored(
        &self,
        mask: u64,
    ) -> impl Iterator<Item = (&Candidate, &LocalScores)> + Clone {
        bits(mask).map(|index| (&self.info.candidates[index], &self.scores[index]))
    }

    /// Drops the cached scores, as is necessary when the weights change.
    pub(super) fn clear_scores(&mut self) {
        self.scores.fill(LocalScores::default());
        self.has_scores = Default::default();
    }

    #[inline]
    pub(super) fn lemma(&self, tag: TagId) -> Option<&CompactString> {
        let mut lemmas = self.first_lemma.iter().chain(&self.further_lemmas);
        lemmas.find(|(other, _)| *other == tag).map(|(_, lemma)| lemma)
    }

    pub(super) fn add_lemma(&mut self, tag: TagId, lemma: CompactString) {
        match self.first_lemma {
            None => self.first_lemma = Some((tag, lemma)),
            Some(_) => self.further_lemmas.push((tag, lemma)),
        }
    }
}
