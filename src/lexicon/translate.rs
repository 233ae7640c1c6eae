//! Translates a lexicon into a related language through a bilingual word list.
//!
//! The translations of a listed word get its tags. Pairs that look alike, such as *nación* and
//! *nação*, also give rules of spelling, which are applied to every word that is not listed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::repeat;
use std::path::Path;

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::builder::LexiconBuilder;
use super::formats::Lines;
use super::forms::{FormEntry, shared_length};
use super::morphology::Lexicon;
use crate::corpus::normalize;
use crate::error::{Error, Result};
use crate::progress::Observer;

/// Longer words are not aligned, since that takes quadratic time.
const MAX_ALIGNED: usize = 64;
/// Stands for what lies before and after a word.
const EDGE: char = '\t';
/// How far the contexts of a letter reach to the left and right, the most specific first.
const CONTEXTS: [(usize, usize); 5] = [(1, 2), (1, 1), (0, 1), (1, 0), (0, 0)];
/// A rule of spelling is used only if it was seen at least this often.
const MIN_EXAMPLES: u32 = 2;

/// What each letter of `source` becomes in `target`, unless more than half of the letters change
/// in more than their accents.
fn align(source: &[char], target: &[char]) -> Option<Vec<String>> {
    let longest = Some(source.len().max(target.len())).filter(|&length| length <= MAX_ALIGNED)?;
    let mut cost = vec![vec![0; target.len() + 1]; source.len() + 1];
    let base = |letter: char| letter.nfd().next();
    let change = |i: usize, j: usize| usize::from(base(source[i - 1]) != base(target[j - 1]));
    for (i, j) in (0..=source.len()).flat_map(|i| (0..=target.len()).map(move |j| (i, j))) {
        cost[i][j] = match i.min(j) {
            0 => i + j,
            _ => (cost[i - 1][j - 1] + change(i, j)).min(1 + cost[i - 1][j].min(cost[i][j - 1])),
        };
    }
    let (mut i, mut j) = (source.len(), target.len());
    let mut pieces = (2 * cost[i][j] <= longest).then(|| vec![String::new(); i])?;
    while j > 0 {
        // An added letter joins the one before it.
        let is_added = i == 0 || cost[i][j] == cost[i][j - 1] + 1;
        if is_added || cost[i][j] == cost[i - 1][j - 1] + change(i, j) {
            j -= 1;
            pieces[i.saturating_sub(1)].insert(0, target[j]);
        }
        i -= usize::from(!is_added);
    }
    Some(pieces)
}

/// The contexts of each letter of a word, each with its index in [`CONTEXTS`].
fn contexts(word: &[char]) -> impl Iterator<Item = [(usize, Vec<char>); CONTEXTS.len()]> {
    let padded = [&[EDGE], word, &[EDGE; 2]].concat();
    (1..=word.len()).map(move |at| {
        std::array::from_fn(|kind| {
            let (left, right) = CONTEXTS[kind];
            (kind, padded[at - left..=at + right].to_vec())
        })
    })
}

#[derive(Default)]
struct WordList {
    /// The translations of each word in lower case.
    translations: HashMap<String, Vec<String>>,
    /// How often a letter in a context becomes each string.
    spellings: HashMap<(usize, Vec<char>), BTreeMap<String, u32>>,
}

impl WordList {
    fn add(&mut self, source: &str, target: &str) {
        let (source, target) = (normalize(source).to_lowercase(), normalize(target).into_owned());
        let letters = |word: &str| word.to_lowercase().chars().collect::<Vec<_>>();
        let (from, to) = (letters(&source), letters(&target));
        let translations = self.translations.entry(source).or_default();
        if translations.contains(&target) {
            return;
        }
        translations.push(target);
        for (contexts, piece) in contexts(&from).zip(align(&from, &to).unwrap_or_default()) {
            for context in contexts {
                *self.spellings.entry(context).or_default().entry(piece.clone()).or_default() += 1;
            }
        }
    }

    fn respell(&self, lower: &str) -> String {
        let letters: Vec<_> = lower.chars().collect();
        let mut word = String::new();
        for (contexts, &letter) in contexts(&letters).zip(&letters) {
            let commonest = |context| {
                let pieces = self.spellings.get(context)?.iter();
                let best = pieces
                    .min_by_key(|&(piece, count)| (Reverse(count), !piece.chars().eq([letter])));
                best.filter(|&(_, &count)| count >= MIN_EXAMPLES)
            };
            match contexts.iter().find_map(commonest) {
                Some((piece, _)) => word.push_str(piece),
                None => word.push(letter),
            }
        }
        if word.trim().is_empty() { lower.to_owned() } else { word.trim().to_owned() }
    }

    /// The listed translations of a word, or else its respelling. A first capital is kept.
    fn translate(&self, word: &str) -> Vec<String> {
        let lower = normalize(word).to_lowercase();
        let listed = self.translations.get(&lower).cloned();
        let in_case = |target: String| {
            let mut rest = target.chars();
            match rest.next() {
                _ if target == lower => word.to_owned(),
                Some(first) if word.starts_with(char::is_uppercase) => {
                    first.to_uppercase().chain(rest).collect()
                }
                _ => target,
            }
        };
        listed.unwrap_or_else(|| vec![self.respell(&lower)]).into_iter().map(in_case).collect()
    }
}

impl Lexicon {
    /// The lexicon in the language of the second column of `word_list`.
    pub(super) fn translate(&self, word_list: &Path, observer: &dyn Observer) -> Result<Self> {
        let mut list = WordList::default();
        let file = word_list.display().to_string();
        let is_word = |text: &str| !normalize(text).is_empty();
        for line in Lines::open(word_list)? {
            let line = line?;
            let mut cells = line.cells('\t');
            cells.retain(|cell| !cell.is_empty());
            let words: Vec<&str> = match &cells[..] {
                [text] => text.split_whitespace().collect(),
                _ => cells.iter().map(AsRef::as_ref).collect(),
            };
            match words[..] {
                [source, target] if is_word(source) && is_word(target) => list.add(source, target),
                _ => {
                    let fault = "expected a word and its translation, with a tab between them";
                    return Err(Error::input(&file, line.number, fault));
                }
            }
        }
        let is_listed = |form: &str| list.translations.contains_key(&form.to_lowercase());
        let listed = self.forms.iter().filter(|(form, _)| is_listed(form)).count();
        if listed == 0 {
            let message = format!("{file}: no word of the first column is in the lexicon");
            return Err(Error::Invalid(message));
        }
        observer.note(format!("{listed} forms are in the word list; the others are respelled"));

        let mut builder = LexiconBuilder::default();
        // Listed translations are added first, so that they rank above respelled words.
        for from_list in [true, false] {
            let forms = self.forms.iter().filter(|(form, _)| is_listed(form) == from_list);
            let rows = forms.flat_map(|(form, entries)| repeat(form).zip(entries));
            for (form, FormEntry { lemma, category, count }) in rows {
                let [upos, feats] = &self.categories[category as usize];
                let (category, lemmas) = (builder.category(upos, feats), list.translate(&lemma));
                for target in list.translate(&form) {
                    // Of several translations of the lemma, the likeliest is most like the form.
                    let lower = target.to_lowercase();
                    let shared = |lemma: &str| shared_length(&lemma.to_lowercase(), &lower);
                    let lemma = lemmas.iter().min_by_key(|lemma| Reverse(shared(lemma)));
                    let count = if from_list { count } else { 1 };
                    builder.add(&target, lemma.map_or("_", String::as_str), category, count);
                }
            }
        }
        Ok(builder.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::WordList;

    #[test]
    fn only_pairs_that_look_alike_give_rules_of_spelling() {
        let mut list = WordList::default();
        let alike = [("nación", "nação"), ("ración", "ração"), ("ave", "have"), ("ala", "hala")];
        for (source, target) in alike.into_iter().chain([("perro", "cão"), ("perros", "cães")]) {
            list.add(source, target);
        }
        for (word, result) in [("Estación", "Estação"), ("amo", "hamo"), ("perra", "perra")] {
            assert_eq!(list.translate(word), [result]);
        }
    }
}
