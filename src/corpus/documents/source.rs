//! The source of a marked-up document, kept from where its parser last reported something.
//!
//! The parsers of XML and HTML give offsets in bytes. Offsets in code points and lines need the bytes themselves.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::block::Position;
use crate::corpus::files::{not_utf8, skip_bom};
use crate::corpus::limits::MAX_RECORD_BYTES;
use crate::corpus::limits::too_long;
use crate::error::{Error, Result};

type Kept = Arc<Mutex<VecDeque<u8>>>;

fn lock(kept: &Kept) -> MutexGuard<'_, VecDeque<u8>> {
    kept.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A reader that keeps a copy of its bytes for a [`Source`].
pub(super) struct Copying<'a> {
    input: Box<dyn BufRead + Send + 'a>,
    kept: Kept,
}

impl Read for Copying<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let mut kept = lock(&self.kept);
        if kept.len() > MAX_RECORD_BYTES {
            let message = too_long("a tag, comment or text", MAX_RECORD_BYTES);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        kept.extend(&buffer[..count]);
        Ok(count)
    }
}

pub(super) struct Source {
    name: String,
    kept: Kept,
    /// Where the bytes that are kept start.
    pub(super) position: Position,
    /// The byte of the document at which the parser starts. It does not see a byte order mark, which offsets count.
    first_byte: usize,
}

impl Source {
    /// The source of `input`, and the reader from which a parser is to read it.
    pub(super) fn new<'a>(
        input: impl BufRead + Send + 'a,
        name: &str,
    ) -> Result<(Self, Copying<'a>)> {
        let (has_bom, input) = skip_bom(input).map_err(|cause| Error::io(name, cause))?;
        let position = Position::default().after(if has_bom { "\u{feff}" } else { "" });
        let source = Self {
            name: name.to_owned(),
            kept: Kept::default(),
            position,
            first_byte: position.bytes,
        };
        let reader = Copying { input: Box::new(input), kept: source.kept.clone() };
        Ok((source, reader))
    }

    /// Says where the input starts, if it is a part of a larger document.
    pub(super) fn shift_to(&mut self, start: Position) {
        (self.position, self.first_byte) = (start, start.bytes);
    }

    /// Removes and returns the text up to the parser's offset `end`.
    pub(super) fn take(&mut self, end: usize) -> Result<String> {
        let (text, fault) = self.take_despite_faults(end);
        fault.map_or(Ok(text), Err)
    }

    /// Like [`Self::take`], but gives the text beside the error for its first byte that is not UTF-8.
    pub(super) fn take_despite_faults(&mut self, end: usize) -> (String, Option<Error>) {
        let mut kept = lock(&self.kept);
        let count = (end + self.first_byte).saturating_sub(self.position.bytes).min(kept.len());
        let (text, faults) = mended(kept.drain(..count).collect());
        let fault = faults.first().map(|&byte| {
            let at = self.position.after(&text[..byte]);
            not_utf8(&self.name, at.line(), at.bytes as u64)
        });
        self.position = self.position.after(&text);
        (text, fault)
    }

    /// An error on the line up to which text has been taken.
    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.name, self.position.line(), message)
    }

    /// The error for a failure of [`Copying`].
    pub(super) fn read_error(&self, cause: &io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::FileTooLarge => self.error(cause.to_string()),
            kind => Error::io(&self.name, io::Error::new(kind, cause.to_string())),
        }
    }
}

/// The text with a `?` for each byte that is not UTF-8, and the offsets of the first such byte of each line.
pub(super) fn mended(bytes: Vec<u8>) -> (String, Vec<usize>) {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) => return (text, Vec::new()),
        Err(error) => error.into_bytes(),
    };
    let (mut text, mut faults) = (String::new(), Vec::new());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        if !chunk.invalid().is_empty() && (faults.is_empty() || chunk.valid().contains('\n')) {
            faults.push(text.len());
        }
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    (text, faults)
}
