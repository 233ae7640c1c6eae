//! Opens a stream with the reader of its format, and cuts it into batches.

use std::io::BufRead;

use super::Annotator;
use super::passages::Passages;
use crate::corpus::files::Peeked;
use crate::corpus::{Block, InputFormat, Reader, Sentence, detect_conllu};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::tokenizer;

/// About the words in a batch.
const BATCH_WORDS: usize = 600;
/// The usual size of a word's line.
const BYTES_PER_WORD: usize = 60;

pub(super) enum Input<'a, R> {
    Raw(Box<tokenizer::Reader<'a, Peeked<R>>>),
    /// Raw text whose sentences are found jointly with parsing.
    Running(Box<Passages<tokenizer::Reader<'a, Peeked<R>>>>),
    Split(Reader<'a, R>),
    /// Split input whose faulty sentences are skipped. Each is parsed and checked as it is read, so
    /// that the next one can inherit its `# newdoc`.
    Skipping {
        reader: Reader<'a, R>,
        keep_arcs: bool,
    },
}

pub(super) enum Unit {
    Sentence(Sentence),
    Passage(Sentence),
    Block(Block),
}

impl Unit {
    pub(super) fn into_sentence(self, observer: &dyn Observer) -> Result<Sentence> {
        match self {
            Self::Sentence(sentence) | Self::Passage(sentence) => Ok(sentence),
            Self::Block(block) => block.parse(observer),
        }
    }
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
                Input::Skipping { reader, keep_arcs } => {
                    let check =
                        |own: &Sentence| if *keep_arcs { own.check_tree(true) } else { Ok(()) };
                    reader.next_checked(check).map(|read| read.map(Unit::Sentence))
                }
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
        input: R,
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
            let reader = Reader::new(input, name, format, observer)?;
            return Ok(if self.options.skip_errors {
                Input::Skipping { reader, keep_arcs: self.options.keep_arcs }
            } else {
                Input::Split(reader)
            });
        }
        let (is_conllu, input) = detect_conllu(input, name)?;
        if is_conllu {
            return Err(Error::Invalid(format!(
                "{name} looks like CoNLL-U, not raw text; pass `--input conllu`"
            )));
        }
        let tokenizer = self.tokenizer().ok_or_else(|| {
            Error::Invalid(format!("{name}: the model has no tokenizer for raw text; name another format with `--input`"))
        })?;
        let options = tokenizer::Options {
            presegmented: format == InputFormat::Lines,
            ranges: self.options.ranges,
            normalized_spaces: self.options.normalized_spaces,
            skip_errors: self.options.skip_errors,
            document: document.map(str::to_owned),
        };
        let joint = !options.presegmented && self.splitter().is_some();
        let reader = tokenizer::Reader::new(tokenizer, input, name, options, observer);
        Ok(if joint {
            Input::Running(Box::new(Passages::new(reader)))
        } else {
            Input::Raw(Box::new(reader))
        })
    }
}
