//! Tab-separated text as spreadsheets save and open it.
//!
//! CoNLL-U has no quoting, and a token may be `"` or `"word"`. So cells are unquoted only where
//! the file shows that a spreadsheet wrote it.

use std::borrow::Cow;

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
