//! Opens a stream with the reader of its format, and cuts it into batches.
//!
//! On a pipe, a batch also ends where more input would have to be awaited. That depends on timing, so a batch consists
//! of groups, which do not. Each sentence is annotated alike in any batch, and all checks are made group by group.

use std::collections::VecDeque;
use std::io::BufRead;

use super::passages::Passages;
use super::pipeline::Pipeline;
use super::raw_input::{self, RawInput};
use crate::corpus::{ANONYMOUS, Block, Fields, InputFormat, Reader, Sentence};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::tokenizer::Tokenized;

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

/// Units that are checked together.
pub(super) type Group = Vec<Result<Unit>>;

/// What reading gives next.
enum Event {
    Unit(Result<Unit>),
    /// A paragraph has ended that is to be answered at once.
    EndOfGroup,
    /// The next event may have to wait for input.
    Wait,
}

type Events<'a> = Box<dyn Iterator<Item = Event> + Send + 'a>;

/// The batches of `input`. `document` is its name, for errors and for `# newdoc`.
pub(super) fn batches<'a>(
    input: impl BufRead + Send + 'a,
    document: Option<&str>,
    format: InputFormat,
    pipeline: &'a Pipeline,
    observer: &'a dyn Observer,
) -> Result<impl Iterator<Item = Vec<Group>> + Send + 'a> {
    let Pipeline { steps, options, .. } = pipeline;
    if !format.has_fields() && options.fields != Fields::default() {
        return Err(Error::Format(format!(
            "{} is read as {format}, which has no fields, so it needs another format",
            document.unwrap_or(ANONYMOUS)
        )));
    }
    let events = if format.is_raw() {
        let input = raw_input::open(input, document, format, pipeline, observer)?;
        let passages =
            (steps.splitter.is_some() && format != InputFormat::Lines).then(Passages::default);
        raw_events(
            input,
            passages,
            options.interactive && format.is_interactive(),
            options.skip_errors,
        )
    } else {
        tokenized_events(input, document, format, pipeline, observer)?
    };
    let mut batcher =
        Batcher { events: events.fuse(), group: Vec::new(), group_words: 0, groups: 0, batches: 0 };
    Ok(std::iter::from_fn(move || Some(batcher.next_batch()).filter(|batch| !batch.is_empty())))
}

/// The number of words at which a batch or a group is full, after `earlier` others.
fn size_after(earlier: usize) -> usize {
    (FIRST_BATCH_WORDS + earlier.min(BATCH_WORDS) * FIRST_BATCH_WORDS / 4).min(BATCH_WORDS)
}

struct Batcher<I> {
    events: I,
    /// The group that is not yet complete.
    group: Group,
    group_words: usize,
    /// How many groups and batches have been completed.
    groups: usize,
    batches: usize,
}

impl<I: Iterator<Item = Event>> Batcher<I> {
    fn next_batch(&mut self) -> Vec<Group> {
        let (mut batch, mut words, mut has_ended) = (Vec::new(), 0, false);
        while words < size_after(self.batches) && !has_ended {
            match self.events.next() {
                Some(Event::Unit(unit)) => {
                    self.group_words += match &unit {
                        Ok(
                            Unit::Sentence(sentence) | Unit::Passage(Tokenized { sentence, .. }),
                        ) => sentence.words.len(),
                        Ok(Unit::Block(block)) => 1 + block.size() / BYTES_PER_WORD,
                        // An error may end the run, so nothing more is read before it is reported.
                        Err(_) => BATCH_WORDS,
                    };
                    self.group.push(unit);
                    if self.group_words < size_after(self.groups) {
                        continue;
                    }
                }
                Some(Event::EndOfGroup) => {}
                Some(Event::Wait) if batch.is_empty() => continue,
                Some(Event::Wait) => break,
                None => has_ended = true,
            }
            if !self.group.is_empty() {
                batch.push(std::mem::take(&mut self.group));
                words += std::mem::take(&mut self.group_words);
                self.groups += 1;
            }
        }
        self.batches += 1;
        batch
    }
}

fn tokenized_events<'a>(
    input: impl BufRead + Send + 'a,
    document: Option<&str>,
    format: InputFormat,
    Pipeline { options, .. }: &'a Pipeline,
    observer: &'a dyn Observer,
) -> Result<Events<'a>> {
    let name = document.unwrap_or(ANONYMOUS);
    if options.ranges {
        let problem = format!("needs raw text, and {name} is read as {format}");
        return Err(Error::option("ranges", problem));
    }
    let mut reader = Reader::new(input, name, format, observer)?;
    let check =
        |sentence: &Sentence| if options.keep_arcs { sentence.check_tree(true) } else { Ok(()) };
    let units = std::iter::from_fn(move || {
        if options.skip_errors {
            // A faulty sentence has to be found while reading, so that the next inherits its `# newdoc`.
            reader.next_checked(check).map(|read| read.map(Unit::Sentence))
        } else {
            reader.next_block().map(|read| read.map(Unit::Block))
        }
    });
    Ok(Box::new(units.map(Event::Unit)))
}

/// The events of raw input. With `passages`, its sentences are gathered for joint segmentation.
fn raw_events<'a>(
    mut input: Box<dyn RawInput + 'a>,
    mut passages: Option<Passages>,
    is_interactive: bool,
    skip_errors: bool,
) -> Events<'a> {
    let (mut events, mut has_waited, mut has_ended) = (VecDeque::new(), false, false);
    let passage = |passage| Event::Unit(Ok(Unit::Passage(passage)));
    Box::new(std::iter::from_fn(move || {
        while events.is_empty() && !has_ended {
            has_waited = is_interactive && !has_waited && input.would_wait();
            if has_waited {
                return Some(Event::Wait);
            }
            match input.next_sentence() {
                Some(Ok(tokenized)) => {
                    let ends_group = is_interactive && tokenized.ends_paragraph();
                    match &mut passages {
                        Some(passages) => {
                            passages.push(tokenized, |it| events.push_back(passage(it)))
                        }
                        None => {
                            events.push_back(Event::Unit(Ok(Unit::Sentence(tokenized.sentence))))
                        }
                    }
                    events.extend(ends_group.then_some(Event::EndOfGroup));
                }
                other => {
                    // After an error that ends the run, no thread may be left waiting for input.
                    has_ended = other.is_none() || !skip_errors;
                    events.extend(passages.as_mut().and_then(Passages::flush).map(passage));
                    events.extend(other.and_then(Result::err).map(|error| Event::Unit(Err(error))));
                }
            }
        }
        events.pop_front()
    }))
}
