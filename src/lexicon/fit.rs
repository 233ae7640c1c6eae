//! Tells whether a lexicon suits a treebank, since one that does not makes the tagger worse.
//!
//! A lexicon may well list few of the treebank's words: it may hold only names, or the terms of one
//! field. So each test here needs positive evidence that something is wrong.

use hashbrown::{HashMap, HashSet};
use unicode_normalization::char::is_combining_mark;

use crate::corpus::{Sentence, fold};
use crate::hash;

const FUNCTION_WORD_TAGS: [&str; 6] = ["ADP", "AUX", "CCONJ", "DET", "PRON", "SCONJ"];
/// The commonest function words of a language have at most this many letters.
const FUNCTION_WORD_LETTERS: usize = 3;
/// A function word counts at most this many times, since English and Hungarian both have the article *a*.
const MAX_WEIGHT: usize = 5;
/// A share is judged only if it is taken of at least this many words.
const MIN_EVIDENCE: usize = 30;
/// The letters and the lemmas of a lexicon are judged from this many of its entries.
const SAMPLE_ENTRIES: usize = 200_000;

/// What a treebank and a lexicon say of one form in lower case.
#[derive(Default)]
struct Form<'a> {
    /// How often the treebank gives it each UPOS.
    counts: HashMap<&'a str, usize>,
    /// Its lemmas in the treebank, in lower case.
    lemmas: HashSet<String>,
    is_listed: bool,
    /// Whether the lexicon gives it one of the treebank's UPOS.
    agrees: bool,
}

/// Compares the entries of one lexicon with one treebank.
#[derive(Default)]
pub(super) struct Fit<'a> {
    forms: HashMap<String, Form<'a>>,
    letters: HashSet<char>,
    /// The lexicon's UPOS, each with its short forms if it is a class of function words.
    classes: HashMap<String, HashSet<String>>,
    /// The entries in the sample that have letters, and those with none of the treebank's letters.
    spelled: usize,
    foreign: usize,
    /// The entries that are a form of the treebank with its lemma, and those with the two swapped.
    straight: usize,
    swapped: usize,
    /// The hashes of the distinct forms and lemmas in the sample's inflected entries.
    distinct: [HashSet<u64>; 2],
}

impl<'a> Fit<'a> {
    pub(super) fn new(treebank: &'a [Sentence]) -> Self {
        let mut fit = Self::default();
        for word in treebank.iter().flat_map(|sentence| &sentence.words) {
            let lower = fold(&word.form).to_lowercase();
            if lower.contains(char::is_alphabetic) {
                fit.letters.extend(lower.chars().filter(|c| c.is_alphabetic()));
                let form = fit.forms.entry(lower).or_default();
                form.lemmas.insert(fold(&word.lemma).to_lowercase());
                if word.upos != "_" {
                    *form.counts.entry(word.upos()).or_default() += 1;
                }
            }
        }
        fit
    }

    pub(super) fn add(&mut self, form: &str, lemma: &str, upos: &str) {
        let [form, lemma] = [form, lemma].map(|word| fold(word).to_lowercase());
        let short_forms = self.classes.entry_ref(upos).or_default();
        if form.chars().count() <= FUNCTION_WORD_LETTERS && FUNCTION_WORD_TAGS.contains(&upos) {
            short_forms.insert(form.clone());
        }
        let is_inflected = form != lemma && !matches!(&*lemma, "" | "_");
        if let Some(known) = self.forms.get_mut(&form) {
            // Many names are ordinary words too, so they say nothing about the language.
            known.is_listed |= upos != "PROPN";
            known.agrees |= known.counts.contains_key(upos);
            self.straight += usize::from(is_inflected && known.lemmas.contains(&lemma));
        }
        if is_inflected && self.forms.get(&lemma).is_some_and(|known| known.lemmas.contains(&form))
        {
            self.swapped += 1;
        }
        if self.spelled < SAMPLE_ENTRIES && form.contains(char::is_alphabetic) {
            self.spelled += 1;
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
        if self.straight + self.swapped >= 3 {
            return self.swapped > 2 * self.straight;
        }
        // A lemma has several inflected forms, but few forms have several lemmas.
        let [forms, lemmas] = self.distinct.each_ref().map(HashSet::len);
        lemmas >= MIN_EVIDENCE && 2 * lemmas > 3 * forms
    }

    /// What shows that the lexicon is of another language than the treebank, if anything does.
    pub(super) fn evidence_of_other_language(&self) -> Option<String> {
        if !self.letters.is_empty()
            && self.spelled >= MIN_EVIDENCE
            && 10 * self.foreign > 9 * self.spelled
        {
            return Some("its words are in another script".to_owned());
        }
        let is_comparable = |form: &&Form| {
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
                let count = count.min(MAX_WEIGHT);
                if self.classes.get(upos).is_some_and(|short_forms| short_forms.len() >= 5) {
                    listed += count * usize::from(form.agrees);
                    total += count;
                }
            }
        }
        let short_forms: usize = self.classes.values().map(HashSet::len).sum();
        // A list of little else, such as one of chat spellings, is meant to add to the treebank.
        let is_general = short_forms >= MIN_EVIDENCE && self.spelled >= 3 * short_forms;
        (is_general && total >= MIN_EVIDENCE && 10 * listed < total).then(|| {
            let share = 100 * listed / total;
            format!("it has function words, but only {share}% of those in the treebank")
        })
    }
}
