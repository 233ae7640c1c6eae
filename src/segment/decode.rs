//! Decodes a stream as UTF-8 a block at a time, wherever its lines end.

use std::io::{BufRead, ErrorKind};
use std::sync::Arc;

use crate::{Error, Result};

const BLOCK_BYTES: usize = 16 << 10;
/// No character takes more, so more input cannot mend as many bytes that are not UTF-8.
const CHARACTER_BYTES: usize = 4;

pub(super) struct Decoder<R> {
    input: R,
    pub(super) name: Arc<str>,
    /// Bytes read and not yet decoded: part of a character, or a fault.
    pending: Vec<u8>,
    /// Where `pending` starts.
    pub(super) line: usize,
    offset: u64,
}

impl<R: BufRead> Decoder<R> {
    pub(super) fn new(input: R, name: Arc<str>) -> Self {
        Self { input, name, pending: Vec::new(), line: 1, offset: 0 }
    }

    /// Appends some text, or returns `false` at the end of the input.
    pub(super) fn read(&mut self, text: &mut String) -> Result<bool> {
        let ended = self.pending.len() < CHARACTER_BYTES && !self.fetch()?;
        let valid = self.pending.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        text.push_str(valid);
        self.line += valid.bytes().filter(|&byte| byte == b'\n').count();
        self.offset += valid.len() as u64;
        self.pending.drain(..valid.len());
        if self.pending.len() >= CHARACTER_BYTES || (ended && !self.pending.is_empty()) {
            let offset = self.offset;
            let message = format!("invalid UTF-8 at byte offset {offset}; save the file as UTF-8");
            return Err(Error::input(&self.name, self.line, message));
        }
        Ok(!ended)
    }

    /// Passes over the byte that [`Decoder::read`] has refused.
    pub(super) fn skip_byte(&mut self) {
        self.pending.remove(0);
        self.offset += 1;
    }

    fn fetch(&mut self) -> Result<bool> {
        let block = match self.input.fill_buf() {
            Ok(block) => &block[..block.len().min(BLOCK_BYTES)],
            Err(cause) if cause.kind() == ErrorKind::Interrupted => return Ok(true),
            Err(cause) => return Err(Error::io(&self.name, cause)),
        };
        let read = block.len();
        self.pending.extend(block);
        self.input.consume(read);
        Ok(read > 0)
    }
}
