//! The tags that a form may have: those seen with it, guessed from its ending, or in the lexicon.

use super::dictionary::{Entry, Style};
use super::profile::Knowledge;
use super::rules::{RuleId, Spelling};
use super::tags::TagId;
use super::vocabulary::Support;
use crate::lexicon::Reading;

/// A form seen this often gets no guessed tags.
pub(super) const FREQUENT: u32 = 20;
/// A tag that a form has less than once in so many times is no candidate. Most of the commonest
/// words are then left with one, and need no scoring.
const NOISE: u32 = 500;
/// The most candidates of a word: the bits of a mask.
pub(super) const MAX_CANDIDATES: usize = 64;
/// Of the guessed tags, this many are candidates, and the best one of each further UPOS.
const GUESSES: usize = 20;
/// Guesses less likely than this are ignored.
const UNLIKELY: f32 = 0.0003;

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

/// The evidence for all tags of one form, in buffers that serve the next form too.
#[derive(Default)]
pub(super) struct Tally {
    evidence: Vec<Evidence>,
    /// For each tag, 0 or its place in `evidence` plus 1.
    places: Vec<u16>,
    /// Sort keys that end in the complement of a place in `evidence`, the likeliest tag first.
    order: Vec<u128>,
    by_upos: Vec<f32>,
    text: String,
}

impl Tally {
    fn evidence(&mut self, tag: TagId) -> &mut Evidence {
        let place = &mut self.places[usize::from(tag)];
        if *place == 0 {
            self.evidence.push(Evidence { tag, ..Evidence::default() });
            *place = self.evidence.len() as u16;
        }
        &mut self.evidence[usize::from(*place) - 1]
    }

    /// The guessed tags under which the form belongs to a known lemma.
    pub(super) fn related(&self) -> impl Iterator<Item = TagId> {
        self.evidence
            .iter()
            .filter(|evidence| evidence.novel.is_some())
            .map(|evidence| evidence.tag)
    }
}

/// How many times `probability` must be doubled to pass a half, up to 15.
pub(super) fn odds(probability: f32) -> u8 {
    126u32.saturating_sub(probability.to_bits() >> 23).min(15) as u8
}

impl Knowledge<'_> {
    /// Fills `tally.evidence` and `tally.order`.
    pub(super) fn gather(
        &self,
        form: &Spelling,
        entries: &[Entry],
        readings: &[Reading],
        frequency: u32,
        tally: &mut Tally,
    ) {
        let anatomy = &self.scheme.anatomy;
        tally.evidence.clear();
        tally.places.resize(self.scheme.inventory.tags.len(), 0);
        for entry in entries {
            let evidence = tally.evidence(entry.analysis.tag);
            evidence.count = evidence.count.saturating_add(entry.count);
            if (entry.style == Style::Capital) == form.has_capital() {
                evidence.alike = evidence.alike.saturating_add(entry.count);
            }
        }
        if frequency < FREQUENT {
            self.guess(form, tally);
            for reading in readings {
                let symbols = (reading.upos, reading.feats);
                for (tag, _) in anatomy.iter().filter(|(_, parts)| parts.symbols == symbols).take(4)
                {
                    tally.evidence(tag).listed = true;
                }
                let is_alike = |tag: TagId| anatomy.of(tag).symbols.0 == reading.upos;
                // If the lexicon's features are not the treebank's, its UPOS still counts.
                let alike = tally.evidence.iter().filter(|evidence| is_alike(evidence.tag));
                let likeliest = alike.max_by_key(|e| (e.listed, e.count, e.probability.to_bits()));
                let commonest = || anatomy.commonest.iter().copied().find(|&tag| is_alike(tag));
                if let Some(tag) = likeliest.map(|evidence| evidence.tag).or_else(commonest) {
                    tally.evidence(tag).listed = true;
                }
            }
        }
        if tally.evidence.is_empty() {
            for &tag in anatomy.commonest.iter().take(MAX_CANDIDATES) {
                tally.evidence(tag);
            }
        }
        tally.evidence.iter().for_each(|evidence| tally.places[usize::from(evidence.tag)] = 0);
        let keys = tally.evidence.iter().zip(0u16..).map(|(e, place)| {
            let weight = e.probability * if e.novel.is_some() { 8.0 } else { 1.0 };
            let counts = u64::from(e.alike) << 32 | u64::from(e.count);
            let rest = u64::from(e.listed) << 48 | u64::from(weight.to_bits()) << 16;
            !(u128::from(counts) << 64 | u128::from(rest | u64::from(place)))
        });
        tally.order.clear();
        tally.order.extend(keys);
        tally.order.sort_unstable();
    }

    fn guess(&self, form: &Spelling, tally: &mut Tally) {
        let (anatomy, rules) = (&self.scheme.anatomy, &self.scheme.inventory.rules);
        let mut paradigms = [(RuleId::MAX, &[][..]); 64];
        self.dictionary.guesser.guess(form, UNLIKELY / 3.0, |guess| {
            let tag = guess.analysis.tag;
            tally.evidence(tag).probability += guess.share;
            let Some(rule) = guess.analysis.rule else { return };
            let (cached, paradigm) = &mut paradigms[rule as usize % 64];
            if std::mem::replace(cached, rule) != rule {
                *paradigm = rules.get(rule).pieces(&form.lower).map_or(&[], |pieces| {
                    tally.text.clear();
                    tally.text.extend(pieces.into_iter().filter(|piece| !piece.is_empty()));
                    self.dictionary.paradigm(&tally.text)
                });
            }
            let parts = anatomy.of(tag);
            let kin =
                paradigm.iter().map(|&other| anatomy.of(other)).filter(|p| p.upos == parts.upos);
            if let Some(known) = kin.map(|parts| parts.features).reduce(|all, more| all | more) {
                tally.evidence(tag).novel.get_or_insert(parts.features & !known);
            }
        });
    }

    pub(super) fn candidates(
        &self,
        readings: &[Reading],
        frequency: u32,
        tally: &Tally,
    ) -> Vec<Candidate> {
        let mut candidates: Vec<Candidate> =
            Vec::with_capacity(tally.evidence.len().min(GUESSES + 4));
        for (index, &key) in tally.order.iter().enumerate() {
            let evidence = &tally.evidence[usize::from(!key as u16)];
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
    pub(super) fn guessed_upos(&self, tally: &mut Tally) -> u32 {
        let Tally { by_upos, evidence, .. } = tally;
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
