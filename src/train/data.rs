//! Checks training data before any step trains, and says what it holds.

use crate::config::{Step, is_language_code};
use crate::corpus::ud::{RELATIONS, label_type};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::privacy::file_name;
use crate::progress::Observer;

/// Fails at the first sentence whose heads can be part of no tree. With `skip`, it removes all such
/// sentences instead.
pub(crate) fn keep_trees(
    sentences: &mut Vec<Sentence>,
    skip: bool,
    observer: &dyn Observer,
) -> Result<()> {
    sentences.retain(|sentence| !sentence.words.is_empty());
    sentences.iter_mut().for_each(Sentence::join_roots);
    let mut faults = sentences.iter().filter_map(|sentence| sentence.check_trees().err());
    match faults.next() {
        Some(first) if skip => {
            let count = 1 + faults.count();
            observer.warn(format!("sentences left out as no trees: {count}; the first is {first}"));
            sentences.retain(|sentence| sentence.check_trees().is_ok());
            Ok(())
        }
        first => first.map_or(Ok(()), Err),
    }
}

pub(super) fn words(sentences: &[Sentence]) -> impl Iterator<Item = &Word> + Clone {
    sentences.iter().flat_map(|sentence| &sentence.words)
}

/// The names of the files that `sentences` came from, for a message.
pub(super) fn files(sentences: &[Sentence]) -> String {
    let mut files: Vec<&str> = sentences.iter().map(|sentence| &*sentence.file).collect();
    files.dedup();
    files.retain(|file| !file.is_empty());
    if files.is_empty() { "the training data".to_owned() } else { files.join(", ") }
}

/// Whether most words have `_` for their form.
pub(crate) fn lacks_forms(sentences: &[Sentence]) -> bool {
    2 * words(sentences).filter(|word| word.form == "_").count() > words(sentences).count()
}

/// The language code at the start of a name such as `fr_gsd-ud-train.conllu`, if the files that
/// `sentences` came from all have the same one.
pub(super) fn language(sentences: &[Sentence]) -> Option<&str> {
    let mut codes = sentences.iter().map(|sentence| {
        let (treebank, _) = file_name(&sentence.file).split_once("-ud-")?;
        treebank.split('_').next().filter(|code| is_language_code(code))
    });
    let first = codes.next()??;
    codes.all(|code| code == Some(first)).then_some(first)
}

/// Fails, with the reason, if `step` has nothing to learn from `sentences`.
pub(crate) fn supports(sentences: &[Sentence], step: Step) -> Result<()> {
    let is_tagged = |word: &Word| [&word.upos, &word.xpos, &word.feats, &word.lemma] != [&"_"; 4];
    let lack = match step {
        Step::Tokenizer | Step::Tagger if lacks_forms(sentences) => {
            "no word forms (FORM is `_`, as in treebanks whose text is licensed apart)"
        }
        Step::Tagger if !words(sentences).any(is_tagged) => "no tags or lemmas",
        Step::Parser if words(sentences).all(|word| word.head.is_none()) => {
            "no dependency annotation"
        }
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("{} holds {lack}, so no {step} can be trained", files(sentences))))
}

fn is_ud_label(label: &str) -> bool {
    RELATIONS.contains(&label_type(label))
}

/// Whether the treebank has labels, and at least 99 in 100 of them are relations of UD 2.
pub(super) fn follows_ud(sentences: &[Sentence]) -> bool {
    let labels = words(sentences).map(Word::deprel).filter(|&label| label != "_");
    100 * labels.clone().filter(|label| !is_ud_label(label)).count() < labels.count()
}

/// What a user should know about the trees: missing values, and labels from outside UD.
pub(super) fn remarks(sentences: &[Sentence]) -> Vec<String> {
    let (words, mut remarks) = (words(sentences), Vec::new());
    let heads = words.clone().filter(|word| word.head.is_none()).count();
    let labels = words.clone().filter(|word| word.deprel == "_").count();
    if heads + labels > 0 {
        let tags = words.clone().filter(|word| word.upos == "_").count();
        remarks.push(format!(
            "of {} words, {heads} lack a head, {labels} a label and {tags} a UPOS; only given values are learned",
            words.clone().count()
        ));
    }
    let mut foreign: Vec<&str> = words.map(Word::deprel).collect();
    foreign.sort_unstable();
    foreign.dedup();
    foreign.retain(|&label| label != "_" && !is_ud_label(label));
    if !foreign.is_empty() {
        let more = if foreign.len() > 5 { ", ..." } else { "" };
        let some = foreign[..foreign.len().min(5)].join(", ");
        remarks.push(format!("the labels are not UD ({some}{more}); they are learned as they are"));
    }
    remarks
}
