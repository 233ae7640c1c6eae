//! Opens a stream with the reader of its format, and cuts it into batches.

use std::io::BufRead;

use super::Annotator;
use super::passages::Passages;
use crate::{Block, Error, InputFormat, Observer, Reader, Result, Sentence, segment};

/// About the words in a batch.
const BATCH_WORDS: usize = 600;
/// The usual size of a word's line.
const BYTES_PER_WORD: usize = 60;

pub(super) enum Input<'a, R> {
    Raw(Box<segment::Reader<'a, R>>),
    /// Raw text whose sentences are found jointly with parsing.
    Running(Box<Passages<segment::Reader<'a, R>>>),
    Split(Reader<'a, R>),
}

pub(super) enum Unit {
    Sentence(Sentence),
    Passage(Sentence),
    Block(Block),
}

pub(super) struct Intake<'a, R> {
    /// Dropped at the end of the input, or to stop the other threads.
    input: Option<Input<'a, R>>,
    batches: usize,
}

impl<'a, R: BufRead> Intake<'a, R> {
    pub(super) fn new(input: Input<'a, R>) -> Self {
        Self { input: Some(input), batches: 0 }
    }

    /// The next batch, with its index.
    pub(super) fn take(&mut self) -> Option<(usize, Vec<Result<Unit>>)> {
        let (mut batch, mut words) = (Vec::new(), 0);
        while words < BATCH_WORDS
            && let Some(input) = &mut self.input
        {
            let unit = match input {
                Input::Raw(reader) => reader.next().map(|read| read.map(Unit::Sentence)),
                Input::Running(reader) => reader.next().map(|read| read.map(Unit::Passage)),
                Input::Split(reader) => reader.next_block().map(|read| read.map(Unit::Block)),
            };
            words += match &unit {
                Some(Ok(Unit::Sentence(sentence) | Unit::Passage(sentence))) => {
                    sentence.words.len()
                }
                Some(Ok(Unit::Block(block))) => 1 + block.size() / BYTES_PER_WORD,
                Some(Err(_)) => BATCH_WORDS,
                None => {
                    self.input = None;
                    0
                }
            };
            batch.extend(unit);
        }
        self.batches += 1;
        (!batch.is_empty()).then_some((self.batches - 1, batch))
    }
}

impl Annotator {
    pub(super) fn open<'a, R: BufRead>(
        &'a self,
        mut input: R,
        document: Option<&str>,
        format: InputFormat,
        observer: &'a dyn Observer,
    ) -> Result<Input<'a, R>> {
        let name = document.unwrap_or("<string>");
        if !format.is_raw() {
            if self.options.ranges {
                return Err(Error::Invalid(format!(
                    "--ranges needs raw text, and {name} is read as {format}"
                )));
            }
            return Reader::new(input, name, format, observer).map(Input::Split);
        }
        if is_conllu(input.fill_buf().map_err(|cause| Error::io(name, cause))?) {
            return Err(Error::Invalid(format!(
                "{name} looks like CoNLL-U, not raw text; pass `--input conllu`"
            )));
        }
        let tokenizer = self.tokenizer().ok_or_else(|| {
            Error::Invalid(format!("{name}: the model has no tokenizer for raw text; name another format with `--input`"))
        })?;
        let options = segment::Options {
            presegmented: format == InputFormat::Lines,
            ranges: self.options.ranges,
            normalized_spaces: self.options.normalized_spaces,
            skip_errors: self.options.skip_errors,
            document: document.map(str::to_owned),
        };
        let joint = !options.presegmented && self.splitter().is_some();
        let reader = segment::Reader::new(tokenizer, input, name, options, observer);
        Ok(if joint {
            Input::Running(Box::new(Passages::new(reader)))
        } else {
            Input::Raw(Box::new(reader))
        })
    }
}

/// Whether the first line of `start` that is no comment is the line of a first word.
pub(super) fn is_conllu(start: &[u8]) -> bool {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    let mut lines = start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.find(|line| !line.is_empty() && line[0] != b'#').is_some_and(|line| {
        line[0].is_ascii_digit() && line.split(|&byte| byte == b'\t').count() == 10
    })
}
