//! Tab-separated text as spreadsheets save and open it.
//!
//! CoNLL-U has no quoting, and a token may be `"` or `"word"`. So cells are unquoted only where
//! the file shows that a spreadsheet wrote it.

use std::borrow::Cow;
use std::io::{self, Write};

use compact_str::CompactString;

/// A row padded to six columns, the narrowest layout, has this many tabs. Fewer tabs are stray ones.
const PADDING_TABS: usize = 5;

/// Whether this is the row of empty cells that a spreadsheet writes for a blank line.
pub(super) fn is_empty_row(line: &[u8]) -> bool {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let is_empty = |cell: &[u8]| matches!(cell, b"" | b"\"\"");
    let mut cells = line.split(|&byte| byte == b'\t');
    matches!(line.first(), Some(b'\t' | b'"'))
        && cells.clone().all(is_empty)
        && cells.nth(PADDING_TABS).is_some()
}

/// Whether a line of CoNLL-U can only come from a spreadsheet: it is an empty row, a padded
/// comment, or has a quoted comment or `_`.
pub(super) fn is_from_spreadsheet(line: &[u8]) -> bool {
    let trimmed = line.trim_ascii_end();
    match line.first() {
        Some(b'#') => {
            line[trimmed.len()..].iter().filter(|&&byte| byte == b'\t').count() >= PADDING_TABS
        }
        Some(b'\t' | b'"') if is_empty_row(line) || line.starts_with(b"\"#") => true,
        _ => matches!(trimmed, [.., b'\t', b'"', b'_', b'"']),
    }
}

/// Whether a word's line has a comma or a quotation mark as its form, in a spreadsheet's quotes.
pub(super) fn has_quoted_mark(line: &str) -> bool {
    matches!(line.split('\t').nth(1), Some("\",\"" | "\";\"" | "\"\"\"\""))
}

/// The cells of a row, without the quotes that a spreadsheet added if the row is
/// `from_spreadsheet`.
///
/// A spreadsheet quotes either all its text cells or only those that need it. In a row that is
/// mostly unquoted, `"word"` is therefore a token with its own quotation marks.
pub(super) fn unquoted_cells(
    row: &str,
    from_spreadsheet: bool,
) -> impl Iterator<Item = Cow<'_, str>> {
    let filled = || row.split('\t').filter(|cell| !cell.is_empty());
    let all_are_quoted = from_spreadsheet
        && 2 * filled().filter(|cell| cell.starts_with('"')).count() > filled().count();
    row.split('\t').map(move |cell| match from_spreadsheet.then(|| unquote(cell)) {
        Some(value) if all_are_quoted || value.contains(['"', ',', ';', ' ']) => value,
        _ => cell.into(),
    })
}

/// The value of a cell. One that is not properly quoted, such as a lone `"`, stands for itself.
pub(crate) fn unquote(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.split("\"\"").all(|part| !part.contains('"')) => {
            inner.replace("\"\"", "\"").into()
        }
        _ => cell.into(),
    }
}

/// `text` with an apostrophe before it if a spreadsheet would run it as a formula. A lone sign, a
/// dash of hyphens and a number are not formulas, and stay unchanged.
///
/// Text that looks escaped already gets one more apostrophe, so that the escape can be undone.
pub(crate) fn escape_formula(text: &str) -> Cow<'_, str> {
    let unescaped = text.trim_start_matches('\'');
    let Some(rest) = unescaped.trim_start().strip_prefix(['=', '+', '-', '@']) else {
        return text.into();
    };
    if unescaped.len() < text.len() {
        return format!("'{text}").into();
    }
    let digits = rest.strip_suffix('%').unwrap_or(rest).replace([',', '.'], "");
    let is_number = text.starts_with(['+', '-'])
        && digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.parse::<f64>().is_ok();
    let is_dash = text.bytes().all(|byte| byte == b'-');
    if rest.is_empty() || is_number || is_dash { text.into() } else { format!("'{text}").into() }
}

/// Writes a table that pandas, R and spreadsheets read back row for row. Cells are quoted as in CSV, and none is a formula.
/// A row with more or fewer cells than the first is an error.
pub(crate) struct RowWriter<W: Write>(csv::Writer<W>);

impl<W: Write> RowWriter<W> {
    pub(crate) fn new(output: W, delimiter: u8) -> Self {
        Self(csv::WriterBuilder::new().delimiter(delimiter).from_writer(output))
    }

    pub(crate) fn write(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
        let escaped =
            cells.into_iter().map(|cell| CompactString::from(escape_formula(cell.as_ref())));
        // The kind of the cause must show, so that a closed pipe can be told from a failure.
        self.0.write_record(escaped).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    /// Flushes the rows, and returns the output.
    pub(crate) fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

/// A table in memory, as a [`RowWriter`] writes it.
pub(crate) struct RowText(RowWriter<Vec<u8>>);

impl RowText {
    const CANNOT_FAIL: &str = "the rows have one length, and are text in memory";

    pub(crate) fn new(delimiter: u8) -> Self {
        Self(RowWriter::new(Vec::new(), delimiter))
    }

    pub(crate) fn add(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) {
        self.0.write(cells).expect(Self::CANNOT_FAIL);
    }

    pub(crate) fn finish(self) -> String {
        String::from_utf8(self.0.finish().expect(Self::CANNOT_FAIL)).expect(Self::CANNOT_FAIL)
    }
}
