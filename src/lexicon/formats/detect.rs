//! Recognises the format of a lexicon from its first lines.

use super::apertium::Apertium;
use super::conllul::Conllul;
use super::format::{Format, most};
use super::lefff::Lefff;
use super::lines::NumberedLine;
use super::spelling::TagSpelling;
use super::table::{Header, UdTable};
use super::unimorph::UniMorph;
use crate::error::{Error, Result};

/// How many lines decide the format.
pub(crate) const SAMPLE_LINES: usize = 2000;

/// The format of a file that starts with `sample`. Titles and headers are removed from `sample`.
pub(crate) fn detect(
    sample: &mut Vec<NumberedLine>,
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
    } else if !UdTable::is_certain(&rows, header.as_ref(), spelling)
        && let Some(format) = UniMorph::detect(&rows, separator, header.as_ref())
    {
        return Ok(Box::new(format));
    }
    let first = header.as_ref().map_or(sample.first().map_or(1, |line| line.number), |h| h.line);
    if header.is_none() && UniMorph::has_features_first(&rows) {
        let fault = "UniMorph's columns are lemma, form and features, unless a header names them";
        return Err(Error::input(file, first, fault));
    }
    let table = UdTable::new(&rows, separator, header, spelling);
    let table = table.map_err(|message| Error::input(file, first, message))?;
    if table.starts_with_unknown_header(&rows, spelling) {
        sample.remove(0);
    }
    Ok(Box::new(table))
}
