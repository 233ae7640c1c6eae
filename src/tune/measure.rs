//! Trains with some settings, and measures the result on held-out sentences.

use std::collections::BTreeMap;
use std::time::Duration;

use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};

use crate::config::{Config, Step};
use crate::corpus::{Metric, Sentence, Word, count_words};
use crate::error::{Error, Result};
use crate::learn::Fold;
use crate::model::Model;
use crate::progress::{Event, Filter, Observer};
use crate::train::{Trainer, Treebanks, keep_trees};

/// Speed comes from the quickest run over the sentences. Runs repeat until both of these minimums are reached.
const MIN_TIMED_RUNS: usize = 3;
const MIN_TIMING: Duration = Duration::from_millis(100);

/// The data of all trials on one treebank.
#[derive(Clone)]
pub(super) struct TrialData {
    pub(super) trainer: Trainer,
    /// The sentences to score on. Without them it is dev, and without that each of the folds in turn.
    pub(super) test: Option<Vec<Sentence>>,
    pub(super) folds: usize,
}

/// How some settings did on held-out sentences.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Measurement {
    /// The F1 of each metric, by its name.
    scores: BTreeMap<String, f64>,
    pub(super) words_per_second: f64,
    /// The groups of templates that made a difference to the parser, in any fold.
    pub(super) groups_in_use: Vec<String>,
    /// The parser's templates, each with whether training dropped it, in the last fold.
    pub(super) templates: Vec<(String, bool)>,
}

impl Measurement {
    pub(super) fn score(&self, metric: Metric) -> f64 {
        self.scores.get(&metric.to_string()).copied().unwrap_or(0.0)
    }
}

impl TrialData {
    pub(super) fn new(trainer: Trainer) -> Self {
        Self { trainer, test: None, folds: 5 }
    }

    pub(super) fn held_out(&self) -> Option<&Vec<Sentence>> {
        self.test.as_ref().or(self.trainer.treebanks.dev.as_ref())
    }

    pub(super) fn check(&self) -> Result<()> {
        let (sentences, folds) = (self.trainer.treebanks.train.len(), self.folds);
        if self.held_out().is_none() && !(2..=sentences).contains(&folds) {
            return Err(Error::Invalid(format!(
                "{sentences} sentences cannot be split into {folds} folds"
            )));
        }
        Ok(())
    }

    /// Fails if the sentences to score on lack what `step` predicts, and warns if some of their words do.
    pub(super) fn check_gold(&self, step: Step, observer: &dyn Observer) -> Result<()> {
        let gold = self.held_out().unwrap_or(&self.trainer.treebanks.train);
        let (column, is_missing): (_, fn(&&Word) -> bool) = match step {
            Step::Parser => ("HEAD", |word| word.head.is_none()),
            Step::Tagger => ("tag", |word| word.upos == "_" && word.xpos == "_"),
            Step::Tokenizer => ("word", |_| false),
        };
        let missing = gold.iter().flat_map(Sentence::words).filter(is_missing).count();
        let file = gold.first().map_or("the held-out data", |sentence| &sentence.file);
        if missing == count_words(gold) {
            return Err(Error::Invalid(format!("{file} has no {column} to score against")));
        } else if missing > 0 {
            observer.warn(format!("{file}: {missing} words have no {column} to score against"));
        }
        Ok(())
    }

    /// Fails if the sentences to score on have no enhanced dependencies.
    pub(super) fn check_graphs(&self) -> Result<()> {
        let gold = self.held_out().unwrap_or(&self.trainer.treebanks.train);
        match gold.first().filter(|_| !gold.iter().any(Sentence::has_enhanced)) {
            Some(first) => {
                Err(Error::Invalid(format!("{} has no DEPS to score against", first.file)))
            }
            None => Ok(()),
        }
    }

    /// The trainer's settings with these changes, each of which is `key=value`.
    pub(super) fn config(&self, changes: &[String]) -> Result<Config> {
        let mut config = self.trainer.config.clone();
        changes.iter().try_for_each(|change| config.assign(change).map(drop)).map(|()| config)
    }

    /// Trains with `config`, and scores the model. There is no one model after a cross-validation.
    pub(super) fn measure(
        &self,
        config: &Config,
        observer: &dyn Observer,
    ) -> Result<(Measurement, Option<Model>)> {
        let mut found = Measurement::default();
        let (mut words, mut seconds) = (0.0, 0.0);
        let mut train_and_score = |train: Vec<Sentence>, mut held: Vec<Sentence>| {
            keep_trees(&mut held, config.skip_invalid, observer)?;
            let treebanks = Treebanks { train, ..self.trainer.treebanks.clone() };
            let model = Trainer { config: config.clone(), treebanks, ..self.trainer.clone() }
                .train(observer)?;
            if let Some(parser) = &model.0.parser {
                found.groups_in_use.extend(parser.groups_in_use());
                found.templates = parser.droppable_templates();
            }
            let ((scores, quickest), count) =
                (score_and_time(&model, &held)?, count_words(&held) as f64);
            for (name, score) in scores {
                *found.scores.entry(name.to_owned()).or_default() += score * count;
            }
            (words, seconds) = (words + count, seconds + quickest);
            Ok::<_, Error>(model)
        };
        let train = &self.trainer.treebanks.train;
        let model =
            self.held_out().map(|held| train_and_score(train.clone(), held.clone())).transpose()?;
        for fold in Fold::contiguous(train.len(), self.folds).iter().filter(|_| model.is_none()) {
            let (rest, held) = fold.split(train);
            train_and_score(rest, held)?;
        }
        found.scores.values_mut().for_each(|sum| *sum /= words.max(1.0));
        Ok((Measurement { words_per_second: words / seconds.max(1e-9), ..found }, model))
    }
}

/// The F1 of `model` on `gold` in each metric, and the seconds that the quickest of several runs took.
fn score_and_time(model: &Model, gold: &[Sentence]) -> Result<(Vec<(&'static str, f64)>, f64)> {
    // The clock is this thread's CPU time, so other work on the machine is not counted.
    let (mut scores, mut quickest, mut runs, clock) = (vec![], f64::INFINITY, 0, ThreadTime::now());
    while runs < MIN_TIMED_RUNS || clock.elapsed() < MIN_TIMING {
        let start = ThreadTime::now();
        let evaluation = model.evaluate_whole(gold)?;
        quickest = quickest.min(start.elapsed().as_secs_f64());
        scores = evaluation.reported().map(|(name, score)| (name, score.f1())).collect();
        runs += 1;
    }
    Ok((scores, quickest))
}

/// Passes on the progress of a trial, but not its notes. Only the first trial passes on warnings,
/// because all trials would give the same ones.
pub(super) fn quiet(observer: &dyn Observer, is_first: bool) -> Filter<'_> {
    let progress: fn(&Event) -> bool = |event| matches!(event, Event::Advance { .. });
    let warnings_too = |event: &Event| matches!(event, Event::Advance { .. } | Event::Warning(_));
    Filter::new(observer, if is_first { warnings_too } else { progress })
}
