//! The candidate tags of a form: those seen with it in training, guessed from its suffix, or listed in
//! the lexicon. The two passes of `decode` score only these few tags.

use super::dictionary::{DictionaryEntry, Lookup, Style, surprisal_bucket};
use super::inventory::{Inventory, RuleId, Spelling, TagId};
use crate::lexicon::Reading;

/// A form seen this often gets no guessed tags.
pub(super) const FREQUENT: u32 = 20;
/// A tag that makes up at most one in this many occurrences of a form is no candidate by its count. Most
/// of the commonest words are then left with one candidate, and need no scoring.
const MAX_RARITY: u32 = 500;
/// The most candidates of a word, so that a `u64` can mask them.
pub(super) const MAX_CANDIDATES: usize = 64;
/// Guessed tags are candidates if they rank among this many, or among the best two of their UPOS.
const GUESSES: usize = 20;
/// A guessed tag with a lower probability is ignored, unless it leads to a known lemma.
const UNLIKELY: f32 = 0.0003;

/// The attributes of `tag` that describe the evidence for it, as `docs/tagger.md` defines them.
pub(super) const TAG_ATTRIBUTES: [&str; 5] = ["seen", "odds", "rank", "related", "listed"];

#[derive(Clone, Default)]
pub(crate) struct Candidate {
    pub(super) tag: TagId,
    pub(super) upos: u16,
    /// The values of [`TAG_ATTRIBUTES`].
    pub(super) values: [u8; TAG_ATTRIBUTES.len()],
    /// The features that no other form of the word's lemma had, as the bytes of a `u128` bit set.
    pub(super) novel: [u8; 16],
}

/// The evidence that a form has one tag.
#[derive(Clone, Copy, Default)]
struct Evidence {
    tag: TagId,
    count: u32,
    /// The count among the training forms that agree with this form in having a capital.
    same_case: u32,
    probability: f32,
    listed: bool,
    /// If a guessed rule leads to a known lemma: the bit set of the features that are new to that lemma.
    novel: Option<u128>,
}

/// The evidence for all tags of one form, in buffers that serve the next form too.
#[derive(Default)]
pub(super) struct EvidenceTable {
    evidence: Vec<Evidence>,
    /// For each tag, its index in `evidence` plus 1, or 0 if it has none.
    slots: Vec<u16>,
    /// Sort keys, likeliest tag first. The low 16 bits are the bitwise NOT of an index in `evidence`.
    order: Vec<u128>,
    by_upos: Vec<f32>,
    text: String,
}

impl EvidenceTable {
    fn evidence(&mut self, tag: TagId) -> &mut Evidence {
        let slot = &mut self.slots[usize::from(tag)];
        if *slot == 0 {
            self.evidence.push(Evidence { tag, ..Evidence::default() });
            *slot = self.evidence.len() as u16;
        }
        &mut self.evidence[usize::from(*slot) - 1]
    }

    /// The guessed tags under which the form belongs to a known lemma.
    pub(super) fn related(&self) -> impl Iterator<Item = TagId> {
        self.evidence.iter().filter(|e| e.novel.is_some()).map(|e| e.tag)
    }

    /// Collects and sorts the evidence for the tags of `form`, and returns its count in training.
    pub(super) fn gather(
        &mut self,
        lookup: &Lookup,
        form: &Spelling,
        entries: &[DictionaryEntry],
        readings: &[Reading],
    ) -> u32 {
        let inventory = lookup.inventory;
        let frequency = entries.iter().fold(0u32, |sum, entry| sum.saturating_add(entry.count));
        self.evidence.clear();
        self.slots.resize(inventory.tags.len(), 0);
        for entry in entries {
            let evidence = self.evidence(entry.analysis.tag);
            evidence.count = evidence.count.saturating_add(entry.count);
            if (entry.style == Style::Capital) == form.has_capital() {
                evidence.same_case = evidence.same_case.saturating_add(entry.count);
            }
        }
        if frequency < FREQUENT {
            self.add_guesses(lookup, form);
            readings.iter().for_each(|reading| self.add_reading(inventory, reading));
        }
        if self.evidence.is_empty() {
            for &tag in inventory.commonest.iter().take(MAX_CANDIDATES) {
                self.evidence(tag);
            }
        }
        self.evidence.iter().for_each(|evidence| self.slots[usize::from(evidence.tag)] = 0);
        // Tags rank by `same_case`, `count`, `listed`, then probability (times 8 for a known lemma).
        let keys = self.evidence.iter().zip(0u16..).map(|(e, slot)| {
            let weight = e.probability * if e.novel.is_some() { 8.0 } else { 1.0 };
            let counts = u64::from(e.same_case) << 32 | u64::from(e.count);
            let rest = u64::from(e.listed) << 48 | u64::from(weight.to_bits()) << 16;
            !(u128::from(counts) << 64 | u128::from(rest | u64::from(slot)))
        });
        self.order.clear();
        self.order.extend(keys);
        self.order.sort_unstable();
        frequency
    }

    fn add_reading(&mut self, inventory: &Inventory, reading: &Reading) {
        for tag in inventory.matching((reading.upos, reading.feats)).take(4) {
            self.evidence(tag).listed = true;
        }
        // If the lexicon's features are not the treebank's, its UPOS still counts.
        let has_upos = |tag: TagId| inventory.parts(tag).hashes.0 == reading.upos;
        let same_upos = self.evidence.iter().filter(|evidence| has_upos(evidence.tag));
        let likeliest = same_upos.max_by_key(|e| (e.listed, e.count, e.probability.to_bits()));
        let commonest = || inventory.commonest.iter().copied().find(|&tag| has_upos(tag));
        if let Some(tag) = likeliest.map(|evidence| evidence.tag).or_else(commonest) {
            self.evidence(tag).listed = true;
        }
    }

    fn add_guesses(&mut self, &Lookup { inventory, dictionary, .. }: &Lookup, form: &Spelling) {
        // Many guesses share a rule, so a direct-mapped cache holds the tags of each rule's lemma.
        let mut paradigms = [(RuleId::MAX, &[][..]); 64];
        dictionary.guesser.guess(form, UNLIKELY / 3.0, |guess| {
            let tag = guess.analysis.tag;
            self.evidence(tag).probability += guess.share;
            let Some(rule) = guess.analysis.rule else { return };
            let (cached, paradigm) = &mut paradigms[rule as usize % 64];
            if std::mem::replace(cached, rule) != rule {
                *paradigm = inventory.rules.get(rule).edit(&form.lower).map_or(&[], |pieces| {
                    self.text.clear();
                    self.text.extend(pieces.into_iter().filter(|piece| !piece.is_empty()));
                    dictionary.paradigm(&self.text)
                });
            }
            let parts = inventory.parts(tag);
            let siblings = paradigm.iter().map(|&other| inventory.parts(other));
            let features = siblings.filter(|p| p.upos == parts.upos).map(|p| p.features);
            if let Some(known) = features.reduce(|a, b| a | b) {
                self.evidence(tag).novel.get_or_insert(parts.features & !known);
            }
        });
    }

    /// The tags with enough evidence, likeliest first.
    pub(super) fn candidates(
        &self,
        inventory: &Inventory,
        readings: &[Reading],
        frequency: u32,
    ) -> Vec<Candidate> {
        let mut candidates = Vec::<Candidate>::with_capacity(self.evidence.len().min(GUESSES + 4));
        for (index, &key) in self.order.iter().enumerate() {
            let evidence = &self.evidence[usize::from(!key as u16)];
            let parts = inventory.parts(evidence.tag);
            let rank = candidates.iter().filter(|other| other.upos == parts.upos).count();
            let is_listed = |reading: &Reading| reading.upos == parts.hashes.0;
            let is_guessed = evidence.probability >= UNLIKELY || evidence.novel.is_some();
            let is_kept = evidence.count > frequency / MAX_RARITY
                || evidence.listed
                || (is_guessed && (index < GUESSES || rank < 2))
                || (rank == 0 && (index == 0 || readings.iter().any(is_listed)));
            if !is_kept || candidates.len() == MAX_CANDIDATES {
                continue;
            }
            let seen = || 1 + surprisal_bucket(evidence.count as f32 / frequency as f32);
            let matches = readings.iter().map(|reading| match is_listed(reading) {
                true => 2 + u8::from(reading.feats == parts.hashes.1),
                false => 1,
            });
            let borrowed = readings.first().is_some_and(|reading| reading.borrowed);
            let values = [
                if evidence.count > 0 { seen() } else { 0 },
                surprisal_bucket(evidence.probability),
                rank as u8,
                evidence.novel.is_some().into(),
                matches.max().unwrap_or(0) + 3 * u8::from(borrowed),
            ];
            let novel = evidence.novel.unwrap_or(0).to_le_bytes();
            candidates.push(Candidate { tag: evidence.tag, upos: parts.upos, values, novel });
        }
        candidates
    }

    /// The guesser's best UPOS class plus 1, and from bit 16 the runner-up's if over a fifth as likely.
    pub(super) fn guessed_upos(&mut self, inventory: &Inventory) -> u32 {
        let Self { by_upos, evidence, .. } = self;
        by_upos.clear();
        by_upos.resize(inventory.commonest.len(), 0.0);
        for evidence in evidence {
            by_upos[usize::from(inventory.upos(evidence.tag))] += evidence.probability;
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
