//! Checks that a teacher annotates by the same scheme as the student's treebank.

use hashbrown::HashSet;

use super::data::words;
use crate::corpus::{Sentence, Word, count_words};
use crate::error::{Error, Result};
use crate::model::Tagset;

/// The schemes differ if more than this share of the treebank's words have a value that the teacher lacks.
const MAX_UNKNOWN: f64 = 0.05;
/// Fewer model-labelled words may lack many of the values of their own scheme.
const MIN_WORDS: usize = 2000;

fn check_column(
    treebank: &[Sentence],
    column: fn(&Word) -> &str,
    knows: impl Fn(&str) -> bool,
    teacher: &str,
) -> Result<()> {
    let mut unknown = words(treebank).map(column).filter(|&value| value != "_" && !knows(value));
    let count = unknown.clone().count();
    match unknown.next().filter(|_| count as f64 > MAX_UNKNOWN * count_words(treebank) as f64) {
        Some(example) => Err(Error::Invalid(format!(
            "{teacher} has another scheme than the treebank: it lacks the tags or relations of \
             {count} words, such as `{example}`"
        ))),
        None => Ok(()),
    }
}

#[cfg(feature = "cli")]
pub(super) fn check_teacher(treebank: &[Sentence], teacher: &crate::model::Parts) -> Result<()> {
    if teacher.tagset.as_ref().is_some_and(|tagset| tagset.is_foreign_to(treebank)) {
        return Err(Error::Invalid("the teacher has another tag set than the treebank".into()));
    }
    let knows = |label: &str| teacher.parser.iter().all(|it| it.labels().id(label).is_some());
    check_column(treebank, Word::deprel, knows, "the teacher")
}

/// Checks the `labelled` sentences of the file `name`.
pub(super) fn check_labelled(
    treebank: &[Sentence],
    labelled: &[Sentence],
    name: &str,
) -> Result<()> {
    if Tagset::of(treebank).is_foreign_to(labelled) {
        return Err(Error::Invalid(format!("{name} has another tag set than the treebank")));
    }
    for column in [Word::deprel, Word::xpos] {
        let known = HashSet::<_>::from_iter(words(labelled).map(column).filter(|&it| it != "_"));
        if count_words(labelled) >= MIN_WORDS && !known.is_empty() {
            check_column(treebank, column, |value| known.contains(value), name)?;
        }
    }
    Ok(())
}
