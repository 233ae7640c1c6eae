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
#[derive(Default)]
pub(super) struct Passages {
    /// Sentences of one paragraph that are not yet part of a passage.
    pending: Vec<Tokenized>,
}

impl Passages {
    /// Adds the next sentence, and calls `emit` with each passage that is then complete.
    pub(super) fn push(&mut self, sentence: Tokenized, mut emit: impl FnMut(Tokenized)) {
        let ends_paragraph = sentence.ends_paragraph();
        self.pending.push(sentence);
        while self.is_full() {
            emit(Tokenized::join(self.pending.drain(..self.surest())));
        }
        if ends_paragraph {
            self.flush().into_iter().for_each(emit);
        }
    }

    /// The pending sentences as a passage, if there are any.
    pub(super) fn flush(&mut self) -> Option<Tokenized> {
        (!self.pending.is_empty()).then(|| Tokenized::join(self.pending.drain(..)))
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
