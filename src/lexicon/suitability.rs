//! Checks that a lexicon suits a treebank, because an unsuitable lexicon makes the tagger worse.
//!
//! A lexicon may well list few of the treebank's words: it may hold only names, or the terms of one
//! field. So each test here needs positive evidence that something is wrong.

use hashbrown::{HashMap, HashSet};
use unicode_normalization::char::is_combining_mark;

use crate::corpus::{Sentence, normalize};
use crate::hash;

const FUNCTION_WORD_TAGS: [&str; 6] = ["ADP", "AUX", "CCONJ", "DET", "PRON", "SCONJ"];
/// The commonest function words of a language have at most this many letters.
const FUNCTION_WORD_LETTERS: usize = 3;
/// A function word counts at most this many times, since English and Hungarian both have the
/// article *a*.
const MAX_OCCURRENCES: usize = 5;
/// A proportion counts as evidence only if it is based on at least this many words.
const MIN_EVIDENCE: usize = 30;
/// The letters and the lemmas of a lexicon are checked on this many of its entries.
const SAMPLE_ENTRIES: usize = 200_000;

/// What a treebank and a lexicon say of one form in lower case.
#[derive(Default)]
struct FormStats<'a> {
    /// How often the treebank gives it each UPOS.
    counts: HashMap<&'a str, usize>,
    /// Its lemmas in the treebank, in lower case.
    lemmas: HashSet<String>,
    /// Whether the lexicon has the form, other than as a name.
    is_listed: bool,
    /// Whether the lexicon gives it one of the treebank's UPOS.
    agrees: bool,
}

/// Compares the entries of one lexicon with one treebank.
#[derive(Default)]
pub(super) struct SuitabilityCheck<'a> {
    forms: HashMap<String, FormStats<'a>>,
    letters: HashSet<char>,
    /// The lexicon's UPOS, each with its short forms if it is a class of function words.
    classes: HashMap<String, HashSet<String>>,
    /// The entries in the sample that have letters, and those with none of the treebank's letters.
    sampled: usize,
    foreign: usize,
    /// The entries that are a form of the treebank with its lemma, and those with the two swapped.
    in_order: usize,
    swapped: usize,
    /// The hashes of the distinct forms and lemmas in the sample's inflected entries.
    distinct: [HashSet<u64>; 2],
}

impl<'a> SuitabilityCheck<'a> {
    pub(super) fn new(treebank: &'a [Sentence]) -> Self {
        let mut check = Self::default();
        for word in treebank.iter().flat_map(|sentence| &sentence.words) {
            let lower = normalize(&word.form).to_lowercase();
            if lower.contains(char::is_alphabetic) {
                check.letters.extend(lower.chars().filter(|c| c.is_alphabetic()));
                let form = check.forms.entry(lower).or_default();
                form.lemmas.insert(normalize(&word.lemma).to_lowercase());
                if word.upos != "_" {
                    *form.counts.entry(word.upos()).or_default() += 1;
                }
            }
        }
        check
    }

    pub(super) fn add(&mut self, form: &str, lemma: &str, upos: &str) {
        let [form, lemma] = [form, lemma].map(|word| normalize(word).to_lowercase());
        let short_forms = self.classes.entry_ref(upos).or_default();
        if form.chars().count() <= FUNCTION_WORD_LETTERS && FUNCTION_WORD_TAGS.contains(&upos) {
            short_forms.insert(form.clone());
        }
        let is_inflected = form != lemma && !matches!(&*lemma, "" | "_");
        if let Some(known) = self.forms.get_mut(&form) {
            // Many names are ordinary words too, so they say nothing about the language.
            known.is_listed |= upos != "PROPN";
            known.agrees |= known.counts.contains_key(upos);
            self.in_order += usize::from(is_inflected && known.lemmas.contains(&lemma));
        }
        if let Some(known) = self.forms.get(&lemma) {
            self.swapped += usize::from(is_inflected && known.lemmas.contains(&form));
        }
        if self.sampled < SAMPLE_ENTRIES && form.contains(char::is_alphabetic) {
            self.sampled += 1;
            self.foreign += usize::from(!form.chars().any(|c| self.letters.contains(&c)));
            if is_inflected {
                // Lemmas that differ only in their vowel marks can share one unvocalised form.
                let bare = |word: &str| hash::text(&word.replace(is_combining_mark, ""));
                self.distinct[0].insert(bare(&form));
                self.distinct[1].insert(bare(&lemma));
            }
        }
    }

    /// Whether the lexicon has lemmas in the column of the forms, and forms in that of the lemmas.
    pub(super) fn is_swapped(&self) -> bool {
        if self.in_order + self.swapped >= 3 {
            return self.swapped > 2 * self.in_order;
        }
        // A lemma has several inflected forms, but few forms have several lemmas.
        let [forms, lemmas] = self.distinct.each_ref().map(HashSet::len);
        lemmas >= MIN_EVIDENCE && 2 * lemmas > 3 * forms
    }

    /// What shows that the lexicon is of another language than the treebank, if anything does.
    pub(super) fn evidence_of_other_language(&self) -> Option<String> {
        let is_foreign = self.sampled >= MIN_EVIDENCE && 10 * self.foreign > 9 * self.sampled;
        if is_foreign && !self.letters.is_empty() {
            return Some("its words are in another script".to_owned());
        }
        let is_comparable = |form: &&FormStats| {
            form.is_listed && form.counts.keys().any(|&upos| self.classes.contains_key(upos))
        };
        let shared = self.forms.values().filter(is_comparable).count();
        let agreeing = self.forms.values().filter(|form| form.agrees).count();
        if shared >= MIN_EVIDENCE && 2 * agreeing < shared {
            return Some(format!(
                "it shares {shared} words with the treebank, and gives only {agreeing} of them the treebank's UPOS"
            ));
        }
        // A lexicon that lists a class of function words lists the commonest of them.
        let (mut listed, mut total) = (0, 0);
        for form in self.forms.values() {
            for (&upos, &count) in &form.counts {
                let count = count.min(MAX_OCCURRENCES);
                if self.classes.get(upos).is_some_and(|short_forms| short_forms.len() >= 5) {
                    listed += count * usize::from(form.agrees);
                    total += count;
                }
            }
        }
        let short_forms: usize = self.classes.values().map(HashSet::len).sum();
        // A list that has little but function words, such as chat spellings, only supplements them.
        let is_general = short_forms >= MIN_EVIDENCE && self.sampled >= 3 * short_forms;
        (is_general && total >= MIN_EVIDENCE && 10 * listed < total).then(|| {
            let share = 100 * listed / total;
            format!("it has function words, but only {share}% of those in the treebank")
        })
    }
}
