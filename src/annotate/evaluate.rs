//! Scores a model on a treebank.

use super::{Annotator, ParseOptions};
use crate::corpus::{Evaluation, Sentence, evaluate};
use crate::error::Result;
use crate::model::Model;

impl Annotator {
    /// Annotates the words of `gold` anew, and scores the result. The gold tags are used, unless the
    /// option `retag` is set.
    pub fn evaluate(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let records = self.annotate_all(gold, None)?;
        evaluate(gold, &Vec::from_iter(records.into_iter().map(|record| record.sentence)))
    }

    /// Annotates the running text of `gold`, and scores the result.
    pub(crate) fn evaluate_text(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let mut text = String::new();
        for sentence in gold {
            text.push_str(if sentence.starts_paragraph() { "\n\n" } else { "" });
            text.push_str(&sentence.text());
            text.extend(sentence.tokens().last().filter(|token| token.space_after()).map(|_| ' '));
        }
        evaluate(gold, &self.parse(&text)?)
    }
}

impl Model {
    /// Scores all its steps together: from raw text if it has a tokenizer, and from bare words if it
    /// has a tagger.
    pub(crate) fn evaluate_whole(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let options = ParseOptions { retag: self.0.tagger.is_some(), ..ParseOptions::default() };
        let (annotator, has_text) = (Annotator::new(self, options)?, self.0.tokenizer.is_some());
        if has_text { annotator.evaluate_text(gold) } else { annotator.evaluate(gold) }
    }
}
