//! Trains the steps of a plan in order, each on what the ones before it will give it.
//!
//! With dev sentences, each step is trained once and makes its choices on them. Without any, a pilot
//! model is first trained on all but a held-out fold, and makes the choices on that fold. The final
//! model then learns from all the data, and takes the pilot's choices over.

use std::sync::Arc;

use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};

use super::backend::Backend;
use super::config::BackendKind;
use super::held_out::Fold;
use super::joint::Joint;
use super::model::Parts;
use super::neural::{self, Tagged};
use super::plan::Plan;
use super::{Step, data};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::lexicon::{Lexicon, Vectors};
use crate::progress::{Event, Filter, Observer};
use crate::tagger::{self, Tagger};
use crate::tokenizer::{self, Tokenizer};

/// A plan with all that its steps read beside the treebank.
#[derive(Clone)]
pub(super) struct Training<'a> {
    pub(super) plan: Plan<'a>,
    /// What the model starts with: its record, its clusters, and the steps of an earlier model.
    pub(super) start: &'a Parts,
    pub(super) lexicon: Option<&'a Lexicon>,
    pub(super) vectors: Option<Arc<Vectors>>,
    /// The sentences of other treebanks that the parser learns from too.
    pub(super) drawn: &'a [Sentence],
    pub(super) observer: &'a dyn Observer,
}

/// What is known already when the steps are trained.
#[derive(Clone, Copy, Default)]
struct Known<'a> {
    /// The training sentences as taggers that have not seen them tag them.
    jackknifed: Option<&'a [Sentence]>,
    /// The tokenizer, if it has been trained.
    tokenizer: Option<&'a Tokenizer>,
    pilot: Option<&'a Parts>,
}

/// A parser, with sentences that it has not seen, tagged as its input will be.
type HeldOut = (Backend, Vec<Sentence>);

impl Plan<'_> {
    pub(super) fn tokenizer(
        &self,
        [train, dev]: [&[Sentence]; 2],
        settings: &tokenizer::Settings,
        observer: &dyn Observer,
    ) -> Result<Tokenizer> {
        let (features, seed) = (self.tokenizer_features.clone(), self.config.seed);
        let from = self.from.and_then(|parts| parts.tokenizer.as_ref());
        Tokenizer::train(train, dev, features, settings, seed, from, observer)
    }
}

impl Training<'_> {
    /// `tokenizer` is one that has been trained on this data already.
    pub(super) fn with_dev(
        &self,
        train: &[Sentence],
        dev: &[Sentence],
        tokenizer: Option<&Tokenizer>,
    ) -> Result<Parts> {
        let (mut parts, dev) = self.steps(train, dev, Known { tokenizer, ..Known::default() })?;
        if let Some(parser) = parts.parser.as_mut().filter(|_| self.plan.trains(Step::Parser)) {
            parser.calibrate(&[(parser.clone(), dev)], self.observer)?;
        }
        Ok(parts)
    }

    pub(super) fn without_dev(&self, train: &[Sentence]) -> Result<Parts> {
        let (plan, observer) = (&self.plan, self.observer);
        let jackknifed = self.jackknife(train, &[])?;
        let jackknifed = jackknifed.as_deref();
        let mut folds = Fold::choose(train, plan.config.seed).into_iter();
        let pilot = folds.next().map(|fold| self.pilot(&fold, train, jackknifed)).transpose()?;
        let (pilot, held) = pilot.flatten().unzip();
        observer.note("training the final model on all the data");
        let last = Training {
            plan: Plan { joint: plan.joint.decided_by(pilot.as_ref()), ..plan.clone() },
            observer: &Filter { observer, passes: |event| !matches!(event, Event::Epoch { .. }) },
            ..self.clone()
        };
        let known = Known { jackknifed, tokenizer: None, pilot: pilot.as_ref() };
        let (mut parts, _) = last.steps(train, &[], known)?;
        if let Some(parser) = parts.parser.as_mut().filter(|_| plan.trains(Step::Parser)) {
            let mut held_out = Vec::from_iter(pilot.and_then(|pilot| pilot.parser).zip(held));
            held_out.iter().for_each(|(pilot, _)| parser.adopt_trust(pilot));
            for fold in folds.filter(|_| plan.config.backend() == BackendKind::Beam) {
                held_out.extend(self.parser_without(&fold, jackknifed.unwrap_or(train))?);
            }
            parser.calibrate(&held_out, observer)?;
        }
        Ok(parts)
    }

    /// A model that is trained without `fold` and makes its choices on it, and the sentences of the
    /// fold as its parser reads them.
    fn pilot(
        &self,
        fold: &Fold,
        train: &[Sentence],
        jackknifed: Option<&[Sentence]>,
    ) -> Result<Option<(Parts, Vec<Sentence>)>> {
        let (rest, held) = fold.split(train);
        if self.plan.steps.iter().any(|&step| data::supports(&held, step).is_err()) {
            return Ok(None);
        }
        self.observer.note(format!(
            "no dev file: a pilot model is trained without {} sentences, and scored on them",
            held.len()
        ));
        // The final model gives the warnings, with the counts of all the data.
        let passes = |event: &Event| !matches!(event, Event::Warning(_));
        let pilot = Training {
            plan: Plan { joint: self.plan.joint.for_pilot(), ..self.plan.clone() },
            observer: &Filter { observer: self.observer, passes },
            ..self.clone()
        };
        let jackknifed = jackknifed.map(|all| fold.split(all).0);
        let known = Known { jackknifed: jackknifed.as_deref(), ..Known::default() };
        unless_too_little_data(pilot.steps(&rest, &held, known))
    }

    /// A parser that is trained without `fold`, so that confidence can be fitted on more sentences.
    fn parser_without(&self, fold: &Fold, tagged: &[Sentence]) -> Result<Option<HeldOut>> {
        let (rest, held) = fold.split(tagged);
        let passes = |event: &Event| matches!(event, Event::Advance { .. });
        let training = Training {
            plan: Plan { steps: vec![Step::Parser], joint: Joint::Off, ..self.plan.clone() },
            observer: &Filter { observer: self.observer, passes },
            ..self.clone()
        };
        let trained = unless_too_little_data(training.steps(&rest, &held, Known::default()))?;
        Ok(trained.and_then(|(parts, held)| Some((parts.parser?, held))))
    }

    /// Trains the steps once. If `dev` is empty, each keeps its last epoch. It also returns `dev` with
    /// the tags that the parser reads.
    fn steps(
        &self,
        train: &[Sentence],
        dev: &[Sentence],
        known: Known,
    ) -> Result<(Parts, Vec<Sentence>)> {
        let (plan, config) = (&self.plan, self.plan.config);
        let (tokenizer, (tagger, jackknifed)) = rayon::join(
            || plan.trains(Step::Tokenizer).then(|| self.tokenizer(train, dev, known)),
            || {
                rayon::join(
                    || plan.trains(Step::Tagger).then(|| self.tagger(train, dev)),
                    || match known.jackknifed {
                        Some(jackknifed) => Ok(Some(jackknifed.to_vec())),
                        None => self.jackknife(train, dev),
                    },
                )
            },
        );
        let mut parts = self.start.clone();
        parts.tokenizer = tokenizer.transpose()?.or(parts.tokenizer);
        let (tagger, jackknifed) = (tagger.transpose()?, jackknifed?);
        let (mut drawn, mut tagged_dev, mut gold) = (self.drawn.to_vec(), dev.to_vec(), None);
        if let Some(tagger) = tagger {
            // Other treebanks may have other tag sets.
            retag(&tagger, &mut drawn);
            gold = Some((tagger.syllabus(&[train, &drawn].concat())?, dev.to_vec()));
            // The parser learns from, and is scored on, tags with the tagger's real errors.
            retag(&tagger, &mut tagged_dev);
            parts.tagger = Some(tagger);
        }
        let mut tagged = jackknifed.unwrap_or_else(|| train.to_vec());
        tagged.extend(drawn);
        let data = Tagged { train: &tagged, dev: &tagged_dev, gold, vectors: self.vectors.clone() };
        neural::train(&mut parts, plan.parser.clone(), data, config, self.observer)?;
        let data = [&tagged[..train.len()], &tagged_dev];
        let model = plan.joint.clone().train(parts, data, config, self.observer)?;
        Ok((Arc::unwrap_or_clone(model.0), tagged_dev))
    }

    fn tokenizer(&self, train: &[Sentence], dev: &[Sentence], known: Known) -> Result<Tokenizer> {
        let settings = &self.plan.config.tokenizer;
        match (known.tokenizer, known.pilot.and_then(|pilot| pilot.tokenizer.as_ref())) {
            (Some(tokenizer), _) => Ok(tokenizer.clone()),
            (None, None) => self.plan.tokenizer([train, dev], settings, self.observer),
            (None, Some(pilot)) => {
                let settings = &pilot.settings_for_its_models(settings);
                let mut tokenizer = self.plan.tokenizer([train, dev], settings, self.observer)?;
                tokenizer.adopt_choices(pilot);
                Ok(tokenizer)
            }
        }
    }

    fn tagger(&self, train: &[Sentence], dev: &[Sentence]) -> Result<Tagger> {
        let Self { plan, lexicon, observer, .. } = self;
        let (features, config) = (plan.tagger_features.clone(), plan.config);
        let from = self.start.tagger.as_ref();
        Tagger::train(train, dev, features, *lexicon, &config.tagger, config.seed, from, *observer)
    }

    /// The training data as taggers that have not seen it tag it, if the plan needs that.
    fn jackknife(&self, train: &[Sentence], dev: &[Sentence]) -> Result<Option<Vec<Sentence>>> {
        let Self { plan, lexicon, observer, .. } = self;
        let (features, config) = (plan.tagger_features.clone(), plan.config);
        let (settings, from) = (&config.tagger, self.start.tagger.as_ref());
        let jackknife = || {
            tagger::jackknife(
                train,
                dev,
                features,
                *lexicon,
                settings,
                config.seed,
                from,
                *observer,
            )
        };
        plan.jackknifes().then(jackknife).transpose()
    }
}

fn retag(tagger: &Tagger, sentences: &mut [Sentence]) {
    let tag = |worker: &mut _, sentence| tagger.annotate(sentence, true, worker);
    sentences.par_iter_mut().for_each_init(tagger::Worker::default, tag);
}

/// A part of a tiny or partly annotated treebank can lack what a step needs, although the whole has
/// it. Any other fault of this kind shows again when the final model is trained.
fn unless_too_little_data<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Invalid(_)) => Ok(None),
        result => result.map(Some),
    }
}
