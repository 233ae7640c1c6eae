//! What the readers of lines share: a limit on a line's length, and byte order marks.

use std::io::{self, BufRead, Read};

pub(crate) const BOM: &str = "\u{feff}";
/// The fault of a file that no option can decode, such as a lexicon or a grammar.
pub(crate) const SAVE_AS_UTF8: &str = "not UTF-8; save the file as UTF-8";
pub(crate) const CR_ALONE: &str = "lines must end in LF or CRLF, not in CR alone";

/// Appends the input up to and including the byte `end` to `bytes`, and returns true. If more than
/// `limit` bytes come before `end`, it appends only the start of them, and returns false.
pub(crate) fn read_within(
    input: &mut impl BufRead,
    end: u8,
    limit: usize,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    let count = input.take(limit as u64 + 1).read_until(end, bytes)?;
    Ok(count <= limit || bytes.last() == Some(&end))
}

/// A line without the byte order marks at its start. Files that were joined with `cat` have them in the middle.
pub(crate) fn without_bom(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.strip_prefix(BOM.as_bytes()) {
        line = rest;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_be_as_long_as_the_limit() {
        let read = |text: &str| {
            let mut bytes = Vec::new();
            (read_within(&mut text.as_bytes(), b'\n', 3, &mut bytes).unwrap(), bytes.len())
        };
        assert_eq!(
            ["", "abc", "abc\nd", "abcde\n"].map(read),
            [(true, 0), (true, 3), (true, 4), (false, 4)]
        );
    }
}
