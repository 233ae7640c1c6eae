//! The tokens of a sentence, as its text has them: French *du* is one token, but two words.

use std::borrow::Cow;
use std::ops::Range;

use super::field::write_field;
use super::misc::unescape_spaces;
use super::{Multiword, Sentence, Word};

/// A token as written: a multiword token, or a word outside any.
#[derive(Clone, Debug)]
pub(crate) struct Token<'a> {
    /// The line that holds its form and MISC.
    pub(crate) line: &'a Word,
    /// Indices into the sentence's words.
    pub(crate) words: Range<usize>,
    pub(crate) is_multiword: bool,
}

impl<'a> Token<'a> {
    pub(crate) fn form(&self) -> &'a str {
        &self.line.form
    }

    /// Whether a space follows the token in `# text`.
    pub(crate) fn space_after(&self) -> bool {
        self.line.misc_field("SpaceAfter") != Some("No")
    }

    /// Whether MISC says that a paragraph starts with the token.
    pub(crate) fn starts_paragraph(&self) -> bool {
        self.line.misc_field("NewPar") == Some("Yes")
    }

    /// Exactly what follows the token in the original text.
    pub(crate) fn spaces_after(&self) -> Cow<'a, str> {
        self.spaces("SpacesAfter", if self.space_after() { " " } else { "" })
    }

    /// Appends the token, with the spaces around it, as the original text had them.
    pub(crate) fn restore(&self, out: &mut String) {
        out.push_str(&self.spaces("SpacesBefore", ""));
        out.push_str(&self.spaces("SpacesInToken", self.form()));
        out.push_str(&self.spaces_after());
    }

    fn spaces(&self, key: &str, default: &'a str) -> Cow<'a, str> {
        match self.line.misc_field(key) {
            None => default.into(),
            // Python's `conllu` package writes an empty value as `_`, which is never a space.
            Some("_") if key != "SpacesInToken" => "".into(),
            Some(value) => unescape_spaces(value).into(),
        }
    }
}

impl Sentence {
    /// The tokens as written, in order.
    pub(crate) fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        let mut multiwords = self.multiwords.iter().peekable();
        let mut index = 0;
        std::iter::from_fn(move || {
            let word = self.words.get(index)?;
            let multiword = multiwords.next_if(|multiword| multiword.words.start == index);
            let words = multiword.map_or(index..index + 1, Multiword::words);
            let line = multiword.map_or(word, |multiword| &multiword.token);
            index = words.end;
            Some(Token { line, words, is_multiword: multiword.is_some() })
        })
    }

    /// The tokens with one space between them, or none where MISC has `SpaceAfter=No`.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for token in self.tokens() {
            write_field(token.form(), &mut text);
            if token.space_after() && token.words.end < self.words.len() {
                text.push(' ');
            }
        }
        text
    }
}
