//! Raw text as passages in which the parser, not the tokenizer, has the last word on sentences.

use super::Annotator;
use super::pool::Worker;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::progress::Observer;
use crate::tokenizer::resplit;

/// A paragraph is cut into passages when it reaches this many words, or this many code points.
const MAX_WORDS: usize = 600;
const MAX_SPAN: usize = 64 << 10;

/// Gathers the tokenizer's sentences into passages that can be split independently, so that
/// neither the threads nor the blocks of the input affect the result.
pub(super) struct Passages<I> {
    sentences: I,
    /// Sentences of one paragraph that are not yet given out.
    pending: Vec<Sentence>,
    /// What ended them: the start of another paragraph, or an error.
    following: Option<Result<Sentence>>,
}

impl<I> Passages<I> {
    pub(super) fn new(sentences: I) -> Self {
        Self { sentences, pending: Vec::new(), following: None }
    }

    fn is_full(&self) -> bool {
        let words = || self.pending.iter().flat_map(|sentence| &sentence.words);
        let start = words().next().and_then(|word| word.span()).map_or(0, |span| span.start);
        let end = words().next_back().and_then(|word| word.span()).map_or(0, |span| span.end);
        let count: usize = self.pending.iter().map(|sentence| sentence.words.len()).sum();
        count >= MAX_WORDS || end.saturating_sub(start) >= MAX_SPAN
    }

    /// How many sentences to give out: up to the surest boundary in the second half.
    fn surest(&self) -> usize {
        let margin = |count: &usize| {
            let last = self.pending[count - 1].words.last();
            last.and_then(|word| word.margin).map_or(f32::MIN, |margin| margin.get())
        };
        let counts = self.pending.len() / 2 + 1..=self.pending.len();
        counts.max_by(|a, b| margin(a).total_cmp(&margin(b))).unwrap_or(0)
    }
}

impl<I: Iterator<Item = Result<Sentence>>> Iterator for Passages<I> {
    type Item = Result<Sentence>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.is_full() {
            match self.following.take().or_else(|| self.sentences.next()) {
                Some(Ok(next)) if self.pending.is_empty() || !next.starts_paragraph() => {
                    self.pending.push(next);
                }
                other if self.pending.is_empty() => return other,
                other => {
                    self.following = other;
                    return Some(Ok(resplit::join(self.pending.drain(..))));
                }
            }
        }
        let count = self.surest();
        Some(Ok(resplit::join(self.pending.drain(..count))))
    }
}

impl Annotator {
    /// The sentences of a passage. They have no tags, as those depend on the boundaries.
    pub(super) fn split(
        &self,
        passage: Sentence,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        let Some((splitter, clusters)) = self.splitter() else { return Ok(vec![passage]) };
        let mut tagged = passage.clone();
        self.tag(&mut tagged, worker);
        clusters.assign(&mut tagged);
        Ok(resplit::split(passage, &splitter.starts(&tagged, &mut worker.splitter, observer)?))
    }
}
