//! Streams the formats that are already split into tokens.
//!
//! Reading has two stages. A [`Reader`] only finds where sentences end, and a [`Block`] does the
//! rest, so that one reading thread can feed many workers.

use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use unicode_normalization::is_nfc;

use super::limits::{MAX_LINE_BYTES, MAX_SENTENCE_BYTES};
use super::{InputFormat, Sentence, conllu, open_input, plain};
use crate::{Error, Observer, Result, Silent};

/// Reads a whole CoNLL-U or CoNLL-X file, gzipped or not.
///
/// Heads are not checked: see [`Sentence::check_tree`].
pub fn read_conllu(path: impl AsRef<Path>, observer: &dyn Observer) -> Result<Vec<Sentence>> {
    Reader::open(path, InputFormat::Conllu, observer)?.collect()
}

/// Reads CoNLL-U or CoNLL-X from a string.
pub fn parse_conllu(text: &str) -> Result<Vec<Sentence>> {
    Reader::new(text.as_bytes(), "<string>", InputFormat::Conllu, &Silent)?.collect()
}

/// What the blocks of one file share.
#[derive(Debug)]
struct Origin {
    name: Arc<str>,
    format: InputFormat,
    warned_of_nfd: AtomicBool,
}

/// The lines of one sentence, not yet decoded.
#[derive(Debug)]
pub struct Block {
    bytes: Vec<u8>,
    origin: Arc<Origin>,
    line: usize,
    offset: u64,
}

impl Block {
    /// The block's size in bytes, as a measure of the work in it.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The sentence that the lines hold.
    pub fn parse(&self, observer: &dyn Observer) -> Result<Sentence> {
        let Origin { name, format, warned_of_nfd } = &*self.origin;
        let text = std::str::from_utf8(&self.bytes).map_err(|fault| {
            let valid = &self.bytes[..fault.valid_up_to()];
            let line = self.line + valid.iter().filter(|&&byte| byte == b'\n').count();
            let offset = self.offset + valid.len() as u64;
            let message = format!("invalid UTF-8 at byte offset {offset}; save the file as UTF-8");
            Error::input(name, line, message)
        })?;
        let mut sentence = Sentence { file: name.clone(), line: self.line, ..Sentence::default() };
        for (text, line) in text.split('\n').zip(self.line..) {
            // Files that were joined with `cat` have a byte order mark in the middle.
            let text = text.trim_start_matches('\u{feff}').trim_end_matches('\r');
            match format {
                _ if text.trim_start().is_empty() => Ok(()),
                _ if text.contains('\r') => {
                    Err("a carriage return inside a line; end lines with LF or CR LF".into())
                }
                InputFormat::Horizontal => plain::read_horizontal(text, &mut sentence),
                InputFormat::Vertical => plain::read_vertical(text, &mut sentence),
                _ => conllu::read_line(text, line, &mut sentence),
            }
            .map_err(|message| Error::input(name, line, message))?;
        }
        conllu::check_end(&sentence)?;
        if !warned_of_nfd.load(Ordering::Relaxed)
            && let Some(index) = sentence.words.iter().position(|word| !is_composed(&word.form))
            && !warned_of_nfd.swap(true, Ordering::Relaxed)
        {
            let message = "the text is not in Unicode NFC; it is analysed as if it were";
            observer.warn(sentence.error(index, message).to_string());
        }
        Ok(sentence)
    }
}

fn has_inner_return(line: &[u8]) -> bool {
    line.trim_ascii().contains(&b'\r')
}

fn is_composed(form: &str) -> bool {
    // Everything below U+0300, whose first byte this is, is in NFC.
    form.bytes().all(|byte| byte < 0xcc) || is_nfc(form)
}

/// What a line means for the end of a sentence.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Blank,
    Comment,
    Content,
    TooLong,
    End,
}

/// An iterator over the sentences of CoNLL-U, horizontal or vertical input.
///
/// After an [`Error::Input`] it goes on with the next sentence. Any other error is its last item.
pub struct Reader<'a, R> {
    input: R,
    origin: Arc<Origin>,
    observer: &'a dyn Observer,
    /// Lines and bytes consumed.
    line: usize,
    offset: u64,
    inside_line: bool,
    /// The rest of a refused sentence is passed over only when the next one is asked for, so that
    /// the refusal is quick.
    inside_refused: bool,
    ended: bool,
}

impl<'a> Reader<'a, Box<dyn BufRead + Send>> {
    /// Reads a file, gzipped or not.
    pub fn open(
        path: impl AsRef<Path>,
        format: InputFormat,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        Self::new(open_input(&path)?, &path.as_ref().display().to_string(), format, observer)
    }
}

impl<'a, R: BufRead> Reader<'a, R> {
    /// Reads a stream. `name` stands in errors and warnings. Fails for a format that is raw text.
    pub fn new(
        input: R,
        name: &str,
        format: InputFormat,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        if format.is_raw() {
            return Err(Error::Invalid(format!("{name}: `{format}` input needs a tokenizer")));
        }
        Ok(Self {
            input,
            origin: Arc::new(Origin { name: name.into(), format, warned_of_nfd: false.into() }),
            observer,
            line: 0,
            offset: 0,
            inside_line: false,
            inside_refused: false,
            ended: false,
        })
    }

    /// The next sentence's lines, for another thread to parse.
    pub fn next_block(&mut self) -> Option<Result<Block>> {
        self.read_block().transpose()
    }

    fn read_block(&mut self) -> Result<Option<Block>> {
        let format = self.origin.format;
        let mut bytes = Vec::with_capacity(2048);
        self.pass_refused(&mut bytes)?;
        let (mut line, mut offset) = (self.line + 1, self.offset);
        let mut has_words = false;
        loop {
            let first = bytes.is_empty();
            match self.read_line(&mut bytes)? {
                Line::TooLong => return Err(self.refuse(self.line + 1, "line", MAX_LINE_BYTES)),
                Line::Blank if has_words => break,
                Line::Blank if first => {
                    bytes.clear();
                    (line, offset) = (self.line + 1, self.offset);
                }
                Line::End if has_words => {
                    if format == InputFormat::Conllu {
                        self.warn(
                            line,
                            "no blank line ends this sentence; the file may be cut short",
                        );
                    }
                    break;
                }
                // With CR alone as its line end, a whole file looks like one comment.
                Line::End if bytes.split(|&byte| byte == b'\n').any(has_inner_return) => break,
                Line::End => {
                    if !first {
                        self.warn(line, "comments with no sentence after them are left out");
                    }
                    return Ok(None);
                }
                Line::Blank => {}
                Line::Comment if format == InputFormat::Conllu => {}
                _ if format == InputFormat::Horizontal => break,
                _ => has_words = true,
            }
            if bytes.len() > MAX_SENTENCE_BYTES {
                return Err(self.refuse(line, "sentence", MAX_SENTENCE_BYTES));
            }
        }
        Ok(Some(Block { bytes, origin: self.origin.clone(), line, offset }))
    }

    /// Appends a line to `bytes`, or as much of it as the limit allows.
    fn read_line(&mut self, bytes: &mut Vec<u8>) -> Result<Line> {
        if self.ended {
            return Ok(Line::End);
        }
        let start = bytes.len();
        let read = self.input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', bytes);
        self.ended = !matches!(read, Ok(1..));
        let read = read.map_err(|cause| Error::io(&self.origin.name, cause))?;
        self.offset += read as u64;
        self.inside_line = read > MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        if self.inside_line {
            return Ok(Line::TooLong);
        }
        self.line += 1;
        let line = &bytes[start..];
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_start();
        Ok(match line.first() {
            None if self.ended => Line::End,
            None => Line::Blank,
            Some(b'#') => Line::Comment,
            Some(0x80..) if std::str::from_utf8(line).is_ok_and(|text| text.trim().is_empty()) => {
                Line::Blank
            }
            Some(_) => Line::Content,
        })
    }

    fn refuse(&mut self, line: usize, what: &str, limit: usize) -> Error {
        self.inside_refused = true;
        let message = format!("the {what} is longer than the limit of {limit} bytes");
        Error::input(&self.origin.name, line, message)
    }

    fn pass_refused(&mut self, scratch: &mut Vec<u8>) -> Result<()> {
        while self.inside_refused {
            let whole = !self.inside_line;
            self.inside_refused = match self.read_line(scratch)? {
                Line::TooLong => true,
                Line::End => false,
                Line::Blank if whole => false,
                _ => self.origin.format != InputFormat::Horizontal,
            };
            scratch.clear();
        }
        Ok(())
    }

    fn warn(&self, line: usize, message: &str) {
        self.observer.warn(Error::input(&self.origin.name, line, message).to_string());
    }
}

impl<R: BufRead> Iterator for Reader<'_, R> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_block()?.and_then(|block| block.parse(self.observer)))
    }
}
