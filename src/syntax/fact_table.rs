//! Facts from a tab-separated file, which a program names with `facts(subcat/3, "subcat.tsv").`

use std::borrow::Cow;
use std::sync::Arc;

use super::diagnostic::{Diagnostic, Span};
use super::source::Sources;
use crate::corpus::normalize;
use crate::corpus::spreadsheet::unquote;
use crate::stored::{is_table, is_table_comment};

const MAX_COLUMNS: i64 = 64;

/// The rows of one file, each of which is a fact of the predicate `name/arity`.
#[derive(Clone, Debug)]
pub(crate) struct FactTable {
    pub(crate) name: String,
    pub(crate) arity: usize,
    pub(super) file_name: String,
    file: usize,
    text: Arc<str>,
}

impl FactTable {
    /// Reads the file that is named at `span`, and checks that every row has `arity` cells.
    pub(super) fn read(
        sources: &mut Sources,
        (name, arity): (&str, i64),
        (file_name, span): (&str, Span),
    ) -> Result<Self, Diagnostic> {
        if !(1..=MAX_COLUMNS).contains(&arity) {
            return Err(Diagnostic::new(span, format!("a table has 1 to {MAX_COLUMNS} columns")));
        } else if !is_table(file_name) {
            let help = "save it with tabs between the columns, under such a name";
            return Err(Diagnostic::new(span, "the name of a table ends in `.tsv`").help(help));
        }
        let file = sources.include(file_name, span)?;
        let table = Self {
            name: name.to_owned(),
            arity: arity as usize,
            file_name: file_name.to_owned(),
            file,
            text: sources.text(file).into(),
        };
        for (line, start) in table.lines() {
            // A spreadsheet pads all rows to its widest column.
            let cells = 1 + line.trim_end().bytes().filter(|&byte| byte == b'\t').count();
            let padded = || line.split('\t').count();
            if cells > table.arity || (cells < table.arity && padded() < table.arity) {
                let message = format!("`{name}/{arity}` needs {arity} columns, not {cells}");
                let span = Span { file, start, end: start + line.len() };
                return Err(Diagnostic::new(span, message).help("columns are separated by tabs"));
            }
        }
        if table.lines().next().is_none() {
            return Err(Diagnostic::new(span, "this table has no rows"));
        }
        Ok(table)
    }

    /// The lines that are neither blank nor comments, each with its offset.
    fn lines(&self) -> impl Iterator<Item = (&str, usize)> {
        with_offsets(&self.text, '\n', 0)
            .filter(|(line, _)| !line.trim().is_empty() && !is_table_comment(line))
    }

    /// For each row, the text of each cell and where it stands.
    pub(crate) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (Cow<'_, str>, Span)>> {
        self.lines().map(|(line, start)| {
            with_offsets(line, '\t', start).take(self.arity).map(|(cell, start)| {
                (plain_text(cell), Span { file: self.file, start, end: start + cell.len() })
            })
        })
    }
}

fn with_offsets(text: &str, mark: char, mut offset: usize) -> impl Iterator<Item = (&str, usize)> {
    text.split(mark).map(move |part| {
        offset += part.len() + 1;
        (part, offset - part.len() - 1)
    })
}

/// A cell as guards see the columns of words: in NFC, with plain quotes and without invisible characters.
fn plain_text(cell: &str) -> Cow<'_, str> {
    match unquote(cell.trim()) {
        Cow::Borrowed(text) => normalize(text),
        Cow::Owned(text) => normalize(&text).into_owned().into(),
    }
}
