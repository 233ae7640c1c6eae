//! The input formats, and how to recognise them by a file's name or its first lines.

use std::io::BufRead;
use std::path::Path;

use strum::{Display, EnumString, VariantNames};

use super::columns::{declared_names, is_header};
use super::spreadsheet::unquote;
use crate::corpus::files::{Peeked, extension, peek};
use crate::error::{Error, Result};

/// How far to look for the first line that is not a comment.
const MAX_PEEKED_BYTES: usize = 256 << 10;

/// How input is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum InputFormat {
    /// Raw text, with blank lines between paragraphs.
    Text,
    /// Raw text with one sentence a line.
    Lines,
    /// One sentence a line, with spaces between its tokens and blank lines between paragraphs.
    Horizontal,
    /// One token a line, with a blank line after each sentence.
    Vertical,
    /// CoNLL-U, CoNLL-U Plus or CoNLL-X.
    Conllu,
    /// JSON Lines: an object with the text of a document on each line.
    Jsonl,
    /// A table with a header, and the text of a document in each row. Commas or semicolons part the cells.
    Csv,
    /// The same with tabs between the cells.
    Tsv,
    /// XML, such as TEI.
    #[strum(to_string = "xml", serialize = "tei")]
    Xml,
    /// HTML.
    Html,
    /// Markdown.
    Markdown,
}

impl InputFormat {
    /// The format that a name's ending shows, such as `.conllu`, `.csv` or `.md`, compressed or not.
    /// Any other name stands for raw text.
    pub fn guess(path: impl AsRef<Path>) -> Self {
        match extension(path.as_ref()).as_str() {
            "conllu" | "conll" | "conllx" | "conllup" | "cupt" => Self::Conllu,
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "xml" | "tei" | "xhtml" | "nxml" => Self::Xml,
            "html" | "htm" => Self::Html,
            "md" | "markdown" => Self::Markdown,
            _ => Self::Text,
        }
    }

    /// Whether only a tokenizer can read this format.
    pub fn is_raw(self) -> bool {
        !matches!(self, Self::Horizontal | Self::Vertical | Self::Conllu)
    }

    /// Whether the format has records with [`Fields`](crate::io::Fields).
    pub(crate) fn has_fields(self) -> bool {
        matches!(self, Self::Jsonl | Self::Csv | Self::Tsv)
    }

    /// Whether the text has to be taken out of records or markup.
    pub(crate) fn is_document(self) -> bool {
        self.has_fields() || matches!(self, Self::Xml | Self::Html | Self::Markdown)
    }

    /// Whether each paragraph or line can be answered before more of the input has arrived.
    pub(crate) fn is_interactive(self) -> bool {
        matches!(self, Self::Text | Self::Lines | Self::Jsonl)
    }
}

/// Which lines that start with `#` are passed over in the search for a line of CoNLL-U.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SkippedComments {
    AnyComment,
    /// Only the comments that CoNLL-U defines. Another program may be waiting for the answer to any other line.
    KnownComments,
}

/// Whether a stream holds CoNLL-U, and the stream from its start. The answer does not depend on
/// the pieces in which the stream arrives.
pub(crate) fn detect_conllu<R: BufRead>(
    input: R,
    name: &str,
    patience: SkippedComments,
) -> Result<(bool, Peeked<R>)> {
    peek(input, |start, ended| is_conllu(start, ended, patience))
        .map_err(|cause| Error::io(name, cause))
}

/// Decides by the first line that is not a comment. Returns `None` until that line is complete.
fn is_conllu(start: &[u8], ended: bool, patience: SkippedComments) -> Option<bool> {
    let text = String::from_utf8_lossy(&start[..start.len().min(MAX_PEEKED_BYTES)]);
    let mut has_sentence_comment = false;
    for line in text.split_inclusive(['\n', '\r']) {
        if !ended && !line.ends_with(['\n', '\r']) {
            break;
        }
        let line = line.trim_start_matches('\u{feff}').trim_start();
        let first = unquote(line.split('\t').next().unwrap_or(line).trim_end());
        if declared_names(&first).is_some() || is_header(line) {
            return Some(true);
        } else if first.starts_with('#') {
            has_sentence_comment |= first.starts_with("# sent_id") || first.starts_with("# text =");
            let is_known =
                has_sentence_comment || first.starts_with("# new") || first.contains(" = ");
            if patience == SkippedComments::KnownComments && !is_known {
                return Some(false);
            }
        } else if !first.is_empty() {
            let cells: Vec<_> = line.split('\t').map(|cell| unquote(cell.trim())).collect();
            // Six columns could be any table, so one of them must also be `_`.
            let has_columns =
                cells.len() == 10 || (cells.len() >= 6 && cells.contains(&"_".into()));
            let has_id = first.starts_with(|c: char| c.is_ascii_digit());
            let starts_sentence = has_sentence_comment && first.starts_with('1');
            return Some(has_id && (has_columns || starts_sentence));
        }
    }
    (ended || start.len() >= MAX_PEEKED_BYTES).then_some(false)
}
