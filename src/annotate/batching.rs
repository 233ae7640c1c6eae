//! Opens a stream with the reader of its format, and cuts it into batches.

use std::io::BufRead;

use super::passages::Passages;
use super::pipeline::Pipeline;
use crate::corpus::{Block, InputFormat, Reader, Sentence, detect_conllu};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::tokenizer::{self, Tokenized};

/// The first batch has about this many words, so that output starts early and short inputs get several threads.
const FIRST_BATCH_WORDS: usize = 600;
/// Batches grow to this size. A large one has more sentences of similar length, and keeps the weights of
/// each step in the processor's cache for longer.
const BATCH_WORDS: usize = 2000;
/// The usual size of a word's line in CoNLL-U.
const BYTES_PER_WORD: usize = 60;

/// A piece of the input. Only one thread can read at a time, so reading leaves as much work as it can
/// to the thread that annotates the piece.
pub(super) enum Unit {
    Sentence(Sentence),
    /// Raw text whose sentences are still to be found jointly with parsing.
    Passage(Tokenized),
    /// The lines of one sentence, which are still to be split into columns.
    Block(Block),
}

type Units<'a> = Box<dyn Iterator<Item = Result<Unit>> + Send + 'a>;

/// The batches of `input`. `document` is its name, for errors and for `# newdoc`.
pub(super) fn batches<'a>(
    input: impl BufRead + Send + 'a,
    document: Option<&str>,
    format: InputFormat,
    pipeline: &'a Pipeline,
    observer: &'a dyn Observer,
) -> Result<impl Iterator<Item = Vec<Result<Unit>>> + Send + 'a> {
    let open = if format.is_raw() { open_raw } else { open_tokenized };
    let mut units = open(input, document, format, pipeline, observer)?.fuse();
    let mut sizes = (FIRST_BATCH_WORDS..BATCH_WORDS).step_by(FIRST_BATCH_WORDS / 4);
    Ok(std::iter::from_fn(move || {
        let (mut batch, mut words, size) = (Vec::new(), 0, sizes.next().unwrap_or(BATCH_WORDS));
        while words < size
            && let Some(unit) = units.next()
        {
            words += match &unit {
                Ok(Unit::Sentence(sentence) | Unit::Passage(Tokenized { sentence, .. })) => {
                    sentence.words.len()
                }
                Ok(Unit::Block(block)) => 1 + block.size() / BYTES_PER_WORD,
                // An error may end the run, so nothing more is read before it is reported.
                Err(_) => size,
            };
            batch.push(unit);
        }
        (!batch.is_empty()).then_some(batch)
    }))
}

fn open_tokenized<'a>(
    input: impl BufRead + Send + 'a,
    document: Option<&str>,
    format: InputFormat,
    Pipeline { options, .. }: &'a Pipeline,
    observer: &'a dyn Observer,
) -> Result<Units<'a>> {
    let name = document.unwrap_or("<string>");
    if options.ranges {
        let problem = format!("needs raw text, and {name} is read as {format}");
        return Err(Error::option("ranges", problem));
    }
    let mut reader = Reader::new(input, name, format, observer)?;
    let check =
        |sentence: &Sentence| if options.keep_arcs { sentence.check_tree(true) } else { Ok(()) };
    Ok(Box::new(std::iter::from_fn(move || {
        if options.skip_errors {
            // A faulty sentence has to be found while reading, so that the next inherits its `# newdoc`.
            reader.next_checked(check).map(|read| read.map(Unit::Sentence))
        } else {
            reader.next_block().map(|read| read.map(Unit::Block))
        }
    })))
}

fn open_raw<'a>(
    input: impl BufRead + Send + 'a,
    document: Option<&str>,
    format: InputFormat,
    Pipeline { steps, options, .. }: &'a Pipeline,
    observer: &'a dyn Observer,
) -> Result<Units<'a>> {
    let name = document.unwrap_or("<string>");
    let (is_conllu, input) = detect_conllu(input, name)?;
    if is_conllu {
        return Err(Error::Format(format!(
            "{name} looks like CoNLL-U, not raw text, and needs the format `conllu`"
        )));
    }
    let Some(tokenizer) = &steps.tokenizer else {
        return Err(Error::Format(format!(
            "{name}: the model has no tokenizer for raw text, so it needs another format"
        )));
    };
    let presegmented = format == InputFormat::Lines;
    let options = tokenizer::Options {
        presegmented,
        ranges: options.ranges,
        normalized_spaces: options.normalized_spaces,
        skip_errors: options.skip_errors,
        document: document.map(str::to_owned),
    };
    let reader = tokenizer::TextReader::new(tokenizer, input, name, options, observer);
    Ok(if steps.splitter.is_some() && !presegmented {
        Box::new(Passages::new(reader).map(|read| read.map(Unit::Passage)))
    } else {
        Box::new(reader.sentences().map(|read| read.map(Unit::Sentence)))
    })
}
