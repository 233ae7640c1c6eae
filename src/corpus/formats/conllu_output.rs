//! Writes a sentence in CoNLL-U.

use std::fmt;

use super::columns::declaration;
use crate::corpus::field::write_field;
use crate::corpus::{Sentence, Word};

/// The lines of `sentence` and the blank line after it.
pub(super) fn text(sentence: &Sentence) -> String {
    // Hardly any value holds a delimiter, and one count over all lines is quicker than a search in each value.
    let text =
        lines(sentence, |value, out| out.push_str(if value.is_empty() { "_" } else { value }));
    let count =
        |bytes: &[u8]| bytes.iter().fold(0u8, |count, &byte| count + u8::from(byte <= b'\r'));
    let delimiters: usize = text.as_bytes().chunks(192).map(|it| usize::from(count(it))).sum();
    let rows = sentence.words.len() + sentence.multiwords.len();
    if delimiters == sentence.comments.len() + 10 * rows + 1 {
        text
    } else {
        lines(sentence, write_field)
    }
}

fn lines(sentence: &Sentence, write_field: impl Fn(&str, &mut String) + Copy) -> String {
    let mut text = String::with_capacity(96 * sentence.words.len() + 128);
    let out = &mut text;
    for comment in &sentence.comments {
        out.push_str(comment);
        out.push('\n');
    }
    let mut multiwords = sentence.multiwords.iter().peekable();
    let mut empty_nodes = sentence.empty_nodes.iter().peekable();
    for index in 0..=sentence.words.len() {
        while let Some(node) = empty_nodes.next_if(|node| node.after == index) {
            out.push_str(&node.line);
            end_line(node.extra.as_deref(), out);
        }
        if let Some(multiword) = multiwords.next_if(|token| token.words.start == index) {
            write_integer(index + 1, out);
            out.push('-');
            write_integer(multiword.words.end, out);
            write_columns(&multiword.token, write_field, out);
        }
        if let Some(word) = sentence.words.get(index) {
            write_integer(index + 1, out);
            write_columns(word, write_field, out);
        }
    }
    text + "\n"
}

fn write_columns(word: &Word, write_field: impl Fn(&str, &mut String), out: &mut String) {
    for column in [&word.form, &word.lemma, &word.upos, &word.xpos, &word.feats] {
        out.push('\t');
        write_field(column, out);
    }
    out.push('\t');
    match word.head {
        Some(head) => write_integer(head, out),
        None => out.push('_'),
    }
    for column in [&word.deprel, &word.deps, &word.misc] {
        out.push('\t');
        write_field(column, out);
    }
    end_line(word.extra.as_deref(), out);
}

fn end_line(extra: Option<&str>, out: &mut String) {
    if let Some(extra) = extra {
        out.push('\t');
        out.push_str(extra);
    }
    out.push('\n');
}

fn write_integer(value: usize, out: &mut String) {
    if value >= 10 {
        write_integer(value / 10, out);
    }
    out.push(char::from(b'0' + (value % 10) as u8));
}

/// The sentence in CoNLL-U, with the blank line that ends it. If it has extra columns, it starts
/// with the comment that declares them.
impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(names) = &self.extra_columns {
            writeln!(f, "{}", declaration(Some(names)))?;
        }
        f.write_str(&text(self))
    }
}
