//! A line of ten columns, which is a word, a multiword token or an empty node, and the tests of its spacing.

use super::blocks::Line;
use super::finding::{Findings, quote};
use crate::corpus::split_deps;
use crate::corpus::ud::COLUMNS;

/// What the ID column says. A number that is too large to hold becomes the largest one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Id {
    Word(usize),
    /// The first and the last word of a multiword token.
    Range(usize, usize),
    /// The word before an empty node, or 0, and the node's rank after it.
    Empty(usize, usize),
    Invalid,
}

impl Id {
    pub(super) fn parse(text: &str) -> Self {
        let id = if let Some((first, last)) = text.split_once('-') {
            positive(first).zip(positive(last)).map(|(first, last)| Self::Range(first, last))
        } else if let Some((word, rank)) = text.split_once('.') {
            number(word).zip(positive(rank)).map(|(word, rank)| Self::Empty(word, rank))
        } else {
            positive(text).map(Self::Word)
        };
        id.unwrap_or(Self::Invalid)
    }
}

/// A number in ASCII digits, without a leading zero.
pub(super) fn number(text: &str) -> Option<usize> {
    if text == "0" { Some(0) } else { positive(text) }
}

pub(super) fn positive(text: &str) -> Option<usize> {
    let is_number = consists_of(text, |c| c.is_ascii_digit()) && !text.starts_with('0');
    is_number.then(|| text.parse().unwrap_or(usize::MAX))
}

/// Whether `text` has at least one character, and only such as are `allowed`.
pub(super) fn consists_of(text: &str, allowed: impl Fn(char) -> bool) -> bool {
    !text.is_empty() && text.chars().all(allowed)
}

/// The entries of FEATS, DEPS or MISC.
pub(super) fn entries(column: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    column.split('|').filter(move |_| column != "_")
}

/// White space at the edge of a column and between tokens. The validator counts the four separator controls
/// as such in these places only.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

pub(super) struct Row<'a> {
    pub(super) line: usize,
    pub(super) kind: Id,
    pub(super) columns: [&'a str; 10],
}

macro_rules! columns {
    ($($name:ident $index:literal),*) => {$(
        pub(super) fn $name(&self) -> &'a str {
            self.columns[$index]
        }
    )*};
}

impl<'a> Row<'a> {
    columns!(id 0, form 1, lemma 2, upos 3, xpos 4, feats 5, head 6, deprel 7, deps 8, misc 9);

    /// Checks each line, and returns the rows if all have ten columns.
    pub(super) fn read_all(lines: &'a [Line], found: &mut Findings) -> Option<Vec<Self>> {
        let rows = Vec::from_iter(lines.iter().filter_map(|line| Self::read(line, found)));
        (rows.len() == lines.len()).then_some(rows)
    }

    fn read(line: &'a Line, found: &mut Findings) -> Option<Self> {
        let fields = Vec::from_iter(line.text.split('\t'));
        let Ok(columns) = <[&str; 10]>::try_from(&fields[..]) else {
            let reason = format!(
                "a line needs 10 columns with tabs between them, and this has {}",
                fields.len()
            );
            found.error(line.number, "number-of-columns", reason);
            return None;
        };
        let row = Self { line: line.number, kind: Id::parse(columns[0]), columns };
        row.named_columns().for_each(|(name, value)| row.check_spacing(name, value, found));
        Some(row)
    }

    pub(super) fn named_columns(&self) -> impl Iterator<Item = (&'static str, &'a str)> {
        COLUMNS.into_iter().zip(self.columns)
    }

    pub(super) fn is_word(&self) -> bool {
        matches!(self.kind, Id::Word(_))
    }

    pub(super) fn is_empty_node(&self) -> bool {
        matches!(self.kind, Id::Empty(..))
    }

    /// Whether it is a node of the enhanced graph, which a multiword token is not.
    pub(super) fn is_node(&self) -> bool {
        self.is_word() || self.is_empty_node()
    }

    /// The head and the label of each entry of DEPS that has both.
    pub(super) fn edges(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        split_deps(self.deps())
    }

    fn check_spacing(&self, name: &str, value: &str, found: &mut Findings) {
        if value.is_empty() {
            return found.error(
                self.line,
                "empty-column",
                format!("{name} is empty; `_` stands for no value"),
            );
        }
        if !value.contains(is_space) {
            return;
        }
        let mut report =
            |test, fault| found.error(self.line, test, format!("{name} {} {fault}", quote(value)));
        if value.contains(char::is_whitespace) {
            match (name, self.kind) {
                ("FORM" | "LEMMA", Id::Range(..)) => {
                    return report(
                        "invalid-whitespace-mwt",
                        "has white space, but a multiword token is one token",
                    );
                }
                ("FORM" | "LEMMA" | "MISC", _) => {}
                _ => {
                    return report(
                        "invalid-whitespace",
                        "has white space, which only FORM, LEMMA and MISC may have",
                    );
                }
            }
        }
        if value.starts_with(is_space) {
            report("leading-whitespace", "starts with white space");
        }
        if value.ends_with(is_space) {
            report("trailing-whitespace", "ends with white space");
        }
        if value
            .chars()
            .zip(value.chars().skip(1))
            .any(|(one, next)| one.is_whitespace() && next.is_whitespace())
        {
            report("repeated-whitespace", "has two spaces in a row");
        }
    }
}
