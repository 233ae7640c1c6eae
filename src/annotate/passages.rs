//! Joint segmentation and parsing: raw text is read in passages of several sentences, and a parser
//! then finds the sentences in each, helped by the tokenizer's odds.

use super::pipeline::Pipeline;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::model::Worker;
use crate::parser::Request;
use crate::progress::Observer;
use crate::tokenizer::Tokenized;

/// A paragraph is cut into passages when it reaches this many words, or this many code points.
const MAX_WORDS: usize = 600;
const MAX_SPAN: usize = 64 << 10;

/// Gathers the tokenizer's sentences into passages that can be split independently, so that
/// neither the threads nor the blocks of the input affect the result.
pub(super) struct Passages<I> {
    sentences: I,
    /// Sentences of one paragraph that are not yet part of a passage.
    pending: Vec<Tokenized>,
    /// What was read after `pending`: the start of another paragraph, or an error.
    following: Option<Result<Tokenized>>,
}

impl<I> Passages<I> {
    pub(super) fn new(sentences: I) -> Self {
        Self { sentences, pending: Vec::new(), following: None }
    }

    fn is_full(&self) -> bool {
        let words = || self.pending.iter().flat_map(|next| &next.sentence.words);
        let start = words().next().and_then(|word| word.span()).map_or(0, |span| span.start);
        let end = words().next_back().and_then(|word| word.span()).map_or(0, |span| span.end);
        words().count() >= MAX_WORDS || end.saturating_sub(start) >= MAX_SPAN
    }

    /// How many pending sentences make the next passage: up to the likeliest end in their second half.
    fn surest(&self) -> usize {
        let odds = |count: &usize| {
            self.pending[count - 1].end_log_odds.last().copied().flatten().unwrap_or(f32::MIN)
        };
        let counts = self.pending.len() / 2 + 1..=self.pending.len();
        counts.max_by(|a, b| odds(a).total_cmp(&odds(b))).unwrap_or(0)
    }
}

impl<I: Iterator<Item = Result<Tokenized>>> Iterator for Passages<I> {
    type Item = Result<Tokenized>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.is_full() {
            match self.following.take().or_else(|| self.sentences.next()) {
                Some(Ok(next)) if self.pending.is_empty() || !next.sentence.starts_paragraph() => {
                    self.pending.push(next);
                }
                other if self.pending.is_empty() => return other,
                other => {
                    self.following = other;
                    return Some(Ok(Tokenized::join(self.pending.drain(..))));
                }
            }
        }
        let count = self.surest();
        Some(Ok(Tokenized::join(self.pending.drain(..count))))
    }
}

/// The sentences of a passage. They have no tags, because tags depend on the sentence boundaries.
pub(super) fn split(
    passage: Tokenized,
    pipeline: &Pipeline,
    worker: &mut Worker,
    observer: &dyn Observer,
) -> Result<Vec<Sentence>> {
    let Some((splitter, clusters)) = &pipeline.steps.splitter else {
        return Ok(passage.split(&[]));
    };
    let mut tagged = passage.sentence.clone();
    pipeline.steps.respelling.read(&mut tagged, true);
    if let Some(step) = &pipeline.steps.tagger {
        step.tag(&mut tagged, true, &mut worker.tagger);
    }
    let request = Request::new(clusters, None, observer);
    let starts = splitter.starts(&tagged, &passage.end_log_odds, &request, &mut worker.splitter)?;
    Ok(passage.split(&starts))
}
