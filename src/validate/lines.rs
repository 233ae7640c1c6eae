//! The tests of whole lines: their characters, and their order in a sentence.

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::blocks::Line;
use super::finding::{Findings, quote};

/// Checks the lines of one block. If they have the shape of a sentence, it returns the comments, and the
/// lines between those and the blank line.
pub(super) fn check<'a>(
    block: &'a [Line],
    found: &mut Findings,
) -> Option<(&'a [Line], &'a [Line])> {
    block.iter().for_each(|line| check_characters(line, found));
    let (last, before_last) = block.split_last()?;
    let lines = if last.is_blank() { before_last } else { block };
    let (comments, body) =
        lines.split_at(lines.iter().take_while(|line| line.is_comment()).count());
    let has_only_rows = found.passes(|found| body.iter().for_each(|line| check_kind(line, found)));
    let has_rows = body.iter().any(Line::is_row);
    check_end(last, has_rows, found);
    (has_rows && has_only_rows).then_some((comments, body))
}

fn check_characters(Line { number, text }: &Line, found: &mut Findings) {
    if text.is_ascii() {
        return;
    }
    if let Some(at) = text.chars().position(|c| c == char::REPLACEMENT_CHARACTER) {
        let reason = format!(
            "character {} is not UTF-8, or is U+FFFD, which marks a lost character",
            at + 1
        );
        found.error(*number, "invalid-utf", reason);
    }
    if !is_nfc(text) {
        let same =
            text.chars().zip(text.nfc()).take_while(|(given, normal)| given == normal).count();
        let rest = quote(&String::from_iter(text.chars().skip(same).take_while(|&c| c != '\t')));
        let reason =
            format!("the line leaves Unicode's normal form NFC at character {}: {rest}", same + 1);
        found.error(*number, "unicode-normalization", reason);
    }
}

/// Checks a line that follows the comments.
fn check_kind(line: &Line, found: &mut Findings) {
    if line.is_comment() {
        found.error(
            line.number,
            "misplaced-comment",
            "comments must come before the first word of their sentence",
        );
    } else if line.text.starts_with('\u{feff}') {
        found.error(
            line.number,
            "invalid-line",
            "the line starts with a byte order mark, which CoNLL-U does not allow",
        );
    } else if !line.is_row() {
        let reason = format!("{} is neither a comment nor a line with an ID", quote(&line.text));
        found.error(line.number, "invalid-line", reason);
    }
}

fn check_end(last: &Line, has_rows: bool, found: &mut Findings) {
    if !last.is_blank() {
        return found.error(
            last.number,
            "missing-empty-line",
            "a blank line must follow the last sentence too",
        );
    }
    if !last.text.is_empty() {
        found.error(
            last.number,
            "pseudo-empty-line",
            "this line looks blank, but has white space in it",
        );
    }
    if !has_rows {
        found.error(
            last.number,
            "empty-sentence",
            "no word comes before this blank line; each sentence ends with just one",
        );
    }
}
