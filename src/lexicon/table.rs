//! Reads morphological lexicons from tables and from CoNLL-U, and writes them as tables.

use std::io::{BufRead, Read};
use std::path::Path;

use super::jackknifed::sentence_hash;
use super::morphology::{Builder, Lexicon};
use crate::corpus::limits::MAX_TOKEN_BYTES;
use crate::{Error, InputFormat, Observer, Reader, Result, open_input};

const MAX_LINE_BYTES: usize = 4 * MAX_TOKEN_BYTES;

/// Gives the trimmed, tab-separated fields of each line that is neither blank nor a comment.
/// An error of `each` is the fault of that line.
pub(super) fn for_each_row(
    path: &Path,
    mut each: impl FnMut(&[&str]) -> Result<(), String>,
) -> Result<()> {
    let (name, mut input, mut bytes) = (path.display().to_string(), open_input(path)?, Vec::new());
    for number in 1.. {
        bytes.clear();
        let read = input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        let fault = |message: String| Error::input(&name, number, message);
        match read.map_err(|cause| Error::io(&name, cause))? {
            0 => break,
            length if length > MAX_LINE_BYTES => {
                return Err(fault(format!(
                    "the line is longer than the limit of {MAX_LINE_BYTES} bytes"
                )));
            }
            _ => {}
        }
        let line = std::str::from_utf8(&bytes).ok().filter(|line| !line.contains('\0'));
        let line = line
            .ok_or_else(|| fault("not UTF-8".into()))?
            .trim_start_matches('\u{feff}')
            .trim_end();
        if line.contains('\r') {
            return Err(fault("lines must end in LF or CRLF, not in CR alone".into()));
        }
        // `#` and hashtags are forms too, so a comment has no tab.
        if !line.is_empty() && (!line.starts_with('#') || line.contains('\t')) {
            each(&line.split('\t').map(str::trim).collect::<Vec<_>>()).map_err(fault)?;
        }
    }
    Ok(())
}

fn is_header(fields: &[&str]) -> bool {
    let layouts =
        ["form upos", "form lemma upos", "form lemma upos feats", "form lemma upos xpos feats"];
    layouts.contains(&fields.join(" ").trim_start_matches(['#', ' ']).to_lowercase().as_str())
}

/// The form, lemma, UPOS and FEATS in a row of a table.
fn columns<'a>(fields: &[&'a str]) -> Result<[&'a str; 4], String> {
    let columns = match *fields {
        [form, upos] => [form, "_", upos, "_"],
        [form, lemma, upos] => [form, lemma, upos, "_"],
        [form, lemma, upos, feats] | [form, lemma, upos, _, feats] => [form, lemma, upos, feats],
        _ => {
            let hint = if fields.len() == 10 {
                "; the name of a CoNLL-U file must end in .conllu"
            } else {
                ""
            };
            let found = fields.len();
            return Err(format!(
                "expected FORM, LEMMA, UPOS and FEATS between tabs, but found {found} columns{hint}"
            ));
        }
    };
    let [form, _, upos, feats] = columns;
    if form.is_empty() || upos.is_empty() || upos == "_" {
        return Err("an entry needs a form and a UPOS".into());
    } else if upos.contains('=') {
        return Err(format!("`{upos}` is no UPOS; the columns are FORM, LEMMA, UPOS and FEATS"));
    } else if feats != "_" && !feats.split('|').all(|feature| feature.contains('=')) {
        return Err(format!("`{feats}` is no FEATS column, such as `Case=Nom|Number=Sing` or `_`"));
    }
    Ok(columns)
}

impl Lexicon {
    /// Reads and merges files, gzipped or not: CoNLL-U if the name says so, and tables otherwise.
    pub(crate) fn read(paths: &[impl AsRef<Path>], observer: &dyn Observer) -> Result<Self> {
        let mut builder = Builder::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let mut entries = 0;
            let mut add = |builder: &mut Builder, columns: [&str; 4]| {
                builder.add(columns, 1);
                entries += 1usize;
            };
            if InputFormat::guess(path) == InputFormat::Conllu {
                for sentence in Reader::open(path, InputFormat::Conllu, observer)? {
                    let sentence = sentence?;
                    builder.sentences.push(sentence_hash(&sentence));
                    for word in sentence.words.iter().filter(|word| word.upos != "_") {
                        add(&mut builder, [word.form(), word.lemma(), word.upos(), word.feats()]);
                    }
                }
            } else {
                let mut width = None;
                for_each_row(path, |fields| {
                    if width.is_none() && is_header(fields) {
                        return Ok(());
                    }
                    add(&mut builder, columns(fields)?);
                    // A lost or stray tab would shift the columns. Only FEATS may be left out.
                    let own = if fields.len() == 3 { 4 } else { fields.len() };
                    match *width.get_or_insert(own) == own {
                        true => Ok(()),
                        false => Err("this line has other columns than the first entry".into()),
                    }
                })?;
            }
            if entries == 0 {
                return Err(Error::Invalid(format!(
                    "{}: this lexicon has no word with a UPOS",
                    path.display()
                )));
            }
        }
        let lexicon = builder.finish();
        observer.note(format!("the lexicon has {} forms", lexicon.forms.len()));
        Ok(lexicon)
    }
}

/// Merges morphological lexicons, given as tables or CoNLL-U files, into one table of FORM, LEMMA,
/// UPOS and FEATS. With a bilingual `word_list`, the table is in the language of its second column.
pub fn lexicon_table(
    files: &[impl AsRef<Path>],
    word_list: Option<&Path>,
    observer: &dyn Observer,
) -> Result<String> {
    let mut lexicon = Lexicon::read(files, observer)?;
    if let Some(path) = word_list {
        lexicon = lexicon.translate(path, observer)?;
    }
    let rows = lexicon.rows().filter(|([form, ..], _)| !form.trim().is_empty());
    let line = |([form, lemma, upos, feats], _): ([&str; 4], u32)| {
        format!("{form}\t{}\t{upos}\t{feats}\n", if lemma.is_empty() { "_" } else { lemma })
    };
    Ok(rows.map(line).collect())
}
