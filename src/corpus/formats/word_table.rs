//! Tables with a row for each word.

use std::ops::Range;

use compact_str::ToCompactString;

use crate::corpus::comments::{Place, Starts};
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};

/// The columns of every table. The first three are the same for all words of a sentence.
const COLUMNS: [&str; 16] = [
    "doc_id",
    "par_id",
    "sent_id",
    "id",
    "form",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "head",
    "deprel",
    "deps",
    "misc",
    "multiword",
    "start",
    "end",
];
const NUMBER_COLUMNS: [&str; 4] = ["id", "head", "start", "end"];

/// A value of a [`WordTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    /// No value, which is `_` in CoNLL-U.
    Empty,
    /// An ID or an offset.
    Number(usize),
    /// Any other value.
    Text(&'a str),
}

/// Gives each word of a series of sentences a row, with its document, its sentence and its offsets.
///
/// The first sentence decides which further columns there are: those of CoNLL-U Plus, and the
/// [fields](crate::io::Fields::keep) that are carried along.
#[derive(Clone, Debug, Default)]
pub struct WordTable {
    place: Place,
    sentences: usize,
    extra_columns: Vec<String>,
    fields: Vec<String>,
}

fn text(column: &str) -> Cell<'_> {
    if column == "_" { Cell::Empty } else { Cell::Text(column) }
}

/// The offsets of a token, which a file has in MISC.
fn offsets(token: &Word) -> Option<Range<usize>> {
    token.span().or_else(|| {
        let (start, end) = token.misc_field("TokenRange")?.split_once(':')?;
        Some(
            start.parse::<isize>().ok()?.try_into().ok()?
                ..end.parse::<isize>().ok()?.try_into().ok()?,
        )
    })
}

impl WordTable {
    /// The name of each column, and whether it holds numbers. A further column whose name is taken
    /// gets `field_` before it.
    pub fn columns(&self) -> Vec<(String, bool)> {
        let mut columns =
            Vec::from(COLUMNS.map(|name| (name.to_owned(), NUMBER_COLUMNS.contains(&name))));
        for mut name in self.extra_columns.iter().chain(&self.fields).cloned() {
            while columns.iter().any(|(taken, _)| taken.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, "field_");
            }
            columns.push((name, false));
        }
        columns
    }

    /// Calls `visit` with the row of each word of the next sentence. Fails if the sentence has
    /// further columns that the first one did not have.
    pub fn add(&mut self, sentence: &Sentence, mut visit: impl FnMut(&[Cell])) -> Result<()> {
        self.place.advance(&Starts::of(sentence));
        self.sentences += 1;
        let Place { document, paragraph } = &self.place;
        let extra_columns = || sentence.extra_columns.iter().flat_map(|names| names.split(' '));
        let fields = || document.fields.iter().map(|(name, _)| name.as_str());
        if self.sentences == 1 {
            self.extra_columns = extra_columns().map(String::from).collect();
            self.fields = fields().map(String::from).collect();
        } else if !extra_columns().eq(&self.extra_columns)
            || !fields().all(|name| self.fields.iter().any(|it| it == name))
        {
            let (file, line) = sentence.origin();
            return Err(Error::Invalid(format!(
                "{file}:{line}: the sentence has other columns or fields than the first one of the table"
            )));
        }
        let number = self.sentences.to_compact_string();
        let ids = [
            document.id.as_deref(),
            paragraph.as_deref(),
            sentence.comment("sent_id").or(Some(&number)),
        ];
        let value = |name: &String| {
            document.fields.iter().find(|field| field.0 == *name).map(|field| &*field.1)
        };
        let values = self.fields.iter().map(|name| value(name).filter(|value| !value.is_empty()));
        let values: Vec<_> = values.map(|value| value.map_or(Cell::Empty, Cell::Text)).collect();
        let mut row = Vec::from(ids.map(|id| id.map_or(Cell::Empty, Cell::Text)));
        for token in sentence.tokens() {
            let span = offsets(token.line);
            for index in token.words.clone() {
                let word = &sentence.words[index];
                let number = |number: Option<usize>| number.map_or(Cell::Empty, Cell::Number);
                row.truncate(ids.len());
                row.extend([
                    Cell::Number(index + 1),
                    Cell::Text(&word.form),
                    if word.form == "_" { Cell::Text(&word.lemma) } else { text(&word.lemma) },
                    text(&word.upos),
                    text(&word.xpos),
                    text(&word.feats),
                    number(word.head),
                    text(&word.deprel),
                    text(&word.deps),
                    text(&word.misc),
                    if token.is_multiword { Cell::Text(token.form()) } else { Cell::Empty },
                    number(span.as_ref().map(|span| span.start)),
                    number(span.as_ref().map(|span| span.end)),
                ]);
                let extra = word.extra.iter().flat_map(|values| values.split('\t')).map(text);
                row.extend(
                    extra.chain(std::iter::repeat(Cell::Empty)).take(self.extra_columns.len()),
                );
                row.extend(&values);
                visit(&row);
            }
        }
        Ok(())
    }
}
