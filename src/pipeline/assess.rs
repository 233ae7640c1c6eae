//! Scores a model on a treebank.

use super::{Annotator, Model, ParseOptions};
use crate::segment::resplit::starts_paragraph;
use crate::{Evaluation, Result, Sentence, evaluate};

impl Annotator {
    /// Annotates the words of `gold` anew, and scores the result. Their tags are used, unless the
    /// options say `retag`.
    pub fn evaluate(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let mut system = gold.to_vec();
        system.iter_mut().try_for_each(|sentence| self.annotate(sentence))?;
        evaluate(gold, &system)
    }

    /// Annotates the running text of `gold`, and scores the result.
    pub(super) fn evaluate_text(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let mut text = String::new();
        for sentence in gold {
            text.push_str(if starts_paragraph(sentence) { "\n\n" } else { "" });
            text.push_str(&sentence.text());
            text.extend(sentence.tokens().last().filter(|token| token.space_after()).map(|_| ' '));
        }
        evaluate(gold, &self.parse(&text)?)
    }
}

impl Model {
    /// Scores all its steps together: from raw text if it has a tokenizer, and from bare words if it
    /// has a tagger.
    pub(super) fn evaluate_whole(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let options = ParseOptions { retag: self.0.tagger.is_some(), ..ParseOptions::default() };
        let annotator = Annotator::new(self, options)?;
        if self.0.tokenizer.is_some() {
            annotator.evaluate_text(gold)
        } else {
            annotator.evaluate(gold)
        }
    }
}
