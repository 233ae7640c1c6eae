//! CoNLL-UL, the format of UDLexicons (More and others 2018).
//!
//! A word's line has the columns FROM, TO, FORM, LEMMA, UPOS, CPOS, FEATS and MISC. A token of
//! several words has a line with a range such as `0-2`, which the lines of its words follow.

use std::borrow::Cow;

use super::format::{Format, Omission, RawEntry, most};
use super::lines::NumberedLine;

pub(super) struct Conllul {
    pub(super) separator: char,
}

fn is_number(cell: &str) -> bool {
    cell.parse::<u32>().is_ok()
}

fn is_word(cells: &[Cow<str>]) -> bool {
    cells.len() >= 7 && is_number(&cells[0]) && is_number(&cells[1])
}

impl Conllul {
    pub(super) fn matches(rows: &[Vec<Cow<str>>]) -> bool {
        most(rows, |row| is_word(row))
    }
}

impl Format for Conllul {
    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission> {
        let cells = line.cells(self.separator);
        let range = cells.first().and_then(|cell| cell.split_once('-'));
        if is_word(&cells) {
            let tags = format!("{}\t{}", cells[4], cells[6]).into();
            Ok(RawEntry { form: cells[2].clone(), lemma: cells[3].clone(), tags })
        } else if range.is_some_and(|(from, to)| is_number(from) && is_number(to)) {
            Err(Omission::Skipped("tokens of several words, whose words are kept"))
        } else {
            Err(Omission::Faulty("expected FROM, TO, FORM, LEMMA, UPOS, CPOS and FEATS".into()))
        }
    }
}
