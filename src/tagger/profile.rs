//! All that is known of a form out of context: its attributes and its candidate tags.

use super::candidates::{Candidate, FREQUENT, MAX_CANDIDATES, Tally};
use super::dictionary::Dictionary;
use super::rules::Spelling;
use super::tags::TagId;
use super::trained::Scheme;
use super::vocabulary::{FACTS, Fact};
use crate::corpus::{Sentence, Word};
use crate::hash;
use crate::lexicon::{Clusters, Lexicon, Reading};
use crate::template::Columns;

/// The head start, in updates, that each doubling of its count in a lexicon gives a UPOS.
const TRUST: f32 = 16.0;
/// Known words inside a form are sought among this many characters at each end.
const MAX_INNER: usize = 24;
/// The fewest bytes of such a word: three Latin letters, or one Korean or Chinese character.
const MIN_INNER: usize = 3;

#[derive(Debug)]
pub(super) struct Profile {
    /// Each [`Fact`], and then the attributes that the templates read.
    pub(super) values: Vec<u32>,
    /// The members of the facts that are sets.
    pub(super) members: Vec<(u8, u32)>,
    /// At least one; the likeliest first.
    pub(super) candidates: Vec<Candidate>,
    /// The head start, in updates, of each UPOS that a lexicon gives an unknown word. Training
    /// meets too few unknown pronouns or numerals to learn that the lexicon is right about them.
    prior: Vec<(u16, f32)>,
}

impl Profile {
    fn set(&mut self, fact: Fact, members: impl Iterator<Item = u32>) {
        let start = self.members.len();
        for member in members.take(MAX_CANDIDATES) {
            if !self.members[start..].contains(&(fact as u8, member)) {
                self.members.push((fact as u8, member));
                let value = &mut self.values[fact as usize];
                *value = value.wrapping_add(hash::mix(member.into()) as u32);
            }
        }
    }

    /// Adds the head starts to the scores of the first pass.
    pub(super) fn add_prior(&self, unit: f32, scores: &mut [i32]) {
        self.prior
            .iter()
            .for_each(|&(upos, prior)| scores[usize::from(upos)] += (prior * unit) as i32);
    }

    pub(super) fn has_one_upos(&self) -> bool {
        self.candidates.iter().all(|candidate| candidate.upos == self.candidates[0].upos)
    }
}

/// Buffers for making profiles.
#[derive(Default)]
pub(super) struct Scratch {
    sentence: Sentence,
    columns: Columns,
    tally: Tally,
}

/// The sources of profiles and lemmas. In training, they leave out the sentence at hand.
#[derive(Clone, Copy)]
pub(super) struct Knowledge<'a> {
    pub(super) scheme: &'a Scheme,
    pub(super) dictionary: &'a Dictionary,
    pub(super) lexicon: Option<&'a Lexicon>,
    pub(super) clusters: &'a Clusters,
}

impl Knowledge<'_> {
    pub(super) fn readings(&self, form: &Spelling) -> Vec<Reading> {
        self.lexicon.map_or_else(Vec::new, |lexicon| lexicon.readings(&form.cased, &form.lower))
    }

    pub(super) fn profile(&self, word: &Word, treebank: u32, scratch: &mut Scratch) -> Profile {
        let (anatomy, form) = (&self.scheme.anatomy, Spelling::new(&word.form));
        let (entries, readings) = (self.dictionary.entries(&form.lower), self.readings(&form));
        let frequency = entries.iter().fold(0u32, |sum, entry| sum.saturating_add(entry.count));
        self.gather(&form, entries, &readings, frequency, &mut scratch.tally);
        let candidates = self.candidates(&readings, frequency, &scratch.tally);
        let values = self.attributes(word, treebank, scratch);
        let mut profile =
            Profile { values, members: Vec::with_capacity(16), candidates, prior: Vec::new() };

        let upos = |tag: TagId| u32::from(anatomy.of(tag).upos);
        profile.set(Fact::Seen, entries.iter().map(|entry| upos(entry.analysis.tag)));
        profile.set(Fact::SeenTags, entries.iter().map(|entry| entry.analysis.tag.into()));
        profile.set(Fact::Related, scratch.tally.related().map(upos));
        self.consult(&readings, frequency, &mut profile);
        if frequency < FREQUENT {
            self.look_inside(&form.lower, &mut profile);
        }
        let guess = self.guessed_upos(&mut scratch.tally);
        let likely = u32::from(profile.candidates[0].upos);
        let values = &mut profile.values;
        values[Fact::Frequency as usize] = frequency.min(1 << 30);
        values[Fact::Guess as usize] = guess;
        values[Fact::Class as usize] = match frequency {
            0 => guess,
            _ => values[Fact::Seen as usize].wrapping_add(likely),
        };
        profile
    }

    /// Records what the lexicon says.
    fn consult(&self, readings: &[Reading], frequency: u32, profile: &mut Profile) {
        let Some(first) = readings.first() else { return };
        // Borrowed tags are less reliable, so they get values, and thus weights, of their own.
        let tags =
            readings.iter().map(|r| [r.upos, r.feats].map(|tag| tag ^ u32::from(r.borrowed)));
        profile.set(Fact::LexiconUpos, tags.clone().map(|[upos, _]| upos));
        profile.set(Fact::LexiconFeats, tags.clone().map(|[_, feats]| feats));
        profile
            .set(Fact::LexiconTag, tags.clone().map(|[upos, feats]| upos ^ feats.rotate_left(1)));
        let count = |upos: Option<u32>| {
            let alike =
                readings.iter().filter(|reading| upos.is_none_or(|upos| upos == reading.upos));
            alike.fold(0u32, |sum, reading| sum.saturating_add(reading.count)).min(1 << 30)
        };
        profile.values[Fact::LexiconBest as usize] = first.upos ^ u32::from(first.borrowed);
        profile.values[Fact::LexiconCount as usize] = count(None);
        if frequency == 0 && !first.borrowed {
            let anatomy = &self.scheme.anatomy;
            let trust = TRUST * (1 + count(None).max(1).ilog2()).min(6) as f32;
            let classes = anatomy.commonest.iter().map(|&tag| anatomy.of(tag));
            let counts = classes.map(|parts| (parts.upos, count(Some(parts.symbols.0))));
            let prior = |(upos, own)| (upos, trust * own as f32 / count(None) as f32);
            profile.prior = counts.filter(|&(_, own)| own > 0).map(prior).collect();
        }
    }

    /// The hash of the commonest UPOS of a word in lower case, in training or else in the lexicon.
    pub(super) fn upos(&self, lower: &str) -> Option<u32> {
        match self.dictionary.entries(lower).first() {
            Some(entry) => Some(self.scheme.anatomy.of(entry.analysis.tag).symbols.0),
            None => self.lexicon?.upos(lower),
        }
    }

    /// Finds the longest known words that begin and end a form, and lists its pieces.
    fn look_inside(&self, lower: &str, profile: &mut Profile) {
        let upos = |part: &str| if part.len() < MIN_INNER { None } else { self.upos(part) };
        let cuts = || lower.char_indices().map(|(cut, _)| cut).filter(|&cut| cut > 0);
        let front = |cut| Some((upos(&lower[..cut])?, hash::symbol(&lower[cut..])));
        let (front, rest) = cuts().rev().take(MAX_INNER).find_map(front).unwrap_or((1, 1));
        let back = cuts().take(MAX_INNER).find_map(|cut| upos(&lower[cut..])).unwrap_or(1);
        for (fact, value) in [(Fact::Front, front), (Fact::Rest, rest), (Fact::Back, back)] {
            profile.values[fact as usize] = value;
        }
        let pieces = lower.split([' ', '-']).filter(|piece| piece.len() < lower.len());
        profile.set(Fact::Pieces, pieces.map(hash::symbol));
    }

    fn attributes(&self, word: &Word, treebank: u32, scratch: &mut Scratch) -> Vec<u32> {
        let attributes = &self.scheme.templates.attributes;
        scratch.sentence.treebank = treebank;
        scratch.sentence.words.clear();
        scratch.sentence.words.push(Word::new(&word.form));
        scratch.columns.fill_with_clusters(attributes, &scratch.sentence, self.clusters);
        let columns = (0..attributes.len()).map(|column| scratch.columns.get(1, column));
        [0; FACTS].into_iter().chain(columns).collect()
    }
}
