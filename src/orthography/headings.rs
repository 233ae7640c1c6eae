//! Finds the words of a sentence whose capitals are a matter of style.

use std::ops::Range;

use crate::corpus::{Case, Word, has_small_letter};

/// Fewer words in capitals among others are acronyms or emphasis, which treebanks have too.
const MIN_RUN: usize = 3;
/// Title Case leaves words of up to this many letters without a capital.
const MAX_MINOR_LETTERS: usize = 4;
/// A sentence with fewer capitalised words is more often a name than a heading.
const MIN_TITLE_WORDS: usize = 3;

/// The stretches of `words` that are in capitals throughout.
pub(super) fn in_capitals(words: &[Word]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    words.split(|word| has_small_letter(&word.form)).filter_map(move |run| {
        let range = start..start + run.len();
        start = range.end + 1;
        let needed = if run.len() == words.len() { 1 } else { MIN_RUN };
        let is_upper = |word: &&Word| Case::of(&word.form) == Case::Upper;
        (run.len() >= needed && run.iter().filter(is_upper).count() >= needed).then_some(range)
    })
}

/// Whether all the long words start with a capital.
pub(super) fn is_title_case(words: &[Word]) -> bool {
    let is_major = |form: &str| form.chars().nth(MAX_MINOR_LETTERS).is_some();
    let forms = words.iter().map(Word::form);
    let capitalised = forms.clone().filter(|form| form.starts_with(char::is_uppercase));
    !forms.clone().any(|form| form.starts_with(char::is_lowercase) && is_major(form))
        && capitalised.clone().count() >= MIN_TITLE_WORDS
        && capitalised.count() > forms.filter(|form| form.starts_with(char::is_lowercase)).count()
}

/// Whether the word at `index` would have a capital in any style, because it starts a sentence or a quote.
pub(super) fn is_initial(words: &[Word], index: usize) -> bool {
    let mut before = words[..index].iter().rev().map(Word::form);
    let last =
        before.find(|form| form.contains(|c: char| c.is_alphanumeric() || ".!?:".contains(c)));
    last.is_none_or(|form| !form.contains(char::is_alphanumeric))
}
