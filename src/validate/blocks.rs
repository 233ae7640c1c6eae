//! Cuts a file into blocks of lines, one for each sentence. Unlike the reader of CoNLL-U, it keeps all that
//! the tests have to see: a byte order mark, stray blank lines, and the place of bytes that are not UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use crate::corpus::decode_text;
use crate::corpus::files::peek;
use crate::corpus::limits::MAX_SENTENCE_BYTES;
use crate::error::{Error, Result};

/// A line without its line break. U+FFFD stands for bytes that are not UTF-8.
pub(super) struct Line {
    pub(super) number: usize,
    pub(super) text: String,
}

impl Line {
    pub(super) fn is_blank(&self) -> bool {
        self.text.chars().all(char::is_whitespace)
    }

    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with('#')
    }

    /// What follows `key`, if this is a comment that starts with it.
    pub(super) fn after_key(&self, key: &str) -> Option<&str> {
        self.text.strip_prefix('#')?.trim_start().strip_prefix(key)
    }

    /// The value, with any white space at its end, if this is a comment of the form `# key = value`.
    pub(super) fn value(&self, key: &str) -> Option<&str> {
        Some(self.after_key(key)?.trim_start().strip_prefix('=')?.trim_start())
    }

    /// Whether it is meant as a word, a multiword token or an empty node.
    pub(super) fn is_row(&self) -> bool {
        self.text.starts_with(char::is_numeric)
    }
}

pub(super) struct Blocks<'a> {
    input: Box<dyn BufRead + Send + 'a>,
    name: &'a str,
    pub(super) lines_read: usize,
    /// The number of the first line that ends in a carriage return, with or without a line feed.
    pub(super) first_carriage_return: Option<usize>,
}

impl<'a> Blocks<'a> {
    /// Unpacks `input` if it is compressed.
    pub(super) fn new(input: impl Read + Send + 'a, name: &'a str) -> Result<Self> {
        // `decode_text` would turn UTF-16 into UTF-8, and so hide that the encoding is wrong.
        let peeked = peek(BufReader::new(input), |start, ended| {
            (ended || !start.is_empty()).then_some(matches!(start, [0xfe | 0xff, ..]))
        });
        let (is_utf16, input) = peeked.map_err(|cause| Error::io(name, cause))?;
        let input = if is_utf16 { Box::new(input) } else { decode_text(input, name, None)? };
        Ok(Self { input, name, lines_read: 0, first_carriage_return: None })
    }

    /// The lines up to the next blank one, which is included. There are none at the end of the file.
    pub(super) fn next_block(&mut self) -> Result<Vec<Line>> {
        let (mut block, mut room) = (Vec::new(), MAX_SENTENCE_BYTES);
        let first = self.lines_read + 1;
        while let Some(bytes) = self.read_line(room).map_err(|cause| Error::io(self.name, cause))? {
            room = room.checked_sub(bytes.len() + 1).ok_or_else(|| {
                let message =
                    format!("no blank line ends this sentence within {MAX_SENTENCE_BYTES} bytes");
                Error::input(self.name, first, message)
            })?;
            self.lines_read += 1;
            let line =
                Line { number: self.lines_read, text: String::from_utf8_lossy(&bytes).into() };
            let is_last = line.is_blank();
            block.push(line);
            if is_last {
                break;
            }
        }
        Ok(block)
    }

    /// Reads up to the next LF, CR LF or CR, or gives up once it has more than `limit` bytes.
    fn read_line(&mut self, limit: usize) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        while line.len() <= limit {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!line.is_empty()).then_some(line));
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let line_break = buffer.get(end).copied();
            line.extend_from_slice(&buffer[..end]);
            self.input.consume(end + usize::from(line_break.is_some()));
            if line_break == Some(b'\r') {
                self.first_carriage_return.get_or_insert(self.lines_read + 1);
                let has_line_feed = self.input.fill_buf()?.starts_with(b"\n");
                self.input.consume(has_line_feed.into());
            }
            if line_break.is_some() {
                break;
            }
        }
        Ok(Some(line))
    }
}
