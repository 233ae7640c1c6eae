//! Recognises the format of a lexicon from its first lines.

use super::apertium::Apertium;
use super::conllul::Conllul;
use super::format::{Format, most};
use super::lefff::Lefff;
use super::lines::NumberedLine;
use super::spelling::TagSpelling;
use super::table::{Header, Sample, UdTable};
use super::unimorph::UniMorph;
use crate::error::{Error, Result};

/// How many lines decide the format.
pub(crate) const SAMPLE_LINES: usize = 2000;

/// The format that a file was found to have.
pub(crate) struct Detected {
    pub(crate) format: Box<dyn Format>,
    /// The name in messages.
    pub(crate) name: &'static str,
    /// Whether the file itself says which column has the forms and which the lemmas.
    pub(crate) names_columns: bool,
    /// Whether a faulty line is an error. Published lexicons have a few, which users cannot mend.
    pub(crate) is_strict: bool,
}

/// The format of a file that starts with `lines`. Titles and headers are removed from `lines`.
pub(crate) fn detect(
    lines: &mut Vec<NumberedLine>,
    spelling: &TagSpelling,
    file: &str,
) -> Result<Detected> {
    let named = |name, format| Detected { format, name, names_columns: true, is_strict: false };
    if Apertium::matches(lines) {
        return Ok(named("an expanded Apertium dictionary", Box::new(Apertium::new())));
    }
    let separates = |&separator: &char| most(lines, |line| line.text.contains(separator));
    let separator = ['\t', ',', ';'].into_iter().find(separates).unwrap_or('\t');
    let header = Header::take(lines, separator);
    let rows: Vec<_> = lines.iter().map(|line| line.cells(separator)).collect();
    let sample = Sample { rows: &rows, separator, header: header.as_ref(), spelling };
    let names_columns = header.is_some();
    if Conllul::matches(&rows) {
        return Ok(named("CoNLL-UL", Box::new(Conllul { separator })));
    } else if let Some(format) = Lefff::detect(&rows, separator) {
        return Ok(Detected { names_columns: false, ..named("the Lefff", Box::new(format)) });
    } else if !UdTable::is_certain(&sample)
        && let Some(format) = UniMorph::detect(&sample)
    {
        return Ok(Detected { names_columns, ..named("UniMorph", Box::new(format)) });
    }
    let first = header.as_ref().map_or(lines.first().map_or(1, |line| line.number), |h| h.line);
    if header.is_none() && UniMorph::has_features_first(&rows) {
        let fault = "UniMorph's columns are lemma, form and features, unless a header names them";
        return Err(Error::input(file, first, fault));
    }
    let table = UdTable::new(&sample).map_err(|message| Error::input(file, first, message))?;
    if table.has_unknown_header(&sample) {
        lines.remove(0);
    }
    Ok(Detected { format: Box::new(table), name: "a table", names_columns, is_strict: true })
}
