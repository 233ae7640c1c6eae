//! Writes lexicons as one table.

use std::path::Path;

use super::morphology::Lexicon;
use crate::corpus::spreadsheet::RowText;
use crate::error::Result;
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
    let mut table = RowText::new(b'\t');
    for (form, entries) in lexicon.forms.iter().filter(|(form, _)| !form.trim().is_empty()) {
        for entry in entries {
            let [upos, feats] = &lexicon.categories[entry.category as usize];
            let lemma = if entry.lemma.is_empty() { "_" } else { &entry.lemma };
            table.add([&*form, lemma, upos, feats]);
        }
    }
    Ok(table.finish())
}
