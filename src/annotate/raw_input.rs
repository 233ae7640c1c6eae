//! The tokenizer's sentences of plain text or of documents.

use std::io::{BufRead, Cursor};

use super::pipeline::Pipeline;
use crate::corpus::documents::{self, BlockReader, TextBlock};
use crate::corpus::{ANONYMOUS, InputFormat, SkippedComments, detect_conllu};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::tokenizer::{self, TextReader, Tokenized};

pub(super) trait RawInput: Send {
    fn next_sentence(&mut self) -> Option<Result<Tokenized>>;

    /// Whether the next sentence needs input that may not have arrived yet.
    fn would_wait(&mut self) -> bool;
}

/// Opens `input`, whose name is `document`, in a format that needs a tokenizer.
pub(super) fn open<'a>(
    input: impl BufRead + Send + 'a,
    document: Option<&str>,
    format: InputFormat,
    Pipeline { steps, options, .. }: &'a Pipeline,
    observer: &'a dyn Observer,
) -> Result<Box<dyn RawInput + 'a>> {
    let name = document.unwrap_or(ANONYMOUS);
    let interactive = options.interactive && format.is_interactive();
    let patience =
        if interactive { SkippedComments::KnownComments } else { SkippedComments::AnyComment };
    let (is_conllu, input) = detect_conllu(input, name, patience)?;
    if is_conllu && !format.has_fields() {
        return Err(Error::Format(format!(
            "{name} looks like CoNLL-U, not raw text, and needs the format `conllu`"
        )));
    }
    let Some(tokenizer) = &steps.tokenizer else {
        return Err(Error::Format(format!(
            "{name}: the model has no tokenizer for raw text, so it needs another format"
        )));
    };
    let (ranges, skip_errors) = (options.ranges, options.skip_errors);
    let common = tokenizer::Options {
        normalized_spaces: options.normalized_spaces,
        skip_errors,
        ..Default::default()
    };
    if !format.is_document() {
        let (presegmented, document) = (format == InputFormat::Lines, document.map(str::to_owned));
        let options = tokenizer::Options { presegmented, ranges, document, interactive, ..common };
        return Ok(Box::new(TextReader::new(tokenizer, input, name, options, observer)));
    }
    Ok(Box::new(Documents {
        blocks: documents::open(input, document, format, &options.fields, observer)?,
        reader: TextReader::new(tokenizer, Cursor::default(), name, common, observer),
        block: TextBlock::default(),
        next: None,
        document: Vec::new(),
        without_text: (!format.has_fields()).then(|| name.to_owned()),
        ranges,
        skip_errors,
        observer,
    }))
}

impl<R: BufRead + Send> RawInput for TextReader<'_, R> {
    fn next_sentence(&mut self) -> Option<Result<Tokenized>> {
        let next = self.next();
        if next.is_none() {
            self.report_cuts();
        }
        next
    }

    fn would_wait(&mut self) -> bool {
        TextReader::would_wait(self)
    }
}

/// Tokenizes one block of a document after another.
struct Documents<'a> {
    blocks: Box<dyn BlockReader + 'a>,
    reader: TextReader<'a, Cursor<String>>,
    /// The block that `reader` is in.
    block: TextBlock,
    /// The next sentence of that block, or the error that stands for a block.
    next: Option<Result<Tokenized>>,
    /// The comments that start a document, until a sentence has taken them.
    document: Vec<String>,
    /// The name of a marked-up input, until it has given a block.
    without_text: Option<String>,
    ranges: bool,
    skip_errors: bool,
    observer: &'a dyn Observer,
}

impl Documents<'_> {
    /// Reads a block, which may have no sentence. Returns `false` at the end of the input.
    fn read_block(&mut self) -> Result<bool> {
        self.observer.poll()?;
        let mut block = match self.blocks.next() {
            None => return Ok(false),
            // Passing over this error would pass over the rest of the input.
            Some(Err(error @ Error::Input { .. }))
                if self.skip_errors && self.blocks.is_broken() =>
            {
                return Err(Error::Invalid(error.to_string()));
            }
            Some(block) => block?,
        };
        self.without_text = None;
        if !block.document.is_empty() {
            self.document = std::mem::take(&mut block.document);
        }
        let mut text = std::mem::take(&mut block.text);
        // Without a space, the last token would need a field in MISC to say that none follows.
        text.extend((!text.ends_with(char::is_whitespace)).then_some(' '));
        self.reader.reset(Cursor::new(text), block.line);
        self.block = block;
        self.read_sentence();
        Ok(true)
    }

    fn read_sentence(&mut self) {
        self.next = self.reader.next().map(|read| self.place(read));
    }

    /// Gives a sentence of the block its offsets, and the comments of the document in place of the tokenizer's.
    fn place(&mut self, read: Result<Tokenized>) -> Result<Tokenized> {
        let block = &mut self.block;
        let mut tokenized = read.map_err(|error| match error {
            Error::Input { file, message, .. } => Error::Input { file, line: block.line, message },
            other => other,
        })?;
        let sentence = &mut tokenized.sentence;
        block.locate(sentence, self.ranges);
        if sentence.starts_paragraph() {
            let paragraph = std::mem::replace(&mut block.paragraph, block.later_paragraphs.clone());
            sentence.comments.retain(|comment| !comment.starts_with("# new"));
            sentence.comments.splice(..0, self.document.drain(..).chain(paragraph));
        }
        Ok(tokenized)
    }
}

impl RawInput for Documents<'_> {
    fn next_sentence(&mut self) -> Option<Result<Tokenized>> {
        loop {
            if let Some(next) = self.next.take() {
                self.read_sentence();
                return Some(next);
            }
            match self.read_block() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => return Some(Err(error)),
            }
        }
        if let Some(name) = self.without_text.take() {
            self.observer.warn(format!(
                "{name}: the markup has no text outside the elements that are left out"
            ));
        }
        self.reader.report_cuts();
        None
    }

    fn would_wait(&mut self) -> bool {
        // A block may have no sentence, so blocks are read until one has.
        while self.next.is_none() && !self.blocks.would_wait() {
            match self.read_block() {
                Ok(true) => {}
                Ok(false) => return false,
                Err(error) => self.next = Some(Err(error)),
            }
        }
        self.next.is_none()
    }
}
