//! What is known of a form out of context: its attributes and its candidate tags. The tagger
//! computes this once for each distinct form.

use super::candidates::{Candidate, EvidenceTable, FREQUENT, MAX_CANDIDATES};
use super::dictionary::Lookup;
use super::inventory::{Spelling, TagId};
use crate::corpus::{Sentence, Word};
use crate::hash;
use crate::lexicon::{Clusters, Reading};
use crate::template::{Attribute, Columns};

/// The prior, in updates, that an unknown form gains with each doubling of its count in a lexicon.
const PRIOR_WEIGHT: f32 = 16.0;
/// Known words inside a form are sought among this many characters at each end.
const MAX_INNER: usize = 24;
/// The fewest bytes of such a word: three Latin letters, or one Korean or Chinese character.
const MIN_INNER: usize = 3;

/// An attribute from the dictionary, the lexicon or plain text, as `docs/tagger.md` describes them. The
/// discriminant is its index in [`FormInfo::values`].
#[derive(Clone, Copy)]
pub(crate) enum FormColumn {
    Seen,
    SeenTags,
    Frequency,
    Guess,
    Related,
    Class,
    Front,
    Rest,
    Back,
    Pieces,
    LexiconUpos,
    LexiconFeats,
    LexiconTag,
    LexiconCount,
    LexiconBest,
    TextFrequency,
    TextCase,
}

pub(super) const FORM_COLUMNS: usize = FormColumn::TextCase as usize + 1;

#[derive(Clone)]
pub(crate) struct FormInfo {
    /// The value of each [`FormColumn`], and then of each of [`Analyzer::attributes`].
    pub(super) values: Vec<u32>,
    /// The members of the set-valued attributes, as pairs of a [`FormColumn`] and a member.
    pub(super) members: Vec<(u8, u32)>,
    /// At least one; the likeliest first.
    pub(super) candidates: Vec<Candidate>,
    /// The prior score, in updates, of each UPOS that a lexicon gives an unknown word. Training
    /// meets too few unknown pronouns or numerals to learn that the lexicon is right about them.
    prior: Vec<(u16, f32)>,
}

impl FormInfo {
    /// Stores a set: each of its members, and as its single value a hash that ignores their order.
    fn set(&mut self, column: FormColumn, members: impl Iterator<Item = u32>) {
        let start = self.members.len();
        for member in members.take(MAX_CANDIDATES) {
            if !self.members[start..].contains(&(column as u8, member)) {
                self.members.push((column as u8, member));
                let value = &mut self.values[column as usize];
                *value = value.wrapping_add(hash::mix(member.into()) as u32);
            }
        }
    }

    /// Adds the priors to the scores of the first pass, in which one update is worth `unit`.
    pub(super) fn add_prior(&self, unit: f32, scores: &mut [i32]) {
        for &(upos, prior) in &self.prior {
            scores[usize::from(upos)] += (prior * unit) as i32;
        }
    }

    pub(super) fn has_one_upos(&self) -> bool {
        self.candidates.iter().all(|candidate| candidate.upos == self.candidates[0].upos)
    }
}

/// The buffers that an [`Analyzer`] reuses from form to form.
#[derive(Default)]
pub(super) struct Scratch {
    sentence: Sentence,
    columns: Columns,
    evidence: EvidenceTable,
}

pub(super) struct Analyzer<'a> {
    pub(super) lookup: Lookup<'a>,
    /// The attributes of spelling that the templates read.
    pub(super) attributes: &'a [Attribute],
    pub(super) clusters: &'a Clusters,
}

impl Analyzer<'_> {
    /// `of_token` has the word's values in the columns that its form does not decide.
    pub(super) fn analyze(
        &self,
        word: &Word,
        (treebank, of_token): (u32, &[(u8, u32)]),
        scratch: &mut Scratch,
    ) -> FormInfo {
        let (lookup, form) = (&self.lookup, Spelling::new(&word.form));
        let (entries, readings) = (lookup.dictionary.entries(&form.lower), lookup.readings(&form));
        let frequency = scratch.evidence.gather(lookup, &form, entries, &readings);
        let candidates = scratch.evidence.candidates(lookup.inventory, &readings, frequency);
        let values = self.values(word, treebank, scratch);
        let mut info =
            FormInfo { values, members: Vec::with_capacity(16), candidates, prior: Vec::new() };
        info.members.extend_from_slice(of_token);

        let upos = |tag: TagId| u32::from(lookup.inventory.upos(tag));
        info.set(FormColumn::Seen, entries.iter().map(|entry| upos(entry.analysis.tag)));
        info.set(FormColumn::SeenTags, entries.iter().map(|entry| entry.analysis.tag.into()));
        info.set(FormColumn::Related, scratch.evidence.related().map(upos));
        self.add_lexicon(&readings, frequency, &mut info);
        if frequency < FREQUENT {
            self.add_inner_words(&form.lower, &mut info);
        }
        let guess = scratch.evidence.guessed_upos(lookup.inventory);
        let likely = u32::from(info.candidates[0].upos);
        let values = &mut info.values;
        values[FormColumn::Frequency as usize] = frequency.min(1 << 30);
        if let Some(usage) = lookup.words.and_then(|words| words.get(&form.lower)) {
            values[FormColumn::TextFrequency as usize] = usage.frequency;
            values[FormColumn::TextCase as usize] = usage.case.map_or(0, |case| 1 + case as u32);
        }
        values[FormColumn::Guess as usize] = guess;
        values[FormColumn::Class as usize] = match frequency {
            0 => guess,
            _ => values[FormColumn::Seen as usize].wrapping_add(likely),
        };
        info
    }

    /// Fills in the `lexicon` attributes and the prior.
    fn add_lexicon(&self, readings: &[Reading], frequency: u32, info: &mut FormInfo) {
        let Some(first) = readings.first() else { return };
        // Borrowed tags are less reliable, so they get values, and thus weights, of their own.
        let tags =
            readings.iter().map(|r| [r.upos, r.feats].map(|tag| tag ^ u32::from(r.borrowed)));
        info.set(FormColumn::LexiconUpos, tags.clone().map(|[upos, _]| upos));
        info.set(FormColumn::LexiconFeats, tags.clone().map(|[_, feats]| feats));
        info.set(FormColumn::LexiconTag, tags.map(|[upos, feats]| upos ^ feats.rotate_left(1)));
        let count = |upos: Option<u32>| {
            let alike =
                readings.iter().filter(|reading| upos.is_none_or(|upos| upos == reading.upos));
            alike.fold(0u32, |sum, reading| sum.saturating_add(reading.count)).min(1 << 30)
        };
        info.values[FormColumn::LexiconBest as usize] = first.upos ^ u32::from(first.borrowed);
        info.values[FormColumn::LexiconCount as usize] = count(None);
        if frequency == 0 && !first.borrowed {
            let inventory = self.lookup.inventory;
            let weight = PRIOR_WEIGHT * (1 + count(None).max(1).ilog2()).min(6) as f32;
            let classes = inventory.commonest.iter().map(|&tag| inventory.parts(tag));
            let counts = classes.map(|parts| (parts.upos, count(Some(parts.hashes.0))));
            let prior = |(upos, listed)| (upos, weight * listed as f32 / count(None) as f32);
            info.prior = counts.filter(|&(_, listed)| listed > 0).map(prior).collect();
        }
    }

    /// Finds the longest known words that begin and end a form, and lists its pieces.
    fn add_inner_words(&self, lower: &str, info: &mut FormInfo) {
        let upos = |part: &str| if part.len() < MIN_INNER { None } else { self.lookup.upos(part) };
        let cuts = || lower.char_indices().map(|(cut, _)| cut).filter(|&cut| cut > 0);
        let front = |cut| Some((upos(&lower[..cut])?, hash::symbol(&lower[cut..])));
        let (front, rest) = cuts().rev().take(MAX_INNER).find_map(front).unwrap_or((1, 1));
        let back = cuts().take(MAX_INNER).find_map(|cut| upos(&lower[cut..])).unwrap_or(1);
        info.values[FormColumn::Front as usize] = front;
        info.values[FormColumn::Rest as usize] = rest;
        info.values[FormColumn::Back as usize] = back;
        let pieces = lower.split([' ', '-']).filter(|piece| piece.len() < lower.len());
        info.set(FormColumn::Pieces, pieces.map(hash::symbol));
    }

    fn values(&self, word: &Word, treebank: u32, scratch: &mut Scratch) -> Vec<u32> {
        scratch.sentence.treebank = treebank;
        scratch.sentence.words.clear();
        scratch.sentence.words.push(Word::new(&word.form));
        scratch.columns.fill_with_clusters(self.attributes, &scratch.sentence, self.clusters);
        let columns = (0..self.attributes.len()).map(|column| scratch.columns.get(1, column));
        [0; FORM_COLUMNS].into_iter().chain(columns).collect()
    }
}
