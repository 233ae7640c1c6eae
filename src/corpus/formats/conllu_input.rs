//! Reads the lines of a sentence in CoNLL-U or CoNLL-X, and checks that the sentence is complete.

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

use super::columns::{ColumnLayout, is_header};
use super::spreadsheet::{is_empty_row, unquoted_cells};
use crate::corpus::limits::too_long;
use crate::corpus::limits::{MAX_FEATURES, MAX_SENTENCE_WORDS, MAX_TOKEN_BYTES};
use crate::corpus::sentence::{BLANK, EmptyNode};
use crate::corpus::tokens::Token;
use crate::corpus::{Multiword, Sentence, Word};
use crate::error::{Error, Result};
use crate::figures::counted;

const UTF16_HINT: &str = "; is the file UTF-16 without a byte order mark?";

/// The variant of CoNLL-U in which a sentence is written.
#[derive(Clone, Copy)]
pub(super) struct Dialect<'a> {
    pub(super) layout: &'a ColumnLayout,
    /// Whether a spreadsheet has padded its rows and quoted its cells.
    pub(super) is_quoted: bool,
}

impl Dialect<'_> {
    /// The comment that `line` is, if it is one.
    pub(super) fn comment(&self, line: &str) -> Option<String> {
        if !self.is_quoted {
            return line.starts_with('#').then(|| line.to_owned());
        }
        let text = || unquoted_cells(line, self.is_quoted).collect::<Vec<_>>().join("\t");
        (line.starts_with('#') || line.starts_with("\"#"))
            .then(|| text().trim_end_matches('\t').to_owned())
    }
}

/// Adds line `number`, which is not blank, to `sentence`.
pub(super) fn read_line(
    line: &str,
    number: usize,
    dialect: Dialect,
    sentence: &mut Sentence,
) -> Result<(), String> {
    let (line, layout) = (line.trim_ascii_start(), dialect.layout);
    let has_begun =
        sentence.words.len() + sentence.multiwords.len() + sentence.empty_nodes.len() > 0;
    if let Some(comment) = dialect.comment(line) {
        if has_begun {
            return Err("a comment among the words; is a blank line missing before it?".into());
        }
        sentence.comments.extend(layout.comment_to_keep(comment));
        return Ok(());
    }
    if (!has_begun && is_header(line)) || (dialect.is_quoted && is_empty_row(line.as_bytes())) {
        return Ok(());
    }
    if !has_begun {
        // Stray blank lines among the comments must not shift the line numbers of words.
        sentence.line = number - sentence.comments.len();
        sentence.extra_columns = layout.extra_names.clone();
    }
    if layout.is_standard && !dialect.is_quoted {
        let fields = split_columns(line).ok_or_else(|| wrong_column_count(line, 10))?;
        return read_columns(fields, None, sentence);
    }
    let cells: Vec<_> = unquoted_cells(line, dialect.is_quoted).collect();
    match cells.get(layout.width()..) {
        Some(beyond) if beyond.iter().all(|cell| cell.trim_ascii().is_empty()) => {
            let (fields, extra) = layout.arrange(&cells);
            read_columns(fields, extra, sentence)
        }
        _ => Err(wrong_column_count(line, layout.width())),
    }
}

/// Adds a word, a multiword token or an empty node to `sentence`.
fn read_columns(
    fields: [&str; 10],
    extra: Option<Box<str>>,
    sentence: &mut Sentence,
) -> Result<(), String> {
    let (id, next) = (fields[0], sentence.words.len() + 1);
    let range = |separator| {
        let (first, second) = id.split_once(separator)?;
        Some((integer(first)?, integer(second)?))
    };
    if let Some(id) = integer(id) {
        if id != next {
            let hint = if id == 1 { "; is a blank line missing before it?" } else { "" };
            return Err(format!("ID {id} where {next} was expected{hint}"));
        }
        sentence.push(parse_word(&fields, extra)?)
    } else if let Some((first, last)) = range('-') {
        let overlaps = sentence.multiwords.last().is_some_and(|token| token.words.end >= first);
        if first != next || last < first || overlaps {
            let rule = format!("must start at word {next}, rise and overlap no other");
            return Err(format!("the range {id} {rule}"));
        }
        let token = parse_word(&fields, extra)?;
        check_form(&token.form)?;
        sentence.multiwords.push(Multiword { words: first - 1..last, token });
        Ok(())
    } else if let Some((after, _)) = range('.') {
        if after != next - 1 {
            return Err(format!("the empty node {id} stands after word {}", next - 1));
        }
        sentence.empty_nodes.push(EmptyNode { after, line: fields.join("\t"), extra });
        Ok(())
    } else {
        let is_date = id.contains(['-', '/', '.']) && id.contains(|c: char| c.is_ascii_digit());
        let hint = if is_date { "; has a spreadsheet turned a range into a date?" } else { "" };
        Err(format!("ID `{}` is not a number, a range or an empty node's{hint}", excerpt(id)))
    }
}

/// Fails if the sentence ends inside a multiword token, or before its first word.
pub(super) fn check_end(sentence: &Sentence) -> Result<()> {
    let len = sentence.words.len();
    match sentence.multiwords.last() {
        Some(Multiword { words, .. }) if words.end > len => {
            let (first, last) = (words.start + 1, words.end);
            let fault = format!("the range {first}-{last} ends after the last word, {len}");
            Err(sentence.error(len.saturating_sub(1), fault))
        }
        _ if len == 0 => Err(sentence.error(0, "the sentence has no words")),
        _ => Ok(()),
    }
}

/// The end of `# text` that no token stands for, if the tokens stop before the text does.
/// `is_terminated` tells whether a blank line follows the sentence.
pub(super) fn uncovered_text(sentence: &Sentence, is_terminated: bool) -> Option<&str> {
    let text = sentence.comment("text")?;
    // This settles nearly every sentence without going through its tokens.
    if is_terminated && text.ends_with(sentence.words.last()?.form()) {
        return None;
    }
    let strip = |rest, token: Token| str::trim_start(rest).strip_prefix(token.form());
    if let Some(rest) = sentence.tokens().try_fold(text, strip) {
        // Some treebanks leave out final punctuation, so missing punctuation alone
        // counts only at the end of a file.
        let counts = |c: char| !is_terminated || c.is_alphanumeric();
        return rest.contains(counts).then(|| rest.trim_start());
    }
    // The tokens do not spell the text, so the only evidence is a clear difference in length.
    let visible = |text: &str| text.nfc().filter(|c| !c.is_whitespace()).count();
    let covered: usize = sentence.tokens().map(|token| visible(token.form())).sum();
    let (start, _) = text.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(covered)?;
    (!is_terminated && 4 * covered < 3 * visible(text)).then(|| &text[start..])
}

/// The error for a `unit`, a sentence or a file, whose text goes on with `rest` after its tokens.
pub(super) fn cut_short(sentence: &Sentence, unit: &str, rest: &str) -> Error {
    let fault = format!(
        "the {unit} ends before its text does: `# text` goes on with `{}`; is it cut short?",
        excerpt(rest)
    );
    sentence.error(sentence.words.len() - 1, fault)
}

/// Splits a line into exactly ten columns. Spaces and tabs may follow the last one.
fn split_columns(line: &str) -> Option<[&str; 10]> {
    let mut fields = [""; 10];
    let (mut tabs, mut start) = (0, 0);
    for at in memchr::memchr_iter(b'\t', line.as_bytes()).take(9) {
        fields[tabs] = &line[start..at];
        (tabs, start) = (tabs + 1, at + 1);
    }
    fields[9] = line[start..].trim_ascii_end();
    (tabs == 9 && !fields[9].contains('\t')).then_some(fields)
}

/// The message for a line that does not have `expected` columns.
fn wrong_column_count(line: &str, expected: usize) -> String {
    let found = line.trim_ascii_end().split('\t').count();
    let is_separated_by = |separator| found == 1 && line.split(separator).count() >= expected;
    let has_spaces = found < expected && line.split_whitespace().count() >= expected;
    let hint = match line.as_bytes()[0] {
        _ if line.contains('\0') => UTF16_HINT,
        _ if is_separated_by(',') || is_separated_by(';') => {
            "; save the file with tabs, not as CSV"
        }
        b'0'..=b'9' if has_spaces => "; are there spaces in place of tabs?",
        b'0'..=b'9' => "",
        _ => "; is this CoNLL-U?",
    };
    format!("{} found, {expected} expected{hint}", counted(found, "column", "columns"))
}

fn parse_word(fields: &[&str; 10], extra: Option<Box<str>>) -> Result<Word, String> {
    let column = |index: usize| match fields[index].trim_ascii() {
        "" => BLANK,
        value => CompactString::new(value),
    };
    let bad_head = |head| format!("HEAD `{}` is neither a word's number nor `_`", excerpt(head));
    let head = match fields[6].trim_ascii() {
        "_" | "" => None,
        head => Some(integer(head).ok_or_else(|| bad_head(head))?),
    };
    if fields[5].bytes().filter(|&byte| byte == b'|').count() >= MAX_FEATURES {
        return Err(format!("FEATS holds more than the limit of {MAX_FEATURES} features"));
    }
    Ok(Word {
        lemma: column(2),
        upos: column(3),
        xpos: column(4),
        feats: column(5),
        head,
        deprel: column(7),
        deps: column(8),
        misc: column(9),
        extra,
        ..Word::new(fields[1])
    })
}

fn integer(text: &str) -> Option<usize> {
    text.starts_with(|c: char| c.is_ascii_digit()).then(|| text.parse().ok())?
}

fn excerpt(text: &str) -> String {
    text.chars().take(30).flat_map(char::escape_debug).collect()
}

fn check_form(form: &str) -> Result<(), String> {
    match form.len() {
        0 => Err("the token is empty".into()),
        1..=MAX_TOKEN_BYTES if form.contains('\0') => {
            Err(format!("the token holds a NUL character{UTF16_HINT}"))
        }
        1..=MAX_TOKEN_BYTES => Ok(()),
        _ => Err(too_long("the token", MAX_TOKEN_BYTES)),
    }
}

impl Sentence {
    /// Adds a word that was read. Fails if the word or the sentence exceeds a limit.
    pub(super) fn push(&mut self, word: Word) -> Result<(), String> {
        check_form(&word.form)?;
        if self.words.len() == MAX_SENTENCE_WORDS {
            let limit = MAX_SENTENCE_WORDS;
            return Err(format!("the sentence is longer than the limit of {limit} words"));
        }
        self.words.push(word);
        Ok(())
    }
}
