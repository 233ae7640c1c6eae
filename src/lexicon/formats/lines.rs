//! The lines of a lexicon or a word list, and their cells.

use std::borrow::Cow;
use std::io::BufRead;
use std::path::Path;

use crate::corpus::files::{CR_ALONE, SAVE_AS_UTF8, read_within, without_bom};
use crate::corpus::limits::MAX_TOKEN_BYTES;
use crate::corpus::limits::too_long;
use crate::corpus::open_input;
use crate::corpus::spreadsheet::unquote;
use crate::error::{Error, Result};

const MAX_ENTRY_BYTES: usize = 4 * MAX_TOKEN_BYTES;

pub(crate) struct NumberedLine {
    pub(crate) number: usize,
    pub(crate) text: String,
}

impl NumberedLine {
    /// The trimmed cells, without the quotes that a spreadsheet adds.
    pub(crate) fn cells(&self, separator: char) -> Vec<Cow<'_, str>> {
        // Between tabs, a lone quotation mark is a word. Between commas, it opens a cell.
        if separator == '\t' || !self.text.contains('"') {
            // No entry has an empty form, so `""` in the first cell is a form, not an empty cell.
            let is_literal = self.text.starts_with("\"\"\t");
            let cells = self.text.split(separator).map(str::trim);
            return cells.map(if is_literal { Cow::from } else { unquote }).collect();
        }
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).delimiter(separator as u8).buffer_capacity(self.text.len());
        let record = builder.from_reader(self.text.as_bytes()).into_records().flatten().next();
        record.iter().flatten().map(|cell| cell.trim().to_owned().into()).collect()
    }

    /// `#` and hashtags are forms too, so a line with several cells is not a comment.
    fn is_comment(&self) -> bool {
        let text = self.text.trim_end();
        let has_cells = text.contains('\t') || (!text.contains(' ') && text.contains([',', ';']));
        text.starts_with('#') && !has_cells
    }

    /// Whether the line is empty, or is a spreadsheet's row of empty cells.
    fn is_blank(&self) -> bool {
        let text = self.text.trim();
        text.split('\t').all(|cell| matches!(cell, "" | "\"\""))
            || [',', ';'].into_iter().any(|separator| text.chars().all(|c| c == separator))
    }
}

/// The lines of a file that are neither blank nor comments.
pub(crate) struct Lines {
    input: Box<dyn BufRead + Send>,
    file: String,
    number: usize,
}

impl Lines {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Ok(Self { input: open_input(path)?, file: path.display().to_string(), number: 0 })
    }

    fn read(&mut self) -> Result<Option<NumberedLine>> {
        let mut bytes = Vec::new();
        let fits = read_within(&mut self.input, b'\n', MAX_ENTRY_BYTES, &mut bytes);
        let fits = fits.map_err(|cause| Error::io(&self.file, cause))?;
        if bytes.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        let fault = |message: &str| Error::input(&self.file, self.number, message);
        if bytes.trim_ascii_end().contains(&b'\r') {
            return Err(fault(CR_ALONE));
        } else if !fits {
            return Err(fault(&too_long("the line", MAX_ENTRY_BYTES)));
        }
        let text = str::from_utf8(without_bom(&bytes)).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| fault(SAVE_AS_UTF8))?;
        let text = text.trim_end_matches(['\r', '\n']);
        Ok(Some(NumberedLine { number: self.number, text: text.to_owned() }))
    }
}

impl Iterator for Lines {
    type Item = Result<NumberedLine>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.read() {
                Ok(Some(line)) if line.is_blank() || line.is_comment() => {}
                other => return other.transpose(),
            }
        }
    }
}
