//! All that is known of a form out of context: its attributes and its candidate tags.

use super::dictionary::{Dictionary, Entry, Style};
use super::rules::{RuleId, Spelling};
use super::tagger::Scheme;
use super::tags::TagId;
use super::vocabulary::{FACTS, Fact, Support};
use crate::lexicon::{Lexicon, Reading};
use crate::template::Columns;
use crate::{Sentence, Word, hash};

/// A form seen this often gets no guessed tags.
const FREQUENT: u32 = 20;
/// A tag that a form has less than once in so many times is no candidate. Most of the commonest
/// words are then left with one, and need no scoring.
const NOISE: u32 = 300;
/// The most candidates of a word: the bits of a mask.
pub(super) const MAX_CANDIDATES: usize = 64;
/// Of the guessed tags, this many are candidates, and the best one of each further UPOS.
const GUESSES: usize = 20;
/// Guesses less likely than this are ignored.
const UNLIKELY: f32 = 0.0003;
/// Known words inside a form are sought among this many characters at each end.
const MAX_INNER: usize = 24;
/// The fewest bytes of such a word: three Latin letters, or one Korean or Chinese character.
const MIN_INNER: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub(super) tag: TagId,
    pub(super) upos: u16,
    /// Indexed by [`Support`].
    pub(super) support: [u8; 5],
    novel: [u8; 16],
}

impl Candidate {
    pub(super) fn bare(tag: TagId) -> Self {
        Self { tag, ..Self::default() }
    }

    /// The features that the other forms of its lemma never had, as bits.
    pub(super) fn novel(&self) -> u128 {
        u128::from_le_bytes(self.novel)
    }
}

#[derive(Debug)]
pub(super) struct Profile {
    /// Each [`Fact`], and then the attributes that the templates read.
    pub(super) values: Vec<u32>,
    /// The members of the facts that are sets.
    pub(super) members: Vec<(u8, u32)>,
    /// At least one; the likeliest first.
    pub(super) candidates: Vec<Candidate>,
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

    pub(super) fn has_one_upos(&self) -> bool {
        self.candidates.iter().all(|candidate| candidate.upos == self.candidates[0].upos)
    }
}

/// What speaks for one tag of a form.
#[derive(Clone, Copy, Default)]
struct Evidence {
    tag: TagId,
    count: u32,
    /// The count among the forms that are capitalised alike.
    alike: u32,
    probability: f32,
    listed: bool,
    /// If a guessed rule leads to a known lemma: the features that are new to that lemma.
    novel: Option<u128>,
}

/// Buffers for making profiles.
#[derive(Default)]
pub(super) struct Scratch {
    sentence: Sentence,
    columns: Columns,
    evidence: Vec<Evidence>,
    /// For each tag, 0 or its place in `evidence` plus 1.
    places: Vec<u16>,
    /// Sort keys that end in the complement of a place in `evidence`, the likeliest tag first.
    order: Vec<u128>,
    by_upos: Vec<f32>,
    text: String,
}

impl Scratch {
    fn evidence(&mut self, tag: TagId) -> &mut Evidence {
        let place = &mut self.places[usize::from(tag)];
        if *place == 0 {
            self.evidence.push(Evidence { tag, ..Evidence::default() });
            *place = self.evidence.len() as u16;
        }
        &mut self.evidence[usize::from(*place) - 1]
    }
}

/// The sources of profiles and lemmas. In training, they leave out the sentence at hand.
#[derive(Clone, Copy)]
pub(super) struct Knowledge<'a> {
    pub(super) scheme: &'a Scheme,
    pub(super) dictionary: &'a Dictionary,
    pub(super) lexicon: Option<&'a Lexicon>,
}

/// How many times `probability` must be doubled to pass a half, up to 15.
pub(super) fn odds(probability: f32) -> u8 {
    126u32.saturating_sub(probability.to_bits() >> 23).min(15) as u8
}

impl<'a> Knowledge<'a> {
    pub(super) fn readings(&self, form: &Spelling) -> Vec<Reading<'a>> {
        self.lexicon.map_or_else(Vec::new, |lexicon| lexicon.readings(&form.cased, &form.lower))
    }

    pub(super) fn profile(&self, word: &Word, treebank: u32, scratch: &mut Scratch) -> Profile {
        let (anatomy, form) = (&self.scheme.anatomy, Spelling::new(&word.form));
        let (entries, readings) = (self.dictionary.entries(&form.lower), self.readings(&form));
        let frequency = entries.iter().fold(0u32, |sum, entry| sum.saturating_add(entry.count));
        self.gather(&form, entries, &readings, frequency, scratch);
        let candidates = self.candidates(&readings, frequency, scratch);
        let values = self.attributes(word, treebank, scratch);
        let mut profile = Profile { values, members: Vec::with_capacity(16), candidates };

        let upos = |tag: TagId| u32::from(anatomy.of(tag).upos);
        profile.set(Fact::Seen, entries.iter().map(|entry| upos(entry.analysis.tag)));
        profile.set(Fact::SeenTags, entries.iter().map(|entry| entry.analysis.tag.into()));
        let related = scratch.evidence.iter().filter(|evidence| evidence.novel.is_some());
        profile.set(Fact::Related, related.map(|evidence| upos(evidence.tag)));
        // Borrowed tags are less reliable, so they get values, and thus weights, of their own.
        let tags =
            readings.iter().map(|r| [r.upos, r.feats].map(|tag| tag ^ u32::from(r.borrowed)));
        profile.set(Fact::LexiconUpos, tags.clone().map(|[upos, _]| upos));
        profile.set(Fact::LexiconFeats, tags.clone().map(|[_, feats]| feats));
        profile
            .set(Fact::LexiconTag, tags.clone().map(|[upos, feats]| upos ^ feats.rotate_left(1)));

        if frequency < FREQUENT {
            self.look_inside(&form.lower, &mut profile);
        }
        let guess = self.guessed_upos(scratch);
        let likely = u32::from(profile.candidates[0].upos);
        let values = &mut profile.values;
        values[Fact::LexiconBest as usize] = tags.clone().next().map_or(0, |[upos, _]| upos);
        values[Fact::Frequency as usize] = frequency.min(1 << 30);
        values[Fact::Guess as usize] = guess;
        values[Fact::Class as usize] = match frequency {
            0 => guess,
            _ => values[Fact::Seen as usize].wrapping_add(likely),
        };
        profile
    }

    /// Finds the longest known words that begin and end a form, and lists its pieces.
    fn look_inside(&self, lower: &str, profile: &mut Profile) {
        let upos = |part: &str| {
            let entry =
                self.dictionary.entries(part).first().filter(|_| part.len() >= MIN_INNER)?;
            Some(self.scheme.anatomy.of(entry.analysis.tag).symbols.0)
        };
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
        scratch.sentence.words.push(Word { cluster: word.cluster, ..Word::new(&word.form) });
        scratch.columns.fill(attributes, &scratch.sentence);
        let columns = (0..attributes.len()).map(|column| scratch.columns.get(1, column));
        [0; FACTS].into_iter().chain(columns).collect()
    }

    /// Fills `scratch.evidence` and `scratch.order`.
    fn gather(
        &self,
        form: &Spelling,
        entries: &[Entry],
        readings: &[Reading],
        frequency: u32,
        scratch: &mut Scratch,
    ) {
        let anatomy = &self.scheme.anatomy;
        scratch.evidence.clear();
        scratch.places.resize(self.scheme.inventory.tags.len(), 0);
        for entry in entries {
            let evidence = scratch.evidence(entry.analysis.tag);
            evidence.count = evidence.count.saturating_add(entry.count);
            if (entry.style == Style::Capital) == form.has_capital() {
                evidence.alike = evidence.alike.saturating_add(entry.count);
            }
        }
        if frequency < FREQUENT {
            self.guess(form, scratch);
            for reading in readings {
                let symbols = (reading.upos, reading.feats);
                for (tag, _) in anatomy.iter().filter(|(_, parts)| parts.symbols == symbols).take(4)
                {
                    scratch.evidence(tag).listed = true;
                }
                let is_alike = |tag: TagId| anatomy.of(tag).symbols.0 == reading.upos;
                if !scratch.evidence.iter().any(|evidence| is_alike(evidence.tag))
                    && let Some(&tag) = anatomy.commonest.iter().find(|&&tag| is_alike(tag))
                {
                    scratch.evidence(tag).listed = true;
                }
            }
        }
        if scratch.evidence.is_empty() {
            for &tag in anatomy.commonest.iter().take(MAX_CANDIDATES) {
                scratch.evidence(tag);
            }
        }
        scratch.evidence.iter().for_each(|evidence| scratch.places[usize::from(evidence.tag)] = 0);
        let keys = scratch.evidence.iter().zip(0u16..).map(|(e, place)| {
            let weight = e.probability * if e.novel.is_some() { 8.0 } else { 1.0 };
            let counts = u64::from(e.alike) << 32 | u64::from(e.count);
            let rest = u64::from(e.listed) << 48 | u64::from(weight.to_bits()) << 16;
            !(u128::from(counts) << 64 | u128::from(rest | u64::from(place)))
        });
        scratch.order.clear();
        scratch.order.extend(keys);
        scratch.order.sort_unstable();
    }

    fn guess(&self, form: &Spelling, scratch: &mut Scratch) {
        let (anatomy, rules) = (&self.scheme.anatomy, &self.scheme.inventory.rules);
        let mut paradigms = [(RuleId::MAX, &[][..]); 64];
        self.dictionary.guesser.guess(form, UNLIKELY / 3.0, |guess| {
            let tag = guess.analysis.tag;
            scratch.evidence(tag).probability += guess.share;
            let Some(rule) = guess.analysis.rule else { return };
            let (cached, paradigm) = &mut paradigms[rule as usize % 64];
            if std::mem::replace(cached, rule) != rule {
                *paradigm = rules.get(rule).pieces(&form.lower).map_or(&[], |pieces| {
                    scratch.text.clear();
                    scratch.text.extend(pieces.into_iter().filter(|piece| !piece.is_empty()));
                    self.dictionary.paradigm(&scratch.text)
                });
            }
            let parts = anatomy.of(tag);
            let kin =
                paradigm.iter().map(|&other| anatomy.of(other)).filter(|p| p.upos == parts.upos);
            if let Some(known) = kin.map(|parts| parts.features).reduce(|all, more| all | more) {
                scratch.evidence(tag).novel.get_or_insert(parts.features & !known);
            }
        });
    }

    fn candidates(
        &self,
        readings: &[Reading],
        frequency: u32,
        scratch: &Scratch,
    ) -> Vec<Candidate> {
        let mut candidates: Vec<Candidate> =
            Vec::with_capacity(scratch.evidence.len().min(GUESSES + 4));
        for (index, &key) in scratch.order.iter().enumerate() {
            let evidence = &scratch.evidence[usize::from(!key as u16)];
            let parts = self.scheme.anatomy.of(evidence.tag);
            let rank = candidates.iter().filter(|other| other.upos == parts.upos).count();
            let is_listed = |reading: &Reading| reading.upos == parts.symbols.0;
            let is_guessed = evidence.probability >= UNLIKELY || evidence.novel.is_some();
            let is_kept = evidence.count > frequency / NOISE
                || evidence.listed
                || (is_guessed && (index < GUESSES || rank < 2))
                || (rank == 0 && (index == 0 || readings.iter().any(is_listed)));
            if !is_kept || candidates.len() == MAX_CANDIDATES {
                continue;
            }
            let mut support = [0; 5];
            if evidence.count > 0 {
                support[Support::Seen as usize] =
                    1 + odds(evidence.count as f32 / frequency as f32);
            }
            support[Support::Odds as usize] = odds(evidence.probability);
            support[Support::Rank as usize] = rank as u8;
            support[Support::Related as usize] = evidence.novel.is_some().into();
            let matches = readings.iter().map(|reading| match is_listed(reading) {
                true => 2 + u8::from(reading.feats == parts.symbols.1),
                false => 1,
            });
            let borrowed = readings.first().is_some_and(|reading| reading.borrowed);
            support[Support::Listed as usize] = matches.max().unwrap_or(0) + 3 * u8::from(borrowed);
            let novel = evidence.novel.unwrap_or(0).to_le_bytes();
            candidates.push(Candidate { tag: evidence.tag, upos: parts.upos, support, novel });
        }
        candidates
    }

    /// The guesser's best UPOS, and its second best if that comes close, as one value.
    fn guessed_upos(&self, scratch: &mut Scratch) -> u32 {
        let Scratch { by_upos, evidence, .. } = scratch;
        by_upos.clear();
        by_upos.resize(self.scheme.anatomy.commonest.len(), 0.0);
        for evidence in evidence {
            by_upos[usize::from(self.scheme.anatomy.of(evidence.tag).upos)] += evidence.probability;
        }
        let mut top = [(0.0, 0); 2];
        for pair in by_upos.iter().copied().zip(1..) {
            if pair.0 > top[0].0 {
                top = [pair, top[0]];
            } else if pair.0 > top[1].0 {
                top[1] = pair;
            }
        }
        top[0].1 | if 5.0 * top[1].0 > top[0].0 { top[1].1 << 16 } else { 0 }
    }
}
