//! Streams the formats that are already split into tokens.
//!
//! Reading has two stages. A [`Reader`] only finds where sentences end, and [`Block::parse`] splits the
//! lines into words, so that one reading thread can feed many others.

use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use super::block::{Block, FileInfo};
use super::columns::ColumnLayout;
use super::{InputFormat, spreadsheet};
use crate::corpus::files::{guard, open_text, read_within, without_bom};
use crate::corpus::limits::{MAX_LINE_BYTES, MAX_SENTENCE_BYTES, too_long};
use crate::corpus::{PendingStarts, Sentence};
use crate::error::{Error, Result};
use crate::progress::Observer;

/// Whether a line has a carriage return anywhere but at its ends.
fn has_inner_cr(line: &[u8]) -> bool {
    line.trim_ascii().contains(&b'\r')
}

/// What a line means for the end of a sentence.
#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Blank,
    Comment,
    Content,
    TooLong,
    End,
}

/// An iterator over the sentences of CoNLL-U, horizontal or vertical input.
///
/// After an [`Error::Input`] it goes on with the next sentence, which inherits the `# global.columns`,
/// `# newdoc` and `# newpar` of the faulty one. Any other error is its last item.
pub struct Reader<'a, R> {
    input: R,
    file: Arc<FileInfo>,
    observer: &'a dyn Observer,
    /// How many lines, and in `offset` how many bytes, have been consumed.
    line: usize,
    offset: u64,
    /// Whether the last line was too long, and so was read only in part.
    inside_line: bool,
    /// Whether the last sentence was too long. Its remaining lines are skipped only when the next
    /// sentence is asked for, so that the error comes at once.
    inside_long_sentence: bool,
    ended: bool,
    has_read_sentence: bool,
    /// The columns of CoNLL-U, once a line has declared them or a sentence has shown them.
    layout: Option<Arc<ColumnLayout>>,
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
    /// Reads a stream. `name` is used in errors and warnings. Fails for a format that is raw text.
    pub fn new(
        input: R,
        name: &str,
        format: InputFormat,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        if format.is_raw() {
            return Err(Error::Invalid(format!("{name}: `{format}` input needs a tokenizer")));
        }
        let (warned_not_nfc, warned_uncovered) = (false.into(), false.into());
        let file = FileInfo { name: name.into(), format, warned_not_nfc, warned_uncovered };
        Ok(Self {
            input,
            file: Arc::new(file),
            observer,
            line: 0,
            offset: 0,
            inside_line: false,
            inside_long_sentence: false,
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

    /// The next sentence. If `check` fails for it, it is treated like one that cannot be read.
    pub(crate) fn next_checked(
        &mut self,
        check: impl Fn(&Sentence) -> Result<()>,
    ) -> Option<Result<Sentence>> {
        Some(self.next_block()?.and_then(|block| {
            let parsed = block.parse(self.observer);
            let checked = parsed.and_then(|sentence| check(&sentence).map(|()| sentence));
            let mut sentence = checked.inspect_err(|_| block.keep_starts(&mut self.starts))?;
            // Errors count their line from the first comment.
            sentence.line = sentence.line.saturating_sub(self.starts.prepend_to(&mut sentence));
            Ok(sentence)
        }))
    }

    fn read_block(&mut self) -> Result<Option<Block>> {
        let format = self.file.format;
        let mut bytes = Vec::with_capacity(2048);
        self.skip_long_sentence(&mut bytes)?;
        let (start, mut line, mut offset) = (self.line, self.line + 1, self.offset);
        let (mut has_words, mut last) = (false, LineKind::Blank);
        let refusal = loop {
            let (first, before) = (bytes.is_empty(), last);
            last = self.read_line(&mut bytes)?;
            match last {
                LineKind::TooLong => {
                    break Some(self.refuse(self.line + 1, "the line", MAX_LINE_BYTES));
                }
                LineKind::Blank | LineKind::End if has_words => break None,
                LineKind::Blank if first => {
                    bytes.clear();
                    (line, offset) = (self.line + 1, self.offset);
                }
                // With CR alone as its line end, a whole file looks like one comment.
                LineKind::End if bytes.split(|&byte| byte == b'\n').any(has_inner_cr) => {
                    break None;
                }
                LineKind::End if first => return Ok(None),
                LineKind::End => return self.check_end(&bytes, line, before).map(|()| None),
                LineKind::Blank => {}
                LineKind::Comment if format == InputFormat::Conllu => {}
                _ if format == InputFormat::Horizontal => break None,
                _ => has_words = true,
            }
            if bytes.len() > MAX_SENTENCE_BYTES {
                break Some(self.refuse(line, "the sentence", MAX_SENTENCE_BYTES));
            }
        };
        self.has_read_sentence = true;
        let guess_layout = || ColumnLayout::of_first_sentence(&bytes).into();
        let block = Block {
            layout: self.layout.get_or_insert_with(guess_layout).clone(),
            bytes,
            file: self.file.clone(),
            line,
            offset,
            from_spreadsheet: self.from_spreadsheet,
            is_terminated: last != LineKind::End,
            starts_paragraph: format == InputFormat::Horizontal && start > 0 && line > start + 1,
        };
        let Some(error) = refusal else { return Ok(Some(block)) };
        block.keep_starts(&mut self.starts);
        Err(error)
    }

    /// Fails or warns for the `comments` that end a file. `last` is the kind of its last line.
    fn check_end(&self, comments: &[u8], line: usize, last: LineKind) -> Result<()> {
        let fault = |message| Error::input(&self.file.name, line, message);
        let comments = String::from_utf8_lossy(comments);
        let starts_sentence = comments.contains("# sent_id") || comments.contains("# text");
        if last == LineKind::Comment && starts_sentence {
            return Err(fault("the file ends before the words of this sentence; is it cut short?"));
        }
        if !self.has_read_sentence {
            return Err(fault("the file holds comments and no sentence"));
        } else if guard::is_being_replaced(Path::new(&*self.file.name)) {
            return Err(fault("comments with no sentence after them would be lost in place"));
        }
        self.observer.warn(fault("comments with no sentence after them are left out").to_string());
        Ok(())
    }

    /// Appends a line to `bytes`, unless it is too long.
    fn read_line(&mut self, bytes: &mut Vec<u8>) -> Result<LineKind> {
        if self.ended {
            return Ok(LineKind::End);
        }
        let start = bytes.len();
        let fits = read_within(&mut self.input, b'\n', MAX_LINE_BYTES, bytes);
        self.ended = fits.is_err() || bytes.len() == start;
        self.inside_line = !fits.map_err(|cause| Error::io(&self.file.name, cause))?;
        self.offset += (bytes.len() - start) as u64;
        if self.inside_line {
            bytes.truncate(start);
            return Ok(LineKind::TooLong);
        }
        self.line += 1;
        let line = without_bom(&bytes[start..]);
        if self.file.format == InputFormat::Conllu
            && let Some(kind) = self.update_dialect(line)?
        {
            return Ok(kind);
        }
        let line = line.trim_ascii_start();
        let is_blank = || str::from_utf8(line).is_ok_and(|text| text.trim().is_empty());
        Ok(match line.first() {
            None if self.ended => LineKind::End,
            None => LineKind::Blank,
            Some(b'#') => LineKind::Comment,
            Some(0x80..) if is_blank() => LineKind::Blank,
            Some(_) => LineKind::Content,
        })
    }

    /// Notes what a line of CoNLL-U says about the file's columns and quoting. Returns the line's
    /// kind if its first character does not show the kind.
    fn update_dialect(&mut self, line: &[u8]) -> Result<Option<LineKind>> {
        self.from_spreadsheet = self.from_spreadsheet || spreadsheet::is_from_spreadsheet(line);
        if line.first().is_none_or(u8::is_ascii_digit) {
            return Ok(None);
        } else if spreadsheet::is_empty_row(line) {
            return Ok(Some(LineKind::Blank));
        }
        let is_quoted_comment = line.starts_with(b"\"#");
        // A declaration that is not UTF-8 fails its own sentence, but it still says how later ones are to be read.
        let text = (!has_inner_cr(line)).then(|| String::from_utf8_lossy(line));
        let Some(layout) = text.and_then(|text| ColumnLayout::declared_by(text.trim_start()))
        else {
            return Ok(is_quoted_comment.then_some(LineKind::Comment));
        };
        // No later sentence could be read, so this error ends the reading.
        self.ended = layout.is_err();
        let fault = |message| Error::input(&self.file.name, self.line, message).to_string();
        self.layout = Some(layout.map_err(fault).map_err(Error::Invalid)?.into());
        self.from_spreadsheet |= !line.trim_ascii_start().starts_with(b"#");
        Ok(Some(LineKind::Comment))
    }

    fn refuse(&mut self, line: usize, what: &str, limit: usize) -> Error {
        self.inside_long_sentence = true;
        Error::input(&self.file.name, line, too_long(what, limit))
    }

    fn skip_long_sentence(&mut self, scratch: &mut Vec<u8>) -> Result<()> {
        while self.inside_long_sentence {
            let whole = !self.inside_line;
            self.inside_long_sentence = match self.read_line(scratch)? {
                LineKind::TooLong => true,
                LineKind::End => false,
                LineKind::Blank if whole => false,
                _ => self.file.format != InputFormat::Horizontal,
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
