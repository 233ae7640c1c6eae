//! The lines of CoNLL-U, read and written. CoNLL-X has the same shape.

use std::borrow::Cow;
use std::fmt;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

use super::columns::{Layout, declaration, declared_names, is_header};
use super::limits::{MAX_FEATURES, MAX_SENTENCE_WORDS, MAX_TOKEN_BYTES};
use super::sentence::{BLANK, EmptyNode};
use super::spaces::Token;
use super::spreadsheet::{is_empty_row, unquoted_cells};
use super::{Multiword, Sentence, Word};

/// How the lines of a sentence are written.
#[derive(Clone, Copy)]
pub(super) struct Dialect<'a> {
    pub(super) layout: &'a Layout,
    /// Whether a spreadsheet has padded its rows and quoted its cells.
    pub(super) is_quoted: bool,
}

impl Dialect<'_> {
    fn cells<'a>(&self, line: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        unquoted_cells(line, self.is_quoted)
    }

    /// The comment that `line` is, if it is one.
    pub(super) fn comment(&self, line: &str) -> Option<String> {
        if !self.is_quoted {
            return line.starts_with('#').then(|| line.to_owned());
        }
        let text = || self.cells(line).collect::<Vec<_>>().join("\t");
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
    let begun = sentence.words.len() + sentence.multiwords.len() + sentence.empty_nodes.len() > 0;
    if let Some(comment) = dialect.comment(line) {
        if begun {
            return Err("a comment among the words; is a blank line missing before it?".into());
        }
        if layout.is_standard || declared_names(&comment).is_none() {
            sentence.comments.push(comment);
        } else if layout.extra_names.is_none() {
            // The sentence will be written with the standard columns. The writer declares extra ones.
            sentence.comments.push(declaration(None));
        }
        return Ok(());
    }
    if (!begun && is_header(line)) || (dialect.is_quoted && is_empty_row(line.as_bytes())) {
        return Ok(());
    }
    if !begun {
        // Stray blank lines among the comments must not shift the line numbers of words.
        sentence.line = number - sentence.comments.len();
        sentence.extra_columns = layout.extra_names.clone();
    }
    if layout.is_standard && !dialect.is_quoted {
        return read_columns(split(line).ok_or_else(|| miscount(line, 10))?, None, sentence);
    }
    let cells: Vec<_> = dialect.cells(line).collect();
    match cells.get(layout.width()..) {
        Some(beyond) if beyond.iter().all(|cell| cell.trim_ascii().is_empty()) => {
            let (fields, extra) = layout.arrange(&cells);
            read_columns(fields, extra, sentence)
        }
        _ => Err(miscount(line, layout.width())),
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
        sentence.push(word(&fields, extra)?)
    } else if let Some((first, last)) = range('-') {
        let overlaps = sentence.multiwords.last().is_some_and(|token| token.words.end >= first);
        if first != next || last < first || overlaps {
            return Err(format!(
                "the range {id} must start at word {next}, rise and overlap no other"
            ));
        }
        let token = word(&fields, extra)?;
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
pub(super) fn check_end(sentence: &Sentence) -> crate::error::Result<()> {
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
pub(super) fn uncovered_text(sentence: &Sentence, is_terminated: bool) -> Option<&str> {
    let text = sentence.comment("text")?;
    // This settles nearly every sentence without going through its tokens.
    if is_terminated && text.ends_with(sentence.words.last()?.form()) {
        return None;
    }
    let strip = |rest, token: Token| str::trim_start(rest).strip_prefix(token.form());
    if let Some(rest) = sentence.tokens().try_fold(text, strip) {
        // Some treebanks leave out final punctuation, so that alone counts only at a file's end.
        let counts = |c: char| !is_terminated || c.is_alphanumeric();
        return rest.contains(counts).then(|| rest.trim_start());
    }
    // The tokens are spelt otherwise than the text, so only a clear difference in length tells.
    let visible = |text: &str| text.nfc().filter(|c| !c.is_whitespace()).count();
    let covered: usize = sentence.tokens().map(|token| visible(token.form())).sum();
    let (start, _) = text.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(covered)?;
    (!is_terminated && 4 * covered < 3 * visible(text)).then(|| &text[start..])
}

/// The error for a `unit`, a sentence or a file, whose text goes on with `rest` after its tokens.
pub(super) fn cut_short(sentence: &Sentence, unit: &str, rest: &str) -> crate::error::Error {
    let fault = format!(
        "the {unit} ends before its text does: `# text` goes on with `{}`; is it cut short?",
        excerpt(rest)
    );
    sentence.error(sentence.words.len() - 1, fault)
}

/// The ten columns. Spaces and tabs may trail them.
fn split(line: &str) -> Option<[&str; 10]> {
    let mut fields = [""; 10];
    let (mut tabs, mut start) = (0, 0);
    for (at, byte) in line.bytes().enumerate() {
        if byte == b'\t' && tabs < 9 {
            fields[tabs] = &line[start..at];
            (tabs, start) = (tabs + 1, at + 1);
        }
    }
    fields[9] = line[start..].trim_ascii_end();
    (tabs == 9 && !fields[9].contains('\t')).then_some(fields)
}

/// The message for a line that does not have `expected` columns.
fn miscount(line: &str, expected: usize) -> String {
    let found = line.trim_ascii_end().split('\t').count();
    let plural = if found == 1 { "" } else { "s" };
    let is_parted_by = |separator| found == 1 && line.split(separator).count() >= expected;
    let spaced = found < expected && line.split_whitespace().count() >= expected;
    let hint = match line.as_bytes()[0] {
        _ if line.contains('\0') => "; is the file UTF-16 without a byte order mark?",
        _ if is_parted_by(',') || is_parted_by(';') => "; save the file with tabs, not as CSV",
        b'0'..=b'9' if spaced => "; are there spaces in place of tabs?",
        b'0'..=b'9' => "",
        _ => "; is this CoNLL-U?",
    };
    format!("{found} column{plural} found, {expected} expected{hint}")
}

fn word(fields: &[&str; 10], extra: Option<Box<str>>) -> Result<Word, String> {
    let column = |index: usize| match fields[index].trim_ascii() {
        "" => BLANK,
        value => CompactString::new(value),
    };
    let head = match fields[6].trim_ascii() {
        "_" | "" => None,
        head => Some(integer(head).ok_or_else(|| {
            format!("HEAD `{}` is neither a word's number nor `_`", excerpt(head))
        })?),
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
            Err("the token holds a NUL character; is the file UTF-16 without a byte order mark?"
                .into())
        }
        1..=MAX_TOKEN_BYTES => Ok(()),
        _ => Err(format!("the token is longer than the limit of {MAX_TOKEN_BYTES} bytes")),
    }
}

impl Sentence {
    /// Adds a word that was read, within the limits.
    pub(super) fn push(&mut self, word: Word) -> Result<(), String> {
        check_form(&word.form)?;
        if self.words.len() == MAX_SENTENCE_WORDS {
            return Err(format!(
                "the sentence is longer than the limit of {MAX_SENTENCE_WORDS} words"
            ));
        }
        self.words.push(word);
        Ok(())
    }
}

/// The lines of `sentence` and the blank line after it.
pub(super) fn text(sentence: &Sentence) -> String {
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
            write_columns(&multiword.token, out);
        }
        if let Some(word) = sentence.words.get(index) {
            write_integer(index + 1, out);
            write_columns(word, out);
        }
    }
    text + "\n"
}

fn write_columns(word: &Word, out: &mut String) {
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

/// Appends a value so that it stays one field, whatever a caller has put in it.
pub(super) fn write_field(value: &str, out: &mut String) {
    if value.is_empty() {
        out.push('_');
    } else if value.bytes().any(|byte| byte <= b'\r') {
        out.push_str(&value.replace(['\t', '\n', '\r'], " "));
    } else {
        out.push_str(value);
    }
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
