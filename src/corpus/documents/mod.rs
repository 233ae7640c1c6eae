//! Reads the text of documents: records with a field of text, and marked-up files.
//!
//! Each reader gives [`TextBlock`]s, which a tokenizer then reads. The readers of markup pass their
//! elements and text to an `Outline`, which decides where blocks end.

mod block;
mod delimited;
mod elements;
mod entities;
mod html;
mod json_lines;
mod layout;
mod markdown;
mod outline;
mod records;
mod source;
mod xml;

use std::io::BufRead;

pub(crate) use block::{BlockReader, TextBlock};
pub use records::Fields;
#[cfg(feature = "cli")]
pub(crate) use records::NO_FIELD;

use super::InputFormat;
use crate::error::{Error, Result};
use crate::progress::Observer;

/// The reader of `format`. `name` is the input's name.
pub(crate) fn open<'a>(
    input: impl BufRead + Send + 'a,
    name: Option<&str>,
    format: InputFormat,
    fields: &'a Fields,
    observer: &'a dyn Observer,
) -> Result<Box<dyn BlockReader + 'a>> {
    let records = records::Records::new(name, fields);
    Ok(match format {
        InputFormat::Jsonl => Box::new(json_lines::JsonLines::new(input, records, observer)),
        InputFormat::Csv => Box::new(delimited::Delimited::new(input, b",;\t", records)),
        InputFormat::Tsv => Box::new(delimited::Delimited::new(input, b"\t", records)),
        InputFormat::Xml => Box::new(outline::Blocks::new(xml::Xml::new(input, name)?, name)),
        InputFormat::Html => Box::new(outline::Blocks::new(html::Html::new(input, name)?, name)),
        InputFormat::Markdown => {
            Box::new(outline::Blocks::new(markdown::Markdown::new(input, name), name))
        }
        _ => return Err(Error::Invalid(format!("`{format}` is not a format of documents"))),
    })
}
