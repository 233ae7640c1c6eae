//! UDPipe's horizontal and vertical formats, which hold nothing but forms.

use crate::corpus::field::write_field;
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

/// The words on one line.
pub(super) fn horizontal(sentence: &Sentence) -> String {
    let form = |word: &Word| word.form.replace([' ', '\t', '\r', '\n'], "\u{a0}");
    sentence.words.iter().map(form).collect::<Vec<_>>().join(" ") + "\n"
}

/// The words one to a line, and a blank line.
pub(super) fn vertical(sentence: &Sentence) -> String {
    let mut text = String::new();
    for word in &sentence.words {
        write_field(&word.form, &mut text);
        text.push('\n');
    }
    text + "\n"
}
