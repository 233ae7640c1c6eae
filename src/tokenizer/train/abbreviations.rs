//! Reads a user's list of abbreviations.

use std::path::Path;

use crate::corpus::{Folding, normalize, read_text};
use crate::error::{Error, Result};
use crate::tokenizer::lexicon::TokenLexicon;
use crate::tokenizer::multiword::lower;
use crate::tokenizer::pretokenize::{CharKind, char_kind};
use crate::tokenizer::usage::Abbreviation;

const MAX_BYTES: usize = 4 << 20;

/// Words without their period, each with its kind.
pub(super) struct AbbreviationList(Vec<(String, Abbreviation)>);

impl AbbreviationList {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let (name, text) = (path.display().to_string(), read_text(path, MAX_BYTES)?);
        let mut entries = Vec::new();
        for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            let entry = parse_line(&normalize(line));
            entries.extend(entry.map_err(|message| Error::input(&name, index + 1, message))?);
        }
        if entries.is_empty() {
            return Err(Error::input(&name, 1, "the file lists no abbreviation"));
        }
        Ok(Self(entries))
    }

    pub(super) fn add_to(&self, lexicon: &mut TokenLexicon, folding: &Folding) {
        for (word, kind) in &self.0 {
            let usage = lexicon.usage_mut(TokenLexicon::key(&lower(word, folding)));
            usage.set_abbreviation(word.starts_with(char::is_uppercase), *kind);
        }
    }
}

/// The entries of one line, which has abbreviations and then perhaps their kind in brackets.
fn parse_line(line: &str) -> Result<Vec<(String, Abbreviation)>, String> {
    let line = line.split('#').next().unwrap_or_default();
    let (words, kind) = line.split_once('(').unwrap_or((line, ""));
    let kind = match kind.trim() {
        "" => Abbreviation::Plain,
        "title)" => Abbreviation::Title,
        "number)" => Abbreviation::BeforeNumber,
        other => return Err(format!("`({other}` is no kind; write `(title)` or `(number)` last")),
    };
    let is_letter = |c| matches!(char_kind(c), CharKind::Letter | CharKind::Mark);
    let entry = |written: &str| {
        let word = written.strip_suffix('.').unwrap_or(written);
        let is_valid = word.starts_with(is_letter)
            && word.chars().all(|c| is_letter(c) || c == '.' || c == '-');
        let fault = || {
            format!(
                "`{written}` is no abbreviation; write letters and periods, with spaces between entries"
            )
        };
        is_valid.then(|| (word.to_owned(), kind)).ok_or_else(fault)
    };
    words.split_whitespace().map(entry).collect()
}
