//! The tests of the ID column: words count up from 1, and multiword tokens and empty nodes stand in
//! their places.

use std::collections::BTreeMap;

use super::finding::{Findings, quote};
use super::row::{Id, Row};

/// Says whether the IDs are right.
pub(super) fn check(rows: &[Row], found: &mut Findings) -> bool {
    let are_in_order = found.passes(|found| {
        let tokens = check_places(rows, found);
        check_sequence(rows, found);
        let words = rows.iter().filter(|row| row.is_word()).count();
        tokens.iter().for_each(|token| token.check_bounds(words, found));
    });
    are_in_order && found.passes(|found| check_overlaps(rows, found))
}

/// A multiword token, or a word that is outside of one.
struct Token<'a> {
    row: &'a Row<'a>,
    first: usize,
    last: usize,
}

impl Token<'_> {
    fn check_bounds(&self, words: usize, found: &mut Findings) {
        let Self { row, first, last } = *self;
        if last < first {
            found.error(
                row.line,
                "reversed-word-interval",
                format!("the range {} ends before it starts", quote(row.id())),
            );
        } else if last > words {
            let reason = format!(
                "{} goes beyond {words}, the number of words in the sentence",
                quote(row.id())
            );
            found.error(row.line, "word-interval-out", reason);
        }
    }
}

/// Checks that each row may follow those before it, and returns the tokens.
fn check_places<'a>(rows: &'a [Row], found: &mut Findings) -> Vec<Token<'a>> {
    let (mut tokens, mut word, mut rank) = (Vec::<Token>::new(), 0, 0);
    for row in rows {
        let mut report =
            |test, fault: &str| found.error(row.line, test, format!("{} {fault}", quote(row.id())));
        match row.kind {
            Id::Invalid => report("invalid-word-id", "is not an ID such as `3`, `3-4` or `3.1`"),
            Id::Word(id) => {
                (word, rank) = (id, 0);
                if !tokens.last().is_some_and(|token| (token.first..=token.last).contains(&id)) {
                    tokens.push(Token { row, first: id, last: id });
                }
            }
            Id::Range(first, last) => {
                rank = 0;
                if first > word {
                    tokens.push(Token { row, first, last });
                } else {
                    report("misplaced-word-interval", "must come before the first of its words");
                }
            }
            Id::Empty(..) => {
                rank += 1;
                if row.kind != Id::Empty(word, rank) {
                    report(
                        "misplaced-empty-node",
                        &format!("stands where an empty node must be `{word}.{rank}`"),
                    );
                } else if tokens.last().is_some_and(|token| word < token.first) {
                    report(
                        "misplaced-empty-node",
                        "must come before the line of the multiword token",
                    );
                }
            }
        }
    }
    tokens
}

fn check_sequence(rows: &[Row], found: &mut Findings) {
    let mut words = rows.iter().filter(|row| row.is_word()).zip(1..);
    if let Some((row, expected)) = words.find(|(row, expected)| row.kind != Id::Word(*expected)) {
        let reason = format!(
            "words count up from 1, but line {} has {} in place of `{expected}`",
            row.line,
            quote(row.id())
        );
        found.error(rows[0].line, "word-id-sequence", reason);
    }
}

fn check_overlaps(rows: &[Row], found: &mut Findings) {
    // This maps the first word of each stretch that ranges cover to its last word. No two stretches overlap.
    let mut covered = BTreeMap::new();
    for row in rows {
        let Id::Range(mut first, mut last) = row.kind else { continue };
        let stretches = covered.len();
        while let Some((&start, &end)) =
            covered.range(..=last).next_back().filter(|(_, end)| **end >= first)
        {
            covered.remove(&start);
            (first, last) = (first.min(start), last.max(end));
        }
        if covered.len() < stretches {
            let reason =
                format!("{} shares a word with an earlier multiword token", quote(row.id()));
            found.error(row.line, "overlapping-word-intervals", reason);
        }
        covered.insert(first, last);
    }
}
