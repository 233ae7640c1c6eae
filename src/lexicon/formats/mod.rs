//! The formats in which lexicons are published. A file's format is told from its first lines.

mod apertium;
mod conllul;
mod lefff;
mod lines;
mod table;
mod tagset;
#[cfg(test)]
mod tests;
mod unimorph;

use std::borrow::Cow;

use apertium::Apertium;
use conllul::Conllul;
use lefff::Lefff;
pub(super) use lines::{Line, Lines};
use table::{Header, Table};
pub(super) use tagset::{Conversion, known_features};
use unimorph::UniMorph;

use super::spelling::TagSpelling;
use crate::error::{Error, Result};

/// How many lines decide the format.
pub(super) const SAMPLE_LINES: usize = 2000;

/// An entry as a file gives it.
pub(super) struct Row<'a> {
    pub(super) form: Cow<'a, str>,
    /// It is empty or `_` if none is given.
    pub(super) lemma: Cow<'a, str>,
    /// The text that [`Format::convert`] takes.
    pub(super) tags: Cow<'a, str>,
}

/// Why a line gives no entry.
pub(super) enum Omission {
    /// The line is valid, but describes no single word. The text names such lines, in the plural.
    Skipped(&'static str),
    /// The line is faulty, for this reason.
    Faulty(String),
}

/// What is skipped where a tag set says `skip`.
pub(super) const NOT_WORDS: &str = "affixes and placeholders";

pub(super) trait Format {
    /// The name in messages.
    fn name(&self) -> &'static str;

    fn parse<'a>(&self, line: &'a Line) -> Result<Row<'a>, Omission>;

    /// Converts the tags of a row. It is called once for each distinct text.
    fn convert(&self, tags: &str) -> Conversion;

    /// Whether a faulty line is an error. Published lexicons have a few, which users cannot mend.
    fn is_strict(&self) -> bool {
        false
    }

    /// Whether the file itself says which column has the forms and which the lemmas.
    fn names_its_columns(&self) -> bool {
        false
    }
}

/// Whether `test` holds for more than half of `items`.
fn most<T>(items: &[T], test: impl Fn(&T) -> bool) -> bool {
    2 * items.iter().filter(|item| test(item)).count() > items.len()
}

/// The format of a file that starts with `sample`. Titles and headers are removed from `sample`.
pub(super) fn detect(
    sample: &mut Vec<Line>,
    spelling: &TagSpelling,
    file: &str,
) -> Result<Box<dyn Format>> {
    if Apertium::matches(sample) {
        return Ok(Box::new(Apertium::new()));
    }
    let separates = |&separator: &char| most(sample, |line| line.text.contains(separator));
    let separator = ['\t', ',', ';'].into_iter().find(separates).unwrap_or('\t');
    let header = Header::take(sample, separator);
    let rows: Vec<_> = sample.iter().map(|line| line.cells(separator)).collect();
    if Conllul::matches(&rows) {
        return Ok(Box::new(Conllul { separator }));
    } else if let Some(format) = Lefff::detect(&rows, separator) {
        return Ok(Box::new(format));
    } else if !Table::is_certain(&rows, header.as_ref(), spelling)
        && let Some(format) = UniMorph::detect(&rows, separator, header.as_ref())
    {
        return Ok(Box::new(format));
    }
    let first = header.as_ref().map_or(sample.first().map_or(1, |line| line.number), |h| h.line);
    if header.is_none() && UniMorph::has_features_first(&rows) {
        let fault = "UniMorph's columns are lemma, form and features, unless a header names them";
        return Err(Error::input(file, first, fault));
    }
    let table = Table::new(&rows, separator, header, spelling);
    let table = table.map_err(|message| Error::input(file, first, message))?;
    if table.starts_with_unknown_header(&rows, spelling) {
        sample.remove(0);
    }
    Ok(Box::new(table))
}
