//! The second stage of reading, which turns the lines of one sentence into a [`Sentence`].

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use unicode_normalization::is_nfc;

use super::columns::ColumnLayout;
use super::conllu_input::{self, Dialect};
use super::{InputFormat, forms_only, spreadsheet};
use crate::corpus::files::not_utf8;
use crate::corpus::{PendingStarts, Sentence};
use crate::error::{Error, Result};
use crate::progress::Observer;

const NEWPAR: &str = "# newpar";

/// What the blocks of one file share.
#[derive(Debug)]
pub(super) struct FileInfo {
    pub(super) name: Arc<str>,
    pub(super) format: InputFormat,
    /// Whether these warnings were given already. Each is given only once for a file.
    pub(super) warned_not_nfc: AtomicBool,
    pub(super) warned_uncovered: AtomicBool,
}

/// The lines of one sentence, not yet decoded.
#[derive(Debug)]
pub struct Block {
    pub(super) bytes: Vec<u8>,
    pub(super) file: Arc<FileInfo>,
    pub(super) line: usize,
    pub(super) offset: u64,
    pub(super) layout: Arc<ColumnLayout>,
    pub(super) from_spreadsheet: bool,
    /// Whether a blank line follows the sentence.
    pub(super) is_terminated: bool,
    /// Whether a blank line separates the sentence from an earlier one, in horizontal input.
    pub(super) starts_paragraph: bool,
}

impl Block {
    /// The block's size in bytes, as a measure of the work in it.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The sentence that the lines hold.
    pub fn parse(&self, observer: &dyn Observer) -> Result<Sentence> {
        let FileInfo { name, format, warned_not_nfc, warned_uncovered } = &*self.file;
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
                InputFormat::Horizontal => forms_only::read_horizontal(text, &mut sentence),
                InputFormat::Vertical => forms_only::read_vertical(text, &mut sentence),
                _ => conllu_input::read_line(text, line, dialect, &mut sentence),
            }
            .map_err(|message| Error::input(name, line, message))?;
        }
        conllu_input::check_end(&sentence)?;
        match conllu_input::uncovered_text(&sentence, self.is_terminated) {
            Some(rest) if !self.is_terminated => {
                return Err(conllu_input::cut_short(&sentence, "file", rest));
            }
            // A blank line shows that someone ended the sentence here, as before a `[laughter]`.
            Some(rest) if !warned_uncovered.swap(true, Ordering::Relaxed) => {
                observer.warn(conllu_input::cut_short(&sentence, "sentence", rest).to_string());
            }
            _ => {}
        }
        if *format == InputFormat::Conllu && !self.is_terminated {
            let message = "no blank line ends this sentence; the file may be cut short";
            observer.warn(Error::input(name, self.line, message).to_string());
        }
        if !warned_not_nfc.load(Ordering::Relaxed)
            && let Some(index) = sentence.words.iter().position(|word| !is_composed(&word.form))
            && !warned_not_nfc.swap(true, Ordering::Relaxed)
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
        // A spreadsheet drops the last empty row, so only quotes may reveal it in a lone sentence.
        let is_quoted = self.from_spreadsheet
            || (!text.contains("# text") && text.lines().any(spreadsheet::has_quoted_mark));
        Dialect { layout: &self.layout, is_quoted }
    }

    /// Saves the `# global.columns`, `# newdoc` and `# newpar` of a faulty sentence for the next sentence.
    pub(super) fn keep_starts(&self, starts: &mut PendingStarts) {
        if self.starts_paragraph {
            starts.keep(NEWPAR);
        }
        if self.file.format == InputFormat::Conllu {
            let text = String::from_utf8_lossy(&self.bytes);
            let dialect = self.dialect(&text);
            let lines = text.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ']));
            let comments =
                lines.filter_map(|line| dialect.comment(line)).filter(|it| !it.contains('\r'));
            for comment in comments.filter_map(|comment| self.layout.comment_to_keep(comment)) {
                starts.keep(&comment);
            }
        }
    }
}

fn is_composed(form: &str) -> bool {
    // Text below U+0300 is always in NFC, and 0xcc is the first byte of U+0300.
    form.bytes().all(|byte| byte < 0xcc) || is_nfc(form)
}
