//! Makes the choices of a training on held-out sentences: epochs, thresholds, the weight of a network,
//! and the probabilities of `confidence`.
//!
//! With dev sentences, each step is trained once and chooses on them. Without any, a pilot model is
//! trained on all but one fold, and chooses on that fold. The final model then learns from all the
//! data, and takes over the pilot's choices.

use std::sync::Arc;

use super::joint::Joint;
use super::steps::{Trained, Training};
use super::{TrainingPlan, data};
use crate::config::{BackendKind, Step};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::learn::{Fold, TrainContext};
use crate::model::Parts;
use crate::parser::{Parser, ParserSpec};
use crate::progress::{Event, Filter};

impl Training<'_> {
    pub(super) fn with_dev(&self) -> Result<Parts> {
        let trained = self.run()?;
        self.calibrate(trained.parts.clone(), &[trained])
    }

    pub(super) fn without_dev(&self) -> Result<Parts> {
        let (plan, context) = (&self.plan, &self.context);
        let jackknifed = self.jackknife()?;
        let mut last =
            Training { tokenizer: None, jackknifed: jackknifed.as_deref(), ..self.clone() };
        let mut folds = Fold::for_dev(context.train, context.seed).into_iter();
        let pilot = folds.next().map(|fold| last.pilot(&fold)).transpose()?.flatten();
        let chosen = pilot.as_ref().map(|pilot| &pilot.parts);
        let pilot_tokenizer = chosen.and_then(|parts| parts.tokenizer.as_ref());
        let pilot_tokenizer = pilot_tokenizer.filter(|_| plan.trains(Step::Tokenizer));

        context.observer.note("training the final model on all the data");
        last.plan.joint = plan.joint.decided_by(chosen);
        if let Some(tokenizer) = pilot_tokenizer {
            last.plan.tokenizer.settings.kind = tokenizer.kind();
        }
        let mut parts = last.run()?.parts;
        if let Some((tokenizer, pilot)) = parts.tokenizer.as_mut().zip(pilot_tokenizer) {
            Arc::make_mut(tokenizer).adopt_choices(pilot);
        }
        if !plan.trains(Step::Parser) {
            return Ok(parts);
        }
        let pilot_parser = chosen.and_then(|parts| parts.parser.as_ref());
        if let Some((parser, pilot)) = parts.parser.as_mut().zip(pilot_parser) {
            Arc::make_mut(parser).adopt_choices(pilot);
        }
        let mut held_out = Vec::from_iter(pilot);
        // A student takes too long to be trained once more for each fold.
        let is_repeated = plan.config.backend() == BackendKind::Beam && self.labelled.is_empty();
        for fold in folds.filter(|_| is_repeated) {
            held_out.extend(self.parser_without(&fold, last.jackknifed.unwrap_or(context.train))?);
        }
        self.calibrate(parts, &held_out)
    }

    /// Calibrates the confidence of a newly trained beam parser on the parsers and dev sets of `trained`.
    fn calibrate(&self, mut parts: Parts, trained: &[Trained]) -> Result<Parts> {
        let is_new_beam = matches!(self.plan.parser, Some(ParserSpec::Beam(_)));
        let parser = parts.parser.as_mut().filter(|_| is_new_beam);
        if let Some(Parser::Beam(parser)) = parser.map(Arc::make_mut) {
            let held_out: Vec<_> = trained.iter().filter_map(Trained::held_out).collect();
            parser.calibrate(&held_out, self.context.clusters, self.context.observer)?;
        }
        Ok(parts)
    }

    /// A model that is trained without `fold`, and has that as its dev sentences.
    fn pilot(&self, fold: &Fold) -> Result<Option<Trained>> {
        let (train, dev) = &fold.split(self.context.train);
        if self.plan.steps.iter().any(|&step| data::supports(dev, step).is_err()) {
            return Ok(None);
        }
        self.context.observer.note(format!(
            "no dev file: a pilot model is trained without {} sentences, and scored on them",
            dev.len()
        ));
        // The final model gives the warnings, with the counts of all the data.
        let observer =
            &Filter::new(self.context.observer, |event| !matches!(event, Event::Warning(_)));
        let jackknifed = self.jackknifed.map(|sentences| {
            let (own, labelled) = sentences.split_at(self.context.train.len());
            [&fold.split(own).0[..], labelled].concat()
        });
        let written = fold.split(self.written[0]);
        let pilot = Training {
            plan: TrainingPlan { joint: self.plan.joint.for_pilot(), ..self.plan.clone() },
            context: TrainContext { train, dev, observer, ..self.context },
            written: [&written.0, &written.1],
            jackknifed: jackknifed.as_deref(),
            ..self.clone()
        };
        unless_too_little_data(pilot.run())
    }

    /// A parser that is trained on `tagged` without `fold`, so that confidence is fitted on more sentences.
    fn parser_without(&self, fold: &Fold, tagged: &[Sentence]) -> Result<Option<Trained>> {
        let (train, dev) = &fold.split(tagged);
        let observer =
            &Filter::new(self.context.observer, |event| matches!(event, Event::Advance { .. }));
        let training = Training {
            plan: TrainingPlan {
                steps: vec![Step::Parser],
                joint: Joint::Off,
                ..self.plan.clone()
            },
            context: TrainContext { train, dev, observer, ..self.context },
            ..self.clone()
        };
        unless_too_little_data(training.run())
    }
}

/// Turns `Error::Invalid` into `None`, since a fold of a tiny or partly annotated treebank can lack what
/// a step needs. Any other cause of that error shows again when the final model is trained.
fn unless_too_little_data<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Invalid(_)) => Ok(None),
        result => result.map(Some),
    }
}
