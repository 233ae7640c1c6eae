//! The tests of the attributes in the MISC column. Those of `SpaceAfter` are with the tests of the text.

use super::finding::{Findings, quote};
use super::row::{Row, entries};

/// The attributes that UD documents, each of which a row may have once.
const KNOWN: [&str; 8] =
    ["SpaceAfter", "Lang", "Translit", "LTranslit", "Gloss", "LId", "LDeriv", "Ref"];

pub(super) fn check(row: &Row, found: &mut Findings) {
    let mut counts = [0_usize; KNOWN.len()];
    for entry in entries(row.misc()) {
        let (name, value) = entry.split_once('=').unwrap_or((entry, ""));
        if entry.is_empty() {
            found.warning(
                row.line,
                "empty-misc",
                "MISC has an empty entry; a `|` always separates two entries",
            );
        } else if name.is_empty() {
            found.warning(
                row.line,
                "empty-misc-key",
                format!("{} in MISC has no name", quote(entry)),
            );
        }
        if name.trim() != name || value.trim() != value {
            let reason =
                format!("{} in MISC has white space around its name or its value", quote(entry));
            found.warning(row.line, "misc-extra-space", reason);
        }
        match KNOWN.iter().position(|known| known.eq_ignore_ascii_case(name.trim())) {
            Some(index) if KNOWN[index] == name => counts[index] += 1,
            Some(index) => {
                let reason =
                    format!("{} in MISC is probably meant to be `{}`", quote(name), KNOWN[index]);
                found.warning(row.line, "misc-attr-typo", reason);
            }
            None => {}
        }
    }
    for (name, _) in KNOWN.iter().zip(counts).filter(|&(_, count)| count > 1) {
        found.error(row.line, "repeated-misc", format!("MISC has `{name}` more than once"));
    }
}
