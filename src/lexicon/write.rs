//! Writes lexicons as one table.

use std::path::Path;

use super::morphology::Lexicon;
use crate::corpus::spreadsheet::escape_formula;
use crate::error::{Error, Result};
use crate::progress::Observer;

/// Merges morphological lexicons and CoNLL-U files into one table of FORM, LEMMA, UPOS and FEATS.
/// With a bilingual `word_list`, the table is in the language of its second column.
///
/// Cells are quoted as in CSV, and an apostrophe precedes one that a spreadsheet would run as a
/// formula. Both are undone when the table is read as a lexicon.
pub fn lexicon_table(
    files: &[impl AsRef<Path>],
    word_list: Option<&Path>,
    observer: &dyn Observer,
) -> Result<String> {
    let mut lexicon = Lexicon::read(files, observer)?;
    if let Some(path) = word_list {
        lexicon = lexicon.translate(path, observer)?;
    }
    let unwritable = |cause: &dyn std::error::Error| Error::Invalid(cause.to_string());
    let mut table = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    for (form, entries) in lexicon.forms.iter().filter(|(form, _)| !form.trim().is_empty()) {
        for entry in entries {
            let [upos, feats] = &lexicon.categories[entry.category as usize];
            let lemma = if entry.lemma.is_empty() { "_" } else { &entry.lemma };
            let cells = [&*form, lemma, upos, feats].map(escape_formula);
            let cells = cells.iter().map(|cell| cell.as_bytes());
            table.write_record(cells).map_err(|cause| unwritable(&cause))?;
        }
    }
    let bytes = table.into_inner().map_err(|cause| unwritable(&cause))?;
    String::from_utf8(bytes).map_err(|cause| unwritable(&cause))
}
