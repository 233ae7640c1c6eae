//! Lists the lemmas that a form may have with a given tag, each with the evidence for it.

use crate::corpus::lower_case;
use crate::lexicon::Reading;
use crate::tagger::dictionary::{Lookup, Style, surprisal_bucket};
use crate::tagger::features::LEMMA_ATTRIBUTES;
use crate::tagger::inventory::{Casing, EditRule, RuleId, Spelling, TagId};

/// The most lemmas that the guesser proposes, apart from known ones.
const GUESSES: usize = 6;
/// A name in capitals that has at most this many letters is taken for an acronym.
const MAX_ACRONYM: usize = 4;
// Indices in [`LEMMA_ATTRIBUTES`].
const KNOWN: usize = 2;
const SEEN: usize = 4;
const LISTED: usize = 5;
const ODDS: usize = 6;
const CHANGED: usize = 9;
const IN_TEXT: usize = 10;
const HEADWORD: usize = 11;
const RIVAL: usize = 12;
const SUPPORT: usize = 13;

pub(crate) struct LemmaCandidate {
    pub(crate) text: String,
    /// The values of [`LEMMA_ATTRIBUTES`].
    pub(crate) values: [u32; LEMMA_ATTRIBUTES.len()],
}

struct GuessedRule {
    rule: RuleId,
    probability: f32,
    /// 1 plus the characters of the longest suffix that had this rule with this very tag, or else 0.
    depth: usize,
}

impl LemmaCandidate {
    /// 3 if it is a lemma with the right UPOS, 2 if with another, 1 if it is a word of plain text, or else 0.
    fn attestation(&self) -> u32 {
        match self.values[KNOWN].max(self.values[HEADWORD]) {
            0 => self.values[IN_TEXT].min(1),
            as_lemma => 1 + as_lemma,
        }
    }
}

/// Whether `form` is a domain, a path or the like, which may end as a plural does but is not inflected.
pub(crate) fn is_address(form: &str) -> bool {
    form.rsplit_once(['.', '/', '\\']).is_some_and(|(start, end)| {
        start.contains(char::is_alphabetic)
            && end.len() > 1
            && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// Gives each candidate the best attestation among the others that change the form's letters.
fn note_rivals(lemmas: &mut [LemmaCandidate]) {
    for index in 0..lemmas.len() {
        let others = lemmas.iter().enumerate().filter(|(other, _)| *other != index);
        let changed = others.map(|(_, other)| other).filter(|other| other.values[CHANGED] == 1);
        lemmas[index].values[RIVAL] = changed.map(LemmaCandidate::attestation).max().unwrap_or(0);
    }
}

impl Lookup<'_> {
    /// The lemmas that `form` may have with `tag`: at least one. With `attests`, plain text and the lexicon
    /// are asked whether each is a real word.
    pub(crate) fn lemma_candidates(
        &self,
        form: &Spelling,
        tag: TagId,
        attests: bool,
    ) -> Vec<LemmaCandidate> {
        let (inventory, rules) = (self.inventory, &self.inventory.rules);
        let (parts, entries) = (inventory.parts(tag), self.dictionary.entries(&form.lower));
        let only = |text| vec![LemmaCandidate { text, values: Default::default() }];
        let style = Style::of(form);
        let mut same =
            entries.iter().filter(|entry| entry.analysis.tag == tag && entry.style == style);
        if let Some(text) = same.find_map(|entry| rules.get(entry.analysis.rule?).apply(form)) {
            return only(text);
        } else if attests && entries.is_empty() && is_address(&form.lower) {
            return only(form.unchanged());
        }

        let has_upos = |other: TagId| inventory.upos(other) == parts.upos;
        let mut lemmas: Vec<LemmaCandidate> = Vec::new();
        // Adds the lemma that `rule` gives, if it is new, and records `evidence` from `column` on.
        // The likeliest guess sets the odds, and the highest value wins in the other columns.
        let mut propose = |rule: &EditRule,
                           id: Option<RuleId>,
                           column: usize,
                           evidence: &[u32],
                           only_known: bool| {
            let Some(text) = rule.apply(form) else { return };
            let index = lemmas.iter().position(|lemma| lemma.text == text);
            let index = index.or_else(|| {
                let lower = lower_case(&text);
                let paradigm = self.dictionary.paradigm(&lower).iter();
                let known = paradigm.map(|&tag| 1 + u32::from(has_upos(tag))).max();
                let is_form = lower != form.lower && self.upos(&lower).is_some();
                let (casing, edit) = rule.hashes();
                let mut values = [0; LEMMA_ATTRIBUTES.len()];
                values[..SEEN].copy_from_slice(&[edit, casing, known.unwrap_or(0), is_form.into()]);
                if attests {
                    let usage = self.words.and_then(|words| words.get(&lower));
                    values[CHANGED] = (lower != form.lower).into();
                    values[SUPPORT] =
                        id.and_then(|id| self.dictionary.support.get(&id)).copied().unwrap_or(0);
                    values[IN_TEXT] = usage.map_or(0, |usage| usage.frequency);
                    values[HEADWORD] =
                        self.lexicon.map_or(0, |lexicon| lexicon.headword(&text, parts.hashes.0));
                }
                (known.is_some() || values[HEADWORD] > 0 || !only_known).then(|| {
                    lemmas.push(LemmaCandidate { text, values });
                    lemmas.len() - 1
                })
            });
            let Some(index) = index else { return };
            let old = &mut lemmas[index].values[column..column + evidence.len()];
            if old[0] == 0 || (column != ODDS && old[0] < evidence[0]) {
                old.copy_from_slice(evidence);
            }
        };
        for (rank, guessed) in self.guessed_rules(form, tag).into_iter().enumerate() {
            let evidence = [
                1 + u32::from(surprisal_bucket(guessed.probability)),
                1 + rank as u32,
                guessed.depth as u32,
            ];
            propose(rules.get(guessed.rule), Some(guessed.rule), ODDS, &evidence, rank >= GUESSES);
        }
        for casing in [Casing::Lower, Casing::Kept] {
            propose(&EditRule::copy(casing), None, SEEN, &[0], false);
        }
        for entry in entries {
            let Some(rule) = entry.analysis.rule else { continue };
            let same_upos = has_upos(entry.analysis.tag);
            let closeness = 1 + u32::from(same_upos) + u32::from(entry.analysis.tag == tag);
            propose(rules.get(rule), Some(rule), SEEN, &[closeness], false);
        }
        let readings = self.readings(form);
        for reading in readings.iter().filter(|reading| !reading.lemma.is_empty()) {
            let closeness = 1
                + u32::from(reading.upos == parts.hashes.0)
                + u32::from((reading.upos, reading.feats) == parts.hashes);
            propose(&EditRule::between(form, &reading.lemma), None, LISTED, &[closeness], false);
        }
        if attests {
            let is_seen = entries.iter().any(|entry| has_upos(entry.analysis.tag));
            self.rule_out(form, tag, is_seen, readings, &mut lemmas);
        }
        note_rivals(&mut lemmas);
        if lemmas.is_empty() { only(form.unchanged()) } else { lemmas }
    }

    /// Drops the guesses that better evidence rules out. `is_seen` says that the treebank has the form
    /// with the UPOS of `tag`, and `listed` has its readings in the lexicon.
    fn rule_out(
        &self,
        form: &Spelling,
        tag: TagId,
        is_seen: bool,
        mut listed: Vec<Reading>,
        lemmas: &mut Vec<LemmaCandidate>,
    ) {
        let mut keep = |is_kept: &dyn Fn(&str) -> bool| {
            if lemmas.iter().any(|lemma| is_kept(&lemma.text)) {
                lemmas.retain(|lemma| is_kept(&lemma.text));
            }
        };
        let (upos, hashes) =
            (&*self.inventory.tags.get(tag).upos, self.inventory.parts(tag).hashes);
        let capitals = form.cased.trim_end_matches(|c: char| !c.is_uppercase());
        let letters = capitals.chars().count();
        let is_short = letters <= MAX_ACRONYM && upos == "PROPN";
        if letters > 1
            && capitals.chars().all(char::is_uppercase)
            && (capitals != form.cased || is_short)
        {
            // An acronym keeps its capitals, and loses only an ending in small letters.
            keep(&|lemma| is_seen || lemma.starts_with(capitals));
        } else if !is_seen && matches!(upos, "NOUN" | "VERB" | "ADJ") {
            listed.retain(|reading| !reading.borrowed && reading.upos == hashes.0);
            if listed.iter().any(|reading| reading.feats == hashes.1) {
                listed.retain(|reading| reading.feats == hashes.1);
            }
            keep(&|lemma| listed.iter().any(|reading| reading.lemma == lemma));
        }
    }

    /// The rules of words that end like `form` and have the UPOS of `tag`, likeliest first.
    fn guessed_rules(&self, form: &Spelling, tag: TagId) -> Vec<GuessedRule> {
        let (inventory, rules) = (self.inventory, &self.inventory.rules);
        let (mut guessed, upos) = (Vec::<GuessedRule>::new(), inventory.upos(tag));
        self.dictionary.guesser.guess(form, 0.0, |guess| {
            let Some(rule) = guess.analysis.rule else { return };
            let fits = || rules.get(rule).edit(&form.lower).is_some();
            if inventory.upos(guess.analysis.tag) != upos || !fits() {
                return;
            }
            let index = guessed.iter().position(|other| other.rule == rule).unwrap_or_else(|| {
                guessed.push(GuessedRule { rule, probability: 0.0, depth: 0 });
                guessed.len() - 1
            });
            let same = guess.analysis.tag == tag;
            // A rule that was seen only with another tag of this UPOS counts for a fiftieth.
            guessed[index].probability += guess.share * if same { 1.0 } else { 0.02 };
            guessed[index].depth = guessed[index].depth.max(usize::from(same) * (guess.depth + 1));
        });
        let total: f32 = guessed.iter().map(|rule| rule.probability).sum();
        guessed.iter_mut().for_each(|rule| rule.probability /= total.max(f32::MIN_POSITIVE));
        guessed.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        guessed
    }
}
