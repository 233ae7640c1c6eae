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

/// How each step of a model does on a treebank. A step that the model lacks has no scores.
#[cfg(feature = "cli")]
#[derive(serde::Serialize)]
pub(crate) struct StepScores {
    /// The parser, on the gold words.
    #[serde(rename = "scores")]
    pub(crate) parser: Option<Evaluation>,
    /// The tagger, on the gold words.
    pub(crate) tagger: Option<Evaluation>,
    /// All steps together, on the running text.
    pub(crate) raw_text: Option<Evaluation>,
}

impl Model {
    /// Scores each step of the model. The parser reads the gold tags or, with `retag`, the tagger's.
    #[cfg(feature = "cli")]
    pub(crate) fn score_steps(
        &self,
        gold: &[Sentence],
        retag: bool,
        observer: &dyn crate::progress::Observer,
    ) -> Result<StepScores> {
        use crate::config::Step;
        let has = |step| self.steps().contains(&step);
        let score = |step, retag| {
            let only = Some(if retag { vec![Step::Tagger, step] } else { vec![step] });
            Annotator::new(self, ParseOptions { only, retag, ..ParseOptions::default() })?
                .evaluate(gold)
        };
        let parser = has(Step::Parser).then(|| score(Step::Parser, retag)).transpose()?;
        let tagger = has(Step::Tagger).then(|| score(Step::Tagger, true)).transpose()?;
        // The other steps can be scored on a treebank whose text cannot be, as when it has no forms.
        let raw_text = match has(Step::Tokenizer).then(|| self.evaluate_whole(gold)).transpose() {
            Err(cause) if parser.is_some() || tagger.is_some() => {
                observer.warn(format!("there are no scores from raw text: {cause}"));
                None
            }
            result => result?,
        };
        Ok(StepScores { parser, tagger, raw_text })
    }

    /// Scores all its steps together: from raw text if it has a tokenizer, and from bare words if it
    /// has a tagger.
    pub(crate) fn evaluate_whole(&self, gold: &[Sentence]) -> Result<Evaluation> {
        let options = ParseOptions { retag: self.0.tagger.is_some(), ..ParseOptions::default() };
        let (annotator, has_text) = (Annotator::new(self, options)?, self.0.tokenizer.is_some());
        if has_text { annotator.evaluate_text(gold) } else { annotator.evaluate(gold) }
    }
}
