//! Streams raw text as sentences, holding only a few thousand pre-tokens at a time.

use std::collections::VecDeque;
use std::io::BufRead;

use super::assemble::{Assembler, Options, spelling};
use super::tokenized::Tokenized;
use crate::corpus::limits::too_long;
use crate::corpus::limits::{MAX_SENTENCE_WORDS, MAX_TOKEN_BYTES};
use crate::corpus::{PendingStarts, Sentence, comments};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::tokenizer::features::KeyExtractor;
use crate::tokenizer::multiword::{Split, lower};
use crate::tokenizer::pre_token::{Boundary, PreToken};
use crate::tokenizer::pretokenize::{
    PreTokenSpan, ends_paragraph, line_breaks, paragraph_end, scan_run, skip_gap,
};
use crate::tokenizer::trained::Tokenizer;
use crate::tokenizer::utf8::Utf8Input;
use crate::tokenizer::window::{CONTEXT, Window};

/// A sentence of raw text is cut when it grows past this many words.
const MAX_WORDS: usize = 1000;
/// The most bytes of text in a sentence, and in a run of spaces.
const MAX_BYTES: usize = 512 << 10;
/// How many forced cuts are reported one by one.
const MAX_WARNINGS: usize = 10;

/// An iterator over the sentences of a raw text. An error is its last item, unless it is skipped.
pub(crate) struct TextReader<'a, R> {
    input: Utf8Input<R>,
    tokenizer: &'a Tokenizer,
    observer: &'a dyn Observer,
    extractor: KeyExtractor<'a>,
    assembler: Assembler,
    presegmented: bool,
    skip_errors: bool,
    interactive: bool,
    /// The text of the window, followed from byte `scanned` on by text that is not scanned yet.
    text: String,
    scanned: usize,
    /// How many bytes of `text` the assembler has consumed.
    assembled: usize,
    /// The text from a fault on, set aside until the sentences before the fault are finished.
    beyond: String,
    spans: Vec<PreTokenSpan>,
    splits: Vec<Split<'a>>,
    window: Window<'a>,
    /// The number of pre-tokens in the window whose boundary is labelled.
    labelled: usize,
    current: Tokenized,
    sentence_bytes: usize,
    /// The `# newdoc` and `# newpar` of skipped sentences, which the next sentence inherits.
    starts: PendingStarts,
    ready: VecDeque<Result<Tokenized>>,
    /// How many sentences were cut for their length.
    forced: usize,
    ended: bool,
    /// Whether `text` ends at a token or gap that is too long to hold in memory.
    faulty: bool,
}

/// The first sentence of a text, before it has words.
fn first_sentence(document: Option<&str>) -> Tokenized {
    let comments = vec![comments::new_document_of_file(document), comments::new_paragraph(None)];
    Sentence { comments, ..Sentence::default() }.into()
}

impl<'a, R: BufRead> TextReader<'a, R> {
    /// `name` identifies the input in errors and warnings.
    pub(crate) fn new(
        tokenizer: &'a Tokenizer,
        input: R,
        name: &str,
        options: Options,
        observer: &'a dyn Observer,
    ) -> Self {
        Self {
            input: Utf8Input::new(input, name.into()).defer_faults(options.skip_errors),
            tokenizer,
            observer,
            extractor: KeyExtractor::new(&tokenizer.templates, &tokenizer.lexicon),
            presegmented: options.presegmented,
            skip_errors: options.skip_errors,
            interactive: options.interactive,
            window: tokenizer.window(options.presegmented),
            current: first_sentence(options.document.as_deref()),
            assembler: Assembler::new(options),
            text: String::new(),
            scanned: 0,
            assembled: 0,
            beyond: String::new(),
            spans: Vec::new(),
            splits: Vec::new(),
            labelled: 0,
            sentence_bytes: 0,
            starts: PendingStarts::default(),
            ready: VecDeque::new(),
            forced: 0,
            ended: false,
            faulty: false,
        }
    }

    /// Starts on another text, whose first line is `line`. That is quicker than a new reader, because the caches stay.
    pub(crate) fn reset(&mut self, input: R, line: usize) {
        self.input = Utf8Input::new(input, self.input.name.clone()).defer_faults(self.skip_errors);
        self.input.line = line;
        self.assembler.rewind(line);
        self.window.clear();
        self.text.clear();
        self.beyond.clear();
        self.ready.clear();
        (self.current, self.starts) = (first_sentence(None), PendingStarts::default());
        (self.scanned, self.assembled, self.labelled, self.sentence_bytes) = (0, 0, 0, 0);
        (self.ended, self.faulty) = (false, false);
    }

    /// Reads the input that has arrived, and tells whether the next sentence needs more than that.
    pub(crate) fn would_wait(&mut self) -> bool {
        while self.ready.is_empty() && !self.ended {
            if self.faulty || self.input.would_wait() {
                return true;
            }
            self.step();
        }
        false
    }

    /// Warns of the sentences that were cut, if they were too many to be reported one by one.
    pub(crate) fn report_cuts(&mut self) {
        if self.forced > MAX_WARNINGS {
            let (name, count) = (&self.input.name, std::mem::take(&mut self.forced));
            self.observer.warn(format!("{name}: long sentences were cut {count} times"));
        }
    }

    fn step(&mut self) {
        if let Err(error) = if self.faulty { self.resume() } else { self.advance() } {
            self.fail(error);
        }
    }

    pub(crate) fn sentences(self) -> impl Iterator<Item = Result<Sentence>> {
        self.map(|read| read.map(|tokenized| tokenized.sentence))
    }

    fn advance(&mut self) -> Result<()> {
        self.observer.poll()?;
        // Unfinished text is scanned again, so it must grow geometrically to keep the time linear.
        let wanted = self.text.len() + (self.text.len() - self.scanned) / 4;
        while !self.ended && self.text.len() <= wanted {
            self.ended = !self.input.read(&mut self.text)?;
            if self.interactive && self.input.would_wait() {
                break;
            }
        }
        self.segment()
    }

    /// Scans, labels and assembles the text read so far, and drops what is no longer needed.
    fn segment(&mut self) -> Result<()> {
        self.scan()?;
        let range = self.labelled..self.labelled.max(self.window.ready_end());
        self.labelled = range.end;
        let segmenter = &self.tokenizer.segmenter;
        let gru_odds = segmenter.gru_odds(&self.text, &self.window, range.clone());
        segmenter.label(&mut self.window, range.clone(), &gru_odds, &mut self.extractor);
        for index in range {
            if self.window.pre_tokens[index].boundary != Boundary::Join {
                self.add_token(index)?;
            }
        }
        let unlabelled = self.window.pre_tokens.get(self.labelled);
        let needed = unlabelled.map_or(self.labelled, |_| self.window.token_start(self.labelled));
        let count = needed.saturating_sub(2 * CONTEXT);
        let bytes = self.window.pre_tokens.get(count).map_or(0, |first| first.span.start);
        let bytes = bytes.min(self.assembled);
        self.window.forget(count, bytes);
        self.text.drain(..bytes);
        (self.labelled, self.scanned) = (self.labelled - count, self.scanned - bytes);
        self.assembled -= bytes;
        Ok(())
    }

    fn scan(&mut self) -> Result<()> {
        loop {
            let is_whole = scan_run(&self.text, self.scanned, self.ended, &mut self.spans);
            let Some(&last) = self.spans.last() else { break };
            // The gap after a paragraph is cut where the paragraph is known to end, and the next token gets the
            // rest. At the end of the text there is no next token, so the gap stays whole if reading may wait for that.
            let may_cut = self.interactive || last.next < self.text.len();
            let cut = paragraph_end(last.gap(&self.text), self.presegmented).filter(|_| may_cut);
            let end = cut.map_or(self.text.len(), |cut| last.end + cut);
            if cut.is_some() {
                scan_run(&self.text[..end], self.scanned, true, &mut self.spans);
            } else if !is_whole {
                break;
            }
            self.scanned = last.next.min(end);
            for &span in &self.spans {
                if self.is_refused(span) {
                    return Err(self.too_long(span.start, "a token", MAX_TOKEN_BYTES));
                }
                self.window.push(&self.text[..end], span, &self.tokenizer.lexicon);
            }
        }
        self.check_waiting()
    }

    /// Whether a pre-token is too long for reading to continue. With `skip_errors` the limit is higher,
    /// so that the end of its sentence can be found and only that sentence is left out.
    fn is_refused(&self, span: PreTokenSpan) -> bool {
        span.end - span.start > if self.skip_errors { MAX_BYTES } else { MAX_TOKEN_BYTES }
    }

    /// Fails if an unfinished token or gap has already exceeded its limit.
    fn check_waiting(&mut self) -> Result<()> {
        if let Some(&span) = self.spans.last().filter(|&&span| self.is_refused(span)) {
            return Err(self.too_long(span.start, "a token", MAX_TOKEN_BYTES));
        }
        if self.text.len() - self.scanned > MAX_BYTES {
            let what = "a run of spaces or of long tokens";
            return Err(self.too_long(self.scanned, what, MAX_BYTES));
        }
        Ok(())
    }

    /// Moves the text from byte `at` on, which is not assembled yet, into `beyond`.
    fn stop_at(&mut self, at: usize) {
        self.beyond.insert_str(0, &self.text.split_off(at));
    }

    fn too_long(&mut self, at: usize, what: &str, limit: usize) -> Error {
        self.stop_at(at);
        let line = self.input.line - self.beyond.matches('\n').count();
        let loss = if self.skip_errors { "; the rest of its line is left out too" } else { "" };
        let message = format!("{what} is longer than the limit of {limit} bytes{loss}");
        Error::input(&self.input.name, line, message)
    }

    /// Adds the token that ends at the pre-token `last`, and queues the sentence if the token ends it.
    fn add_token(&mut self, last: usize) -> Result<()> {
        let (Tokenizer { rules, split, folding, .. }, window) = (self.tokenizer, &self.window);
        let pre_tokens = &window.pre_tokens[window.token_start(last)..=last];
        let form = spelling(&self.text, pre_tokens);
        if !rules.is_empty() {
            self.extractor.find_splits(
                rules,
                &lower(&form, folding),
                window,
                last,
                &mut self.splits,
            );
        }
        let split = self.extractor.best_split(split, window, last, &self.splits);
        let lead = &self.text[self.assembled..pre_tokens[0].span.start];
        if !lead.is_empty() {
            self.assembler.lead(lead);
            // The first line feed of a blank line has gone with the line before.
            let comments = &mut self.current.sentence.comments;
            if comments.is_empty() && line_breaks(lead) > 0 {
                comments.push(comments::new_paragraph(None));
            }
        }
        if self.current.sentence.words.is_empty() {
            self.current.sentence.file = self.input.name.clone();
            self.current.sentence.line = self.assembler.line;
        }
        self.assembler.add(
            &mut self.current,
            &self.text,
            pre_tokens,
            &form,
            split.zip(Some(folding)),
        );
        let PreToken { span, boundary, is_last, .. } = window.pre_tokens[last];
        self.sentence_bytes += span.next - pre_tokens[0].span.start;
        self.assembled = span.next;
        if let Err(error) = self.limit_sentence() {
            if !(is_last && self.skip_errors) {
                self.stop_at(self.assembled);
                return Err(error);
            }
            // Nothing is left of the line to pass over.
            self.discard();
            self.ready.push_back(Err(error));
            return Ok(());
        }
        let gap = span.gap(&self.text);
        if self.faulty && span.next == self.text.len() && line_breaks(gap) == 0 {
            self.discard();
        } else if is_last || (boundary == Boundary::Sentence && !self.presegmented) {
            let comments =
                Vec::from_iter(ends_paragraph(gap).then(|| comments::new_paragraph(None)));
            let words = Vec::with_capacity(32);
            self.finish(Sentence { comments, words, ..Sentence::default() }.into());
        }
        Ok(())
    }

    /// Cuts a sentence that has grown too long, at the likeliest place in its second half.
    fn limit_sentence(&mut self) -> Result<()> {
        let Sentence { words, file, line, .. } = &self.current.sentence;
        let limit = if self.presegmented { MAX_SENTENCE_WORDS } else { MAX_WORDS };
        if words.len() <= limit && self.sentence_bytes <= MAX_BYTES {
            return Ok(());
        }
        let limit = format!("the limit of {limit} words or {MAX_BYTES} bytes");
        if self.presegmented {
            return Err(Error::input(file, *line, format!("the line is longer than {limit}")));
        }
        let ends = (words.len() / 2..words.len().min(MAX_WORDS + 1)).filter(|&end| end > 0);
        let ends = ends.filter_map(|end| Some((self.current.end_log_odds[end - 1]?, end)));
        let Some((_, end)) = ends.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(()) };
        self.forced += 1;
        if self.forced <= MAX_WARNINGS {
            let more = if self.forced == MAX_WARNINGS { "; further cuts are counted" } else { "" };
            let message = format!("a sentence is longer than {limit}, and is cut in two{more}");
            self.observer.warn(Error::input(file, *line, message).to_string());
        }
        let rest = self.current.split_off(end);
        self.finish(rest);
        Ok(())
    }

    fn finish(&mut self, next: Tokenized) {
        let mut finished = std::mem::replace(&mut self.current, next);
        let sentence = &mut finished.sentence;
        if self.presegmented {
            sentence.comments.push(format!("# line = {}", sentence.line));
        }
        self.sentence_bytes = 0;
        if let Some(fault) = self.fault_in(sentence) {
            sentence.comments.iter().for_each(|comment| self.starts.keep(comment));
            self.ready.push_back(Err(fault));
            return;
        }
        self.starts.prepend_to(sentence);
        finished.write_text();
        self.ready.push_back(Ok(finished));
    }

    /// The first error in `sentence` that was deferred until its end was found.
    fn fault_in(&mut self, sentence: &Sentence) -> Option<Error> {
        if !self.skip_errors {
            return None;
        }
        self.input.take_fault(sentence.words.last()?.span()?.end).or_else(|| {
            sentence.tokens().find(|token| token.form().len() > MAX_TOKEN_BYTES)?;
            let message = too_long("a token", MAX_TOKEN_BYTES);
            Some(Error::input(&sentence.file, sentence.line, message))
        })
    }

    fn discard(&mut self) {
        self.current.sentence.words.clear();
        self.current.sentence.multiwords.clear();
        self.current.end_log_odds.clear();
        self.sentence_bytes = 0;
        // This forgets the invalid bytes in the discarded words.
        self.input.take_fault(self.assembler.offset);
    }

    /// Queues an error. With `skip_errors`, the complete sentences before it are queued first.
    fn fail(&mut self, mut error: Error) {
        self.ended = true;
        if self.skip_errors && matches!(error, Error::Input { .. }) {
            self.faulty = true;
            while let Err(earlier) = self.restart() {
                error = earlier;
            }
            self.ended = false;
        }
        self.ready.push_back(Err(error));
    }

    /// Scans again, with an empty window, all the text that is not assembled yet.
    fn restart(&mut self) -> Result<()> {
        self.text.drain(..self.assembled);
        self.window.clear();
        self.spans.clear();
        (self.scanned, self.labelled, self.assembled) = (0, 0, 0);
        self.segment()
    }

    /// Passes over the rest of a faulty line, and goes on with the first token after it.
    fn resume(&mut self) -> Result<()> {
        self.discard();
        self.assembler.pass(&self.text[self.assembled..]);
        self.text = std::mem::take(&mut self.beyond);
        (self.faulty, self.assembled) = (false, 0);
        let mut in_line = true;
        loop {
            let from = if in_line { self.text.find('\n') } else { Some(0) };
            in_line = from.is_none();
            let next = from.and_then(|from| skip_gap(&self.text, from)).map(|(start, _)| start);
            self.assembler.pass(self.text.drain(..next.unwrap_or(self.text.len())).as_str());
            // The faulty bytes of the line that is passed over are no later sentence's.
            self.input.take_fault(self.assembler.offset);
            if next.is_some() || (!self.input.read(&mut self.text)? && self.text.is_empty()) {
                return self.restart();
            }
        }
    }
}

impl<R: BufRead> Iterator for TextReader<'_, R> {
    type Item = Result<Tokenized>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.ended {
            self.step();
        }
        self.ready.pop_front()
    }
}
