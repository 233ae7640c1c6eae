//! The input formats, and opening a file that may be compressed.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::names::named_variants;
use crate::{Error, Result};

const BUFFER_BYTES: usize = 64 << 10;

/// How input is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// Raw text, with blank lines between paragraphs.
    Text,
    /// Raw text with one sentence a line.
    Lines,
    /// One sentence a line, with spaces between its tokens.
    Horizontal,
    /// One token a line, with a blank line after each sentence.
    Vertical,
    /// CoNLL-U or CoNLL-X.
    Conllu,
}

named_variants!(InputFormat, "input format", {
    Text "text", Lines "lines", Horizontal "horizontal", Vertical "vertical", Conllu "conllu",
});

impl InputFormat {
    /// CoNLL-U for a name that ends in `.conllu` or `.conll`, with or without `.gz`, and raw text
    /// for any other.
    pub fn guess(path: impl AsRef<Path>) -> Self {
        match extension(path.as_ref()).as_str() {
            "conllu" | "conll" => Self::Conllu,
            _ => Self::Text,
        }
    }

    /// Whether only a tokenizer can read this format.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Text | Self::Lines)
    }
}

/// The lower-cased ending of a file's name, looking through `.gz`.
pub(super) fn extension(path: &Path) -> String {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, ending)| ending).to_owned()
}

/// Opens a file for reading, and looks through gzip.
pub fn open_input(path: impl AsRef<Path>) -> Result<Box<dyn BufRead + Send>> {
    let name = path.as_ref().display().to_string();
    decompress(File::open(path).map_err(|cause| Error::io(&name, cause))?, &name)
}

/// Buffers a stream, and unpacks it if it is gzip. `name` stands in errors.
pub fn decompress<'a>(
    input: impl Read + Send + 'a,
    name: &str,
) -> Result<Box<dyn BufRead + Send + 'a>> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let start = input.fill_buf().map_err(|cause| Error::io(name, cause))?;
    // No UTF-8 text starts with these two bytes. A pipe may give the first alone.
    let gzip = matches!(start, [0x1f] | [0x1f, 0x8b, ..]);
    Ok(if gzip {
        Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(input)))
    } else {
        Box::new(input)
    })
}
