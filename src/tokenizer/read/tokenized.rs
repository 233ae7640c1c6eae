//! A tokenized sentence with the log-odds of each possible end, so that a parser can segment it anew.
//!
//! Spacing and offsets belong to tokens, so moving a boundary changes only comments and word
//! numbers. Heads are not renumbered, because these sentences have none yet.

use crate::corpus::{Multiword, Sentence};
use crate::tokenizer::pretokenize::line_breaks;

#[derive(Default)]
pub(crate) struct Tokenized {
    pub(crate) sentence: Sentence,
    /// For each word, the tokenizer's log-odds that a sentence ends after it. They are `None` where no
    /// sentence can end, which is inside a token.
    pub(crate) end_log_odds: Vec<Option<f32>>,
}

impl From<Sentence> for Tokenized {
    /// `sentence` has no words yet.
    fn from(sentence: Sentence) -> Self {
        Self { end_log_odds: Vec::with_capacity(sentence.words.capacity()), sentence }
    }
}

impl Tokenized {
    pub(crate) fn ends_paragraph(&self) -> bool {
        self.end_log_odds.last() == Some(&Some(f32::INFINITY))
    }

    pub(super) fn write_text(&mut self) {
        let text = ["# text = ", &self.sentence.text()].concat();
        self.sentence.comments.retain(|line| !line.starts_with("# text ="));
        self.sentence.comments.push(text);
    }

    /// Takes away the words from `index` on, which starts a token. Neither half gets its `# text`.
    pub(super) fn split_off(&mut self, index: usize) -> Self {
        let sentence = &mut self.sentence;
        let kept = sentence.multiwords.partition_point(|token| token.words.start < index);
        let multiwords = sentence.multiwords.drain(kept..).map(|Multiword { words, token }| {
            Multiword { words: words.start - index..words.end - index, token }
        });
        let (multiwords, words) = (multiwords.collect(), sentence.words.split_off(index));
        let lines: usize = sentence.tokens().map(|token| line_breaks(&token.spaces_after())).sum();
        let (file, line) = (sentence.file.clone(), sentence.line + lines);
        let sentence = Sentence { words, multiwords, file, line, ..Sentence::default() };
        Self { sentence, end_log_odds: self.end_log_odds.split_off(index) }
    }

    /// Joins adjacent sentences of a paragraph into one, which has the comments of the first.
    pub(crate) fn join(sentences: impl IntoIterator<Item = Self>) -> Self {
        let joined = sentences.into_iter().reduce(|mut joined, Self { sentence, end_log_odds }| {
            let shift = joined.sentence.words.len();
            let shifted = sentence.multiwords.into_iter().map(|Multiword { words, token }| {
                Multiword { words: words.start + shift..words.end + shift, token }
            });
            joined.sentence.multiwords.extend(shifted);
            joined.sentence.words.extend(sentence.words);
            joined.end_log_odds.extend(end_log_odds);
            joined
        });
        joined.unwrap_or_default()
    }

    /// Splits the sentence before each of the ascending word indices `starts`, except inside a token.
    pub(crate) fn split(mut self, starts: &[usize]) -> Vec<Sentence> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for &start in starts {
            let index = start.saturating_sub(done);
            if (1..self.end_log_odds.len()).contains(&index)
                && self.end_log_odds[index - 1].is_some()
            {
                let rest = self.split_off(index);
                self.sentence.words.shrink_to_fit();
                parts.push(std::mem::replace(&mut self, rest));
                done = start;
            }
        }
        parts.push(self);
        parts.iter_mut().for_each(Self::write_text);
        parts.into_iter().map(|part| part.sentence).collect()
    }
}
