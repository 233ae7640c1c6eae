//! UDPipe's horizontal and vertical formats, which hold nothing but forms.

use crate::corpus::field::DELIMITERS;
use crate::corpus::{Sentence, Word};

/// Reads a line of tokens, in which U+00A0 stands for a space inside a token.
pub(super) fn read_horizontal(line: &str, sentence: &mut Sentence) -> Result<(), String> {
    let mut forms = line.split([' ', '\t']).map(str::trim).filter(|form| !form.is_empty());
    forms.try_for_each(|form| sentence.push(Word::new(&form.replace('\u{a0}', " "))))
}

/// Reads the first tab-separated field of a line as a token.
pub(super) fn read_vertical(line: &str, sentence: &mut Sentence) -> Result<(), String> {
    let form = line.split_once('\t').map_or(line, |(form, _)| form);
    sentence.push(Word::new(form.trim()))
}

/// A word's form, or `_` if it is blank, since a blank line would end a sentence or a paragraph.
fn form(word: &Word) -> &str {
    if word.form.trim().is_empty() { "_" } else { &word.form }
}

/// The words on one line.
pub(super) fn horizontal(sentence: &Sentence) -> String {
    let token = |word| form(word).replace([' ', '\t', '\r', '\n'], "\u{a0}");
    sentence.words.iter().map(token).collect::<Vec<_>>().join(" ") + "\n"
}

/// The words one to a line, and a blank line.
pub(super) fn vertical(sentence: &Sentence) -> String {
    let line = |word| form(word).replace(DELIMITERS, " ") + "\n";
    sentence.words.iter().map(line).collect::<String>() + "\n"
}
