//! Streams raw text as sentences, holding only a few thousand pre-tokens at a time.

use std::collections::VecDeque;
use std::io::BufRead;

use unicode_normalization::UnicodeNormalization;

use super::assemble::{Assembler, spelling};
use super::boundary::Shared;
use super::features::Question;
use super::scan::{Cut, Kind, ends_paragraph, kind, line_breaks, scan_run, skip_gap};
use super::utf8::Decoder;
use super::window::{Boundary, REACH, Window};
use super::{Tokenized, Tokenizer};
use crate::corpus::limits::{MAX_SENTENCE_WORDS, MAX_TOKEN_BYTES};
use crate::corpus::{PendingStarts, Sentence};
use crate::error::{Error, Result};
use crate::progress::Observer;

/// A sentence of raw text is cut when it grows past this many words.
const MAX_WORDS: usize = 1000;
/// The most bytes of text in a sentence, and in a run of spaces.
const MAX_BYTES: usize = 512 << 10;
/// How many forced cuts are reported one by one.
const MAX_WARNINGS: usize = 10;

/// How raw text is read and what is recorded of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Each line is one sentence.
    pub(crate) presegmented: bool,
    /// Writes `TokenRange`.
    pub(crate) ranges: bool,
    /// Writes no `Spaces*` field.
    pub(crate) normalized_spaces: bool,
    /// The `id` of `# newdoc`.
    pub(crate) document: Option<String>,
    /// Gives an error in place of each faulty sentence, and goes on.
    pub(crate) skip_errors: bool,
}

/// An iterator over the sentences of a raw text. An error is its last item, unless it is skipped.
pub(crate) struct Reader<'a, R> {
    input: Decoder<R>,
    tokenizer: &'a Tokenizer,
    observer: &'a dyn Observer,
    shared: Shared<'a>,
    assembler: Assembler,
    presegmented: bool,
    skip_errors: bool,
    /// The text of the window, and what is not scanned yet from `scanned` on.
    text: String,
    scanned: usize,
    /// Where in `text` the assembler stands.
    assembled: usize,
    /// The text that was read beyond a fault, from that fault on.
    beyond: String,
    cuts: Vec<Cut>,
    window: Window<'a>,
    /// The number of pieces in the window that are settled.
    settled: usize,
    /// The sentence that is being assembled.
    current: Tokenized,
    sentence_bytes: usize,
    /// The starts of a document or paragraph whose first sentence was skipped.
    starts: PendingStarts,
    ready: VecDeque<Result<Tokenized>>,
    forced: usize,
    started: bool,
    ended: bool,
    /// Whether `text` ends at a stretch that is too long to hold in memory.
    faulty: bool,
}

fn new_document(name: Option<&str>) -> String {
    let visible = |c: char| !matches!(kind(c), Kind::Space | Kind::Control);
    let words = name.unwrap_or("").split(|c| !visible(c)).filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join(" ") {
        id if id.is_empty() => "# newdoc".to_owned(),
        id => format!("# newdoc id = {}", id.nfc()),
    }
}

impl<'a, R: BufRead> Reader<'a, R> {
    /// `name` stands in errors and warnings.
    pub(crate) fn new(
        tokenizer: &'a Tokenizer,
        input: R,
        name: &str,
        options: Options,
        observer: &'a dyn Observer,
    ) -> Self {
        let comments = vec![new_document(options.document.as_deref()), "# newpar".to_owned()];
        Self {
            input: Decoder::new(input, name.into()).defer_faults(options.skip_errors),
            tokenizer,
            observer,
            shared: Shared::new(&tokenizer.features, &tokenizer.model.lexicon),
            presegmented: options.presegmented,
            skip_errors: options.skip_errors,
            window: Window::new(&tokenizer.features.attributes, options.presegmented),
            assembler: Assembler::new(options),
            text: String::new(),
            scanned: 0,
            assembled: 0,
            beyond: String::new(),
            cuts: Vec::new(),
            settled: 0,
            current: Sentence { comments, ..Sentence::default() }.into(),
            sentence_bytes: 0,
            starts: PendingStarts::default(),
            ready: VecDeque::new(),
            forced: 0,
            started: false,
            ended: false,
            faulty: false,
        }
    }

    /// The sentences alone, for a caller that keeps their boundaries.
    pub(crate) fn sentences(self) -> impl Iterator<Item = Result<Sentence>> {
        self.map(|read| read.map(|tokenized| tokenized.sentence))
    }

    /// Reads a block and makes what sentences it can.
    fn advance(&mut self) -> Result<()> {
        self.observer.poll()?;
        // What could not be scanned is scanned again, so it has to grow by a share each time.
        let wanted = self.text.len() + (self.text.len() - self.scanned) / 4;
        while !self.ended && self.text.len() <= wanted {
            self.ended = !self.input.read(&mut self.text)?;
        }
        self.digest()
    }

    /// Makes what sentences it can of the text that is read.
    fn digest(&mut self) -> Result<()> {
        self.scan()?;
        let range = self.settled..self.settled.max(self.window.decidable());
        self.settled = range.end;
        let decider = &self.tokenizer.model.decider;
        let advice = decider.advice(&self.text, &self.window, range.clone());
        decider.decide(&mut self.window, range.clone(), &advice, &mut self.shared);
        for index in range {
            if self.window.pieces[index].boundary != Boundary::Join {
                self.add_token(index)?;
            }
        }
        let unfinished = self.window.pieces.get(self.settled).map(|_| self.settled);
        let needed = unfinished.map_or(self.settled, |index| self.window.token_start(index));
        let count = needed.saturating_sub(REACH);
        let bytes = self.window.pieces.get(count).map_or(0, |piece| piece.cut.start);
        self.window.forget(count, bytes);
        self.text.drain(..bytes);
        (self.settled, self.scanned) = (self.settled - count, self.scanned - bytes);
        self.assembled -= bytes;
        Ok(())
    }

    fn scan(&mut self) -> Result<()> {
        if !self.started {
            let Some((start, _)) = skip_gap(&self.text, 0) else { return self.check_waiting() };
            self.assembler.lead(&self.text[..start]);
            (self.started, self.scanned, self.assembled) = (true, start, start);
        }
        while scan_run(&self.text, self.scanned, self.ended, &mut self.cuts)
            && let Some(last) = self.cuts.last()
        {
            self.scanned = last.next;
            for &cut in &self.cuts {
                if self.is_refused(cut) {
                    return Err(self.too_long(cut.start, "a token", MAX_TOKEN_BYTES));
                }
                self.window.push(&self.text, cut, self.shared.lexicon);
            }
        }
        self.check_waiting()
    }

    /// Whether a pre-token stops the reading. One that is to be skipped is read with its sentence,
    /// as long as it can be held.
    fn is_refused(&self, cut: Cut) -> bool {
        cut.end - cut.start > if self.skip_errors { MAX_BYTES } else { MAX_TOKEN_BYTES }
    }

    /// Refuses to wait for ever for the end of a token or a gap.
    fn check_waiting(&mut self) -> Result<()> {
        match self.cuts.last().copied() {
            Some(cut) if self.is_refused(cut) => {
                Err(self.too_long(cut.start, "a token", MAX_TOKEN_BYTES))
            }
            _ if self.text.len() - self.scanned > MAX_BYTES => {
                Err(self.too_long(self.scanned, "a run of spaces or of long tokens", MAX_BYTES))
            }
            _ => Ok(()),
        }
    }

    /// Ends the text at a fault, at a byte that is not yet assembled.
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

    fn add_token(&mut self, last: usize) -> Result<()> {
        let (model, window) = (&self.tokenizer.model, &self.window);
        let pieces = &window.pieces[window.token_start(last)..=last];
        let form = spelling(&self.text, pieces);
        let rule = model.rules.find(&form).filter(|rule| {
            let keys = self.shared.keys(Question::Split, (window, last), rule.name());
            model.split.log_odds(keys, rule.is_usual) > 0.0
        });
        if self.current.sentence.words.is_empty() {
            (self.current.sentence.file, self.current.sentence.line) =
                (self.input.name.clone(), self.assembler.line);
        }
        self.assembler.add(&mut self.current, (&self.text, pieces), &form, rule);
        let piece = window.pieces[last];
        self.sentence_bytes += piece.cut.next - pieces[0].cut.start;
        self.assembled = piece.cut.next;
        if let Err(error) = self.bound_sentence() {
            if !(piece.is_last && self.skip_errors) {
                self.stop_at(self.assembled);
                return Err(error);
            }
            // Nothing is left of the line to pass over.
            self.discard();
            self.ready.push_back(Err(error));
            return Ok(());
        }
        let gap = &self.text[piece.cut.end..piece.cut.next];
        if self.faulty && piece.cut.next == self.text.len() && line_breaks(gap) == 0 {
            self.discard();
        } else if piece.is_last || (piece.boundary == Boundary::Sentence && !self.presegmented) {
            let comments = Vec::from_iter(ends_paragraph(gap).then(|| "# newpar".to_owned()));
            let words = Vec::with_capacity(32);
            self.finish(Sentence { comments, words, ..Sentence::default() }.into());
        }
        Ok(())
    }

    /// Cuts a sentence that has grown too long, at the likeliest place in its second half.
    fn bound_sentence(&mut self) -> Result<()> {
        let Sentence { words, file, line, .. } = &self.current.sentence;
        let limit = if self.presegmented { MAX_SENTENCE_WORDS } else { MAX_WORDS };
        if words.len() <= limit && self.sentence_bytes <= MAX_BYTES {
            return Ok(());
        }
        let limit = format!("the limit of {limit} words or {MAX_BYTES} bytes");
        if self.presegmented {
            return Err(Error::input(file, *line, format!("the line is longer than {limit}")));
        }
        let places = (words.len() / 2..words.len().min(MAX_WORDS + 1)).filter(|&end| end > 0);
        let places = places.filter_map(|end| Some((self.current.end_odds[end - 1]?, end)));
        let Some((_, end)) = places.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(()) };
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

    /// The first fault that was let pass in order to find the end of this sentence.
    fn fault_in(&mut self, sentence: &Sentence) -> Option<Error> {
        if !self.skip_errors {
            return None;
        }
        self.input.take_fault(sentence.words.last()?.span()?.end).or_else(|| {
            sentence.tokens().find(|token| token.form().len() > MAX_TOKEN_BYTES)?;
            let message = format!("a token is longer than the limit of {MAX_TOKEN_BYTES} bytes");
            Some(Error::input(&sentence.file, sentence.line, message))
        })
    }

    fn discard(&mut self) {
        self.current.sentence.words.clear();
        self.current.sentence.multiwords.clear();
        self.current.end_odds.clear();
        self.sentence_bytes = 0;
        self.input.take_fault(self.assembler.offset);
    }

    /// Queues an error. If it is to be skipped, the whole sentences before it go first.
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

    /// Scans anew all that is not assembled.
    fn restart(&mut self) -> Result<()> {
        self.text.drain(..self.assembled);
        self.window = Window::new(&self.tokenizer.features.attributes, self.presegmented);
        self.cuts.clear();
        (self.scanned, self.settled, self.assembled) = (0, 0, 0);
        self.digest()
    }

    /// Passes over the rest of a faulty line, and goes on with the first token after it.
    fn resume(&mut self) -> Result<()> {
        self.discard();
        self.assembler.pass(&self.text[self.assembled..]);
        self.text = std::mem::take(&mut self.beyond);
        (self.started, self.faulty, self.assembled) = (true, false, 0);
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

impl<R: BufRead> Iterator for Reader<'_, R> {
    type Item = Result<Tokenized>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.ended {
            if let Err(error) = if self.faulty { self.resume() } else { self.advance() } {
                self.fail(error);
            }
            if self.ended && self.forced > MAX_WARNINGS {
                let (name, count) = (&self.input.name, self.forced);
                self.observer.warn(format!("{name}: long sentences were cut {count} times"));
            }
        }
        self.ready.pop_front()
    }
}
