//! Chooses the variants to fold: all but those that the treebank tells apart.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::table::Folding;
use super::variants::{Group, groups};
use crate::corpus::normalize::normalize;
use crate::corpus::sentence::{Sentence, count_words};

/// One word that contrasts with another spelling is put down to a slip for each this many words of the
/// treebank, up to [`MAX_SLIPS`].
const WORDS_PER_SLIP: usize = 10_000;
const MAX_SLIPS: usize = 5;
/// Variants are told apart if at least one in this many of the words in the rarer spelling contrast.
const CONTRAST_RARITY: usize = 4;
/// Two punctuation marks that are both this frequent have uses of their own, as hyphens and dashes do.
const REGULAR_USES: usize = 20;

/// A distinct word of the treebank. Its form and lemma are normalized and in lower case.
#[derive(PartialEq, Eq, Hash)]
struct WordType<'a> {
    form: String,
    lemma: String,
    upos: &'a str,
    feats: &'a str,
}

/// Word types, each with its count.
type Counts<'a> = Vec<(WordType<'a>, usize)>;

impl Folding {
    /// Folds every variant that `treebank` does not tell apart from the usual spelling.
    pub(crate) fn learn(treebank: &[Sentence]) -> Self {
        let words = word_types(treebank);
        let letters: HashSet<char> = words.iter().flat_map(|(word, _)| word.form.chars()).collect();
        let count = |text: &str| -> usize {
            words.iter().filter(|(word, _)| word.form.contains(text)).map(|(_, count)| count).sum()
        };
        let slips = (count_words(treebank) / WORDS_PER_SLIP).min(MAX_SLIPS);
        let is_folded = |group: &Group| {
            !group.iter().any(|(variant, _)| letters.contains(variant))
                || !tells_apart(&words, &Self::new(group.iter().cloned().collect()), slips)
        };
        let mut table: BTreeMap<_, _> =
            groups(count).into_iter().filter(is_folded).flatten().collect();
        // A presentation form can stand for a letter that is a variant in its turn.
        let direct = Self::new(table.clone());
        table.values_mut().for_each(|text| *text = direct.replace(&normalize(text)).into());
        Self::new(table)
    }
}

fn word_types(treebank: &[Sentence]) -> Counts<'_> {
    let mut counts = HashMap::<_, usize>::new();
    for word in treebank.iter().flat_map(Sentence::words) {
        *counts.entry([word.form(), word.lemma(), word.upos(), word.feats()]).or_default() += 1;
    }
    let typed = counts.into_iter().map(|([form, lemma, upos, feats], count)| {
        let [form, lemma] = [form, lemma].map(|text| normalize(text).to_lowercase());
        (WordType { form, lemma, upos, feats }, count)
    });
    typed.collect()
}

/// Whether the spellings that `folding` would merge have different analyses, more often than by `slips`.
fn tells_apart(words: &Counts, folding: &Folding, slips: usize) -> bool {
    let mut merged = HashMap::<_, Vec<_>>::new();
    for (word, count) in words {
        merged.entry(folding.apply(&word.form)).or_default().push((word, *count));
    }
    let (mut rarer, mut contrasts) = (0, 0);
    for (folded, words) in merged.iter().filter(|(_, words)| words.len() > 1) {
        let spellings = totals(words.iter().map(|&(word, count)| (&word.form, count)));
        let others = spellings.values().sum::<usize>() - largest(&spellings);
        if others >= REGULAR_USES && !folded.contains(char::is_alphanumeric) {
            return true;
        }
        // Where a word is always marked, its marks may be all that its lemmas or its features differ in.
        let is_always_marked = spellings.keys().all(|form| *form != folded);
        let right = |spelling: Option<&String>| {
            let spelt = words.iter().filter(|(word, _)| spelling.is_none_or(|s| *s == word.form));
            largest(&totals(spelt.map(|&(word, count)| match is_always_marked {
                true => ((word.upos, word.feats, word.lemma.as_str().into()), count),
                false => ((word.upos, "", folding.apply(&word.lemma)), count),
            })))
        };
        // A spelling that has only analyses of the commonest one is that word, whichever it has most often.
        let usual =
            spellings.iter().max_by_key(|&(form, count)| (count, form)).map(|(form, _)| *form);
        let is_shared = |word: &WordType| {
            words.iter().any(|(other, _)| {
                Some(&other.form) == usual
                    && other.upos == word.upos
                    && folding.apply(&other.lemma) == folding.apply(&word.lemma)
            })
        };
        rarer += others;
        if !is_always_marked && words.iter().all(|(word, _)| is_shared(word)) {
            continue;
        }
        // These words get their commonest analysis right only as long as the spellings are kept apart.
        contrasts += spellings.keys().map(|form| right(Some(form))).sum::<usize>() - right(None);
    }
    contrasts > slips && CONTRAST_RARITY * contrasts >= rarer
}

fn totals<K: Eq + std::hash::Hash>(counts: impl Iterator<Item = (K, usize)>) -> HashMap<K, usize> {
    let mut totals = HashMap::new();
    counts.for_each(|(key, count)| *totals.entry(key).or_default() += count);
    totals
}

fn largest<K>(totals: &HashMap<K, usize>) -> usize {
    totals.values().copied().max().unwrap_or(0)
}
