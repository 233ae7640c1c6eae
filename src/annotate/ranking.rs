//! Ranks models by how their steps do on a treebank.

use std::fmt::Display;

use super::{Annotator, ParseOptions};
use crate::config::Step;
use crate::corpus::{Evaluation, Metric, Sentence};
use crate::error::Result;
use crate::model::Model;
use crate::progress::Observer;

/// How each step of a model does on a treebank. A step that the model lacks has no scores.
#[derive(serde::Serialize)]
struct StepScores {
    /// The parser, on the gold words.
    #[serde(rename = "scores")]
    parser: Option<Evaluation>,
    /// The tagger, on the gold words.
    tagger: Option<Evaluation>,
    /// All steps together, on the running text.
    raw_text: Option<Evaluation>,
}

impl Model {
    /// Scores each step of the model. The parser reads the gold tags or, with `retag`, the tagger's.
    fn score_steps(
        &self,
        gold: &[Sentence],
        retag: bool,
        observer: &dyn Observer,
    ) -> Result<StepScores> {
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
}

/// Models with their scores, best first.
#[derive(Default, serde::Serialize)]
pub(crate) struct Ranking(Vec<ModelScores>);

impl Ranking {
    /// Scores `model` on `gold`, and puts it after all models that are at least as good.
    pub(crate) fn add(
        &mut self,
        name: &str,
        model: &Model,
        gold: &[Sentence],
        retag: bool,
        observer: &dyn Observer,
    ) -> Result<()> {
        let scores = ModelScores {
            model: name.to_owned(),
            steps: model.score_steps(gold, retag, observer)?,
        };
        let place = self.0.partition_point(|other| other.cells() >= scores.cells());
        self.0.insert(place, scores);
        Ok(())
    }
}

#[derive(serde::Serialize)]
struct ModelScores {
    model: String,
    #[serde(flatten)]
    steps: StepScores,
}

const COLUMNS: [&str; 9] =
    ["LAS", "UAS", "UPOS", "UFeats", "Lemmas", "Words", "Sents", "RawLAS", "ELAS"];

impl ModelScores {
    /// The F1 for each of the [`COLUMNS`], if the model has the step for it.
    fn cells(&self) -> [Option<f64>; COLUMNS.len()] {
        let StepScores { parser, tagger, raw_text } = &self.steps;
        let f1 = |scores: &Option<Evaluation>, metric| Some(scores.as_ref()?.score(metric).f1());
        [
            f1(parser, Metric::Las),
            f1(parser, Metric::Uas),
            f1(tagger, Metric::Upos),
            f1(tagger, Metric::Ufeats),
            f1(tagger, Metric::Lemmas),
            f1(raw_text, Metric::Words),
            f1(raw_text, Metric::Sentences),
            f1(raw_text, Metric::Las).filter(|_| parser.is_some()),
            parser
                .as_ref()
                .map(|it| it.score(Metric::Elas))
                .filter(|it| it.gold > 0 && it.system > 0)
                .map(|it| it.f1()),
        ]
    }
}

impl Display for Ranking {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let has_graphs = self.0.iter().any(|scores| scores.cells()[COLUMNS.len() - 1].is_some());
        let count = COLUMNS.len() - usize::from(!has_graphs);
        COLUMNS[..count].iter().try_for_each(|name| write!(f, "{name:>6} "))?;
        writeln!(f, " Model")?;
        for scores in &self.0 {
            for cell in &scores.cells()[..count] {
                write!(f, "{:>6} ", cell.map_or("-".to_owned(), |score| format!("{score:.2}")))?;
            }
            writeln!(f, " {}", scores.model)?;
        }
        Ok(())
    }
}
