//! Reads and validates UTF-8 in blocks of a bounded size, so that a long line costs no memory.

use std::collections::VecDeque;
use std::io::{BufRead, ErrorKind};
use std::sync::Arc;

use super::pretokenize::{CharKind, char_kind};
use crate::corpus::files::{Arriving, not_utf8};
use crate::error::{Error, Result};

const BLOCK_BYTES: usize = 16 << 10;
/// The longest UTF-8 sequence. A shorter invalid tail may be a character that the block cut short.
const CHARACTER_BYTES: usize = 4;
/// An invisible character, which becomes part of the token that it touches.
const WORD_JOINER: char = '\u{2060}';

/// A byte that is not UTF-8, and for which the text has a placeholder.
struct InvalidBytes {
    /// The placeholder's offset in code points. `offset` is the invalid byte's offset in bytes.
    position: usize,
    line: usize,
    offset: u64,
}

pub(super) struct Utf8Input<R> {
    input: Arriving<R>,
    pub(super) name: Arc<str>,
    /// Bytes read and not yet decoded: part of a character, or a fault.
    pending: Vec<u8>,
    /// Where `pending` starts, in lines, bytes and code points.
    pub(super) line: usize,
    offset: u64,
    position: usize,
    /// Whether the text so far ends in a token, and not in a space.
    is_in_token: bool,
    /// `None` if a faulty byte is an error at once.
    faults: Option<VecDeque<InvalidBytes>>,
}

impl<R: BufRead> Utf8Input<R> {
    pub(super) fn new(input: R, name: Arc<str>) -> Self {
        let (pending, faults) = (Vec::new(), None);
        let input = Arriving::new(input);
        Self { input, name, pending, line: 1, offset: 0, position: 0, is_in_token: false, faults }
    }

    /// With `defer`, a faulty byte becomes a placeholder in the text, and its error waits for
    /// [`take_fault`](Self::take_fault). The sentence around it can then be found and left out.
    pub(super) fn defer_faults(mut self, defer: bool) -> Self {
        self.faults = defer.then(VecDeque::new);
        self
    }

    /// Whether [`read`](Self::read) may have to wait for more input.
    pub(super) fn would_wait(&mut self) -> bool {
        self.input.arrived().is_empty()
    }

    /// Forgets the faults among the first `position` code points, and returns the first of them.
    pub(super) fn take_fault(&mut self, position: usize) -> Option<Error> {
        let faults = self.faults.as_mut()?;
        let count = faults.partition_point(|fault| fault.position < position);
        let first = faults.drain(..count).next()?;
        Some(not_utf8(&self.name, first.line, first.offset))
    }

    /// Appends some text, or returns `false` at the end of the input.
    pub(super) fn read(&mut self, text: &mut String) -> Result<bool> {
        let ended = !self.fetch()?;
        let mut rest = &self.pending[..];
        while let Some(chunk) = rest.utf8_chunks().next() {
            let valid = chunk.valid();
            text.push_str(valid);
            self.line += valid.bytes().filter(|&byte| byte == b'\n').count();
            self.offset += valid.len() as u64;
            self.position += valid.chars().count();
            if let Some(last) = valid.chars().next_back() {
                self.is_in_token = !matches!(
                    char_kind(last),
                    CharKind::Space | CharKind::Control | CharKind::Format
                );
            }
            rest = &rest[valid.len()..];
            if rest.is_empty() || (rest.len() < CHARACTER_BYTES && !ended && !rest.ends_with(b"\n"))
            {
                break;
            }
            let Self { position, line, offset, .. } = *self;
            let Some(faults) = &mut self.faults else {
                return Err(not_utf8(&self.name, line, offset));
            };
            faults.push_back(InvalidBytes { position, line, offset });
            rest = &rest[1..];
            // A placeholder that is invisible leaves the sentence boundaries around it as they are.
            let touches_token = self.is_in_token || rest.first().is_some_and(u8::is_ascii_graphic);
            text.push(if touches_token { WORD_JOINER } else { char::REPLACEMENT_CHARACTER });
            (self.offset, self.position, self.is_in_token) = (offset + 1, position + 1, true);
        }
        self.pending.drain(..self.pending.len() - rest.len());
        Ok(!ended)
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
