//! Streams the formats that are already split into tokens.
//!
//! Reading has two stages. A [`Reader`] only finds where sentences end, and a [`Block`] does the
//! rest, so that one reading thread can feed many workers.

use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use unicode_normalization::is_nfc;

use super::columns::{Layout, declared_names};
use super::conllu::Dialect;
use super::files::{guard, not_utf8, open_text};
use super::limits::{MAX_LINE_BYTES, MAX_SENTENCE_BYTES};
use super::{InputFormat, PendingStarts, Sentence, conllu, plain, spreadsheet};
use crate::error::{Error, Result};
use crate::progress::Observer;

const NEWPAR: &str = "# newpar";

/// What the blocks of one file share.
#[derive(Debug)]
struct Origin {
    name: Arc<str>,
    format: InputFormat,
    warned_of_nfd: AtomicBool,
    warned_of_text: AtomicBool,
}

/// The lines of one sentence, not yet decoded.
#[derive(Debug)]
pub struct Block {
    bytes: Vec<u8>,
    origin: Arc<Origin>,
    line: usize,
    offset: u64,
    layout: Arc<Layout>,
    from_spreadsheet: bool,
    /// Whether a blank line follows it.
    is_terminated: bool,
    /// Whether a blank line parts it from an earlier sentence of horizontal input.
    starts_paragraph: bool,
}

impl Block {
    /// The block's size in bytes, as a measure of the work in it.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The sentence that the lines hold.
    pub fn parse(&self, observer: &dyn Observer) -> Result<Sentence> {
        let Origin { name, format, warned_of_nfd, .. } = &*self.origin;
        let text = std::str::from_utf8(&self.bytes).map_err(|fault| {
            let valid = &self.bytes[..fault.valid_up_to()];
            let line = self.line + valid.iter().filter(|&&byte| byte == b'\n').count();
            not_utf8(name, line, self.offset + valid.len() as u64)
        })?;
        let dialect = self.dialect(text);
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
                _ => conllu::read_line(text, line, dialect, &mut sentence),
            }
            .map_err(|message| Error::input(name, line, message))?;
        }
        conllu::check_end(&sentence)?;
        match conllu::uncovered_text(&sentence, self.is_terminated) {
            Some(rest) if !self.is_terminated => {
                return Err(conllu::cut_short(&sentence, "file", rest));
            }
            // A blank line shows that someone ended the sentence here, as before a `[laughter]`.
            Some(rest) if !self.origin.warned_of_text.swap(true, Ordering::Relaxed) => {
                observer.warn(conllu::cut_short(&sentence, "sentence", rest).to_string());
            }
            _ => {}
        }
        if *format == InputFormat::Conllu && !self.is_terminated {
            let message = "no blank line ends this sentence; the file may be cut short";
            observer.warn(Error::input(name, self.line, message).to_string());
        }
        if !warned_of_nfd.load(Ordering::Relaxed)
            && let Some(index) = sentence.words.iter().position(|word| !is_composed(&word.form))
            && !warned_of_nfd.swap(true, Ordering::Relaxed)
        {
            let message = "the text is not in Unicode NFC; it is analysed as if it were";
            let index = if *format == InputFormat::Horizontal { 0 } else { index };
            observer.warn(sentence.error(index, message).to_string());
        }
        if self.starts_paragraph {
            sentence.comments.push(NEWPAR.to_owned());
            sentence.line -= 1;
        }
        Ok(sentence)
    }

    fn dialect(&self, text: &str) -> Dialect<'_> {
        // A spreadsheet drops the last empty row, so a lone sentence may show no other sign of it.
        let is_quoted = self.from_spreadsheet
            || (!text.contains("# text") && text.lines().any(spreadsheet::has_quoted_mark));
        Dialect { layout: &self.layout, is_quoted }
    }

    /// Keeps the starts of a document or paragraph among the lines of a faulty sentence.
    fn keep_starts(&self, starts: &mut PendingStarts) {
        if self.starts_paragraph {
            starts.keep(NEWPAR);
        }
        if self.origin.format == InputFormat::Conllu {
            let text = String::from_utf8_lossy(&self.bytes);
            let dialect = self.dialect(&text);
            let lines = text.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ']));
            for comment in lines.filter_map(|line| dialect.comment(line)) {
                let is_stale = !self.layout.is_standard && declared_names(&comment).is_some();
                if !is_stale && !comment.contains('\r') {
                    starts.keep(&comment);
                }
            }
        }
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
/// After an [`Error::Input`] it goes on with the next sentence, which inherits the `# newdoc` and
/// `# newpar` of the faulty one. Any other error is its last item.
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
    has_read_sentence: bool,
    /// The columns of CoNLL-U, once a line has declared them or a sentence has shown them.
    layout: Option<Arc<Layout>>,
    from_spreadsheet: bool,
    starts: PendingStarts,
}

impl<'a> Reader<'a, Box<dyn BufRead + Send>> {
    /// Reads a file, compressed or not.
    pub fn open(
        path: impl AsRef<Path>,
        format: InputFormat,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        Self::new(open_text(&path, None)?, &path.as_ref().display().to_string(), format, observer)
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
            origin: Arc::new(Origin {
                name: name.into(),
                format,
                warned_of_nfd: false.into(),
                warned_of_text: false.into(),
            }),
            observer,
            line: 0,
            offset: 0,
            inside_line: false,
            inside_refused: false,
            ended: false,
            has_read_sentence: false,
            layout: None,
            from_spreadsheet: false,
            starts: PendingStarts::default(),
        })
    }

    /// The next sentence's lines, for another thread to parse.
    pub fn next_block(&mut self) -> Option<Result<Block>> {
        self.read_block().transpose()
    }

    /// The next sentence, which is at fault also if `check` fails for it.
    pub(crate) fn next_checked(
        &mut self,
        check: impl Fn(&Sentence) -> Result<()>,
    ) -> Option<Result<Sentence>> {
        Some(self.next_block()?.and_then(|block| {
            let sentence = block.parse(self.observer).and_then(|own| check(&own).map(|()| own));
            let mut sentence = sentence.inspect_err(|_| block.keep_starts(&mut self.starts))?;
            // Errors count their line from the first comment.
            sentence.line = sentence.line.saturating_sub(self.starts.give_to(&mut sentence));
            Ok(sentence)
        }))
    }

    fn read_block(&mut self) -> Result<Option<Block>> {
        let format = self.origin.format;
        let mut bytes = Vec::with_capacity(2048);
        self.pass_refused(&mut bytes)?;
        let (start, mut line, mut offset) = (self.line, self.line + 1, self.offset);
        let (mut has_words, mut last) = (false, Line::Blank);
        let mut too_long = None;
        loop {
            let (first, before) = (bytes.is_empty(), last);
            last = self.read_line(&mut bytes)?;
            match last {
                Line::TooLong => {
                    too_long = Some(self.refuse(self.line + 1, "line", MAX_LINE_BYTES))
                }
                Line::Blank | Line::End if has_words => break,
                Line::Blank if first => {
                    bytes.clear();
                    (line, offset) = (self.line + 1, self.offset);
                }
                // With CR alone as its line end, a whole file looks like one comment.
                Line::End if bytes.split(|&byte| byte == b'\n').any(has_inner_return) => break,
                Line::End if first => return Ok(None),
                Line::End => return self.end_after_comments(&bytes, line, before).map(|()| None),
                Line::Blank => {}
                Line::Comment if format == InputFormat::Conllu => {}
                _ if format == InputFormat::Horizontal => break,
                _ => has_words = true,
            }
            if too_long.is_none() && bytes.len() > MAX_SENTENCE_BYTES {
                too_long = Some(self.refuse(line, "sentence", MAX_SENTENCE_BYTES));
            }
            if too_long.is_some() {
                break;
            }
        }
        self.has_read_sentence = true;
        let block = Block {
            layout: self
                .layout
                .get_or_insert_with(|| Layout::of_first_sentence(&bytes).into())
                .clone(),
            bytes,
            origin: self.origin.clone(),
            line,
            offset,
            from_spreadsheet: self.from_spreadsheet,
            is_terminated: last != Line::End,
            starts_paragraph: format == InputFormat::Horizontal && start > 0 && line > start + 1,
        };
        match too_long {
            Some(error) => {
                block.keep_starts(&mut self.starts);
                Err(error)
            }
            None => Ok(Some(block)),
        }
    }

    /// Deals with comments that no words follow. `last` is the kind of the file's last line.
    fn end_after_comments(&self, comments: &[u8], line: usize, last: Line) -> Result<()> {
        let fault = |message| Error::input(&self.origin.name, line, message);
        let comments = String::from_utf8_lossy(comments);
        if last == Line::Comment && ["# sent_id", "# text"].iter().any(|key| comments.contains(key))
        {
            return Err(fault("the file ends before the words of this sentence; is it cut short?"));
        }
        if !self.has_read_sentence {
            return Err(fault("the file holds comments and no sentence"));
        } else if guard::is_being_replaced(Path::new(&*self.origin.name)) {
            return Err(fault("comments with no sentence after them would be lost in place"));
        }
        self.observer.warn(fault("comments with no sentence after them are left out").to_string());
        Ok(())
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
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if self.origin.format == InputFormat::Conllu
            && let Some(kind) = self.learn_dialect(line)?
        {
            return Ok(kind);
        }
        let line = line.trim_ascii_start();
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

    /// Notes what a line of CoNLL-U says about the file's columns and quoting. Returns its kind if
    /// its first character does not show that.
    fn learn_dialect(&mut self, line: &[u8]) -> Result<Option<Line>> {
        self.from_spreadsheet = self.from_spreadsheet || spreadsheet::is_evidence(line);
        if line.first().is_none_or(u8::is_ascii_digit) {
            return Ok(None);
        } else if spreadsheet::is_empty_row(line) {
            return Ok(Some(Line::Blank));
        }
        let is_quoted_comment = line.starts_with(b"\"#");
        let text = std::str::from_utf8(line).ok().filter(|_| !has_inner_return(line));
        let Some(layout) = text.and_then(|text| Layout::declared_by(text.trim_start())) else {
            return Ok(is_quoted_comment.then_some(Line::Comment));
        };
        // No later sentence could be read, so this is no fault to skip.
        self.ended = layout.is_err();
        let fault = |message| Error::input(&self.origin.name, self.line, message).to_string();
        self.layout = Some(layout.map_err(fault).map_err(Error::Invalid)?.into());
        self.from_spreadsheet |= !line.trim_ascii_start().starts_with(b"#");
        Ok(Some(Line::Comment))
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
}

impl<R: BufRead> Iterator for Reader<'_, R> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_checked(|_| Ok(()))
    }
}
