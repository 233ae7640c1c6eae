//! Decides whether a model segments sentences jointly with parsing, and trains it to.

use super::config::sources;
use super::model::Parts;
use super::{Annotator, Config, Model, ParseOptions, Step};
use crate::corpus::{Evaluation, Metric, Sentence};
use crate::error::{Error, Result};
use crate::parser::mst::Splitter;
use crate::progress::Observer;
use crate::syntax::{Language, Sources};

/// A sentence that the tokenizer misses costs about one arc. With fewer of them for each word,
/// what can be won back is not worth a second parser, and none is tried.
const MIN_MISSED: f64 = 0.03;

/// What is settled before any step trains, so that mistakes show early.
#[derive(Clone)]
pub(super) enum Joint {
    Off,
    /// The model that training starts from stays as it is.
    Unchanged,
    Forced(Sources),
    IfBetter(Sources),
}

impl Joint {
    pub(super) fn new(config: &Config, steps: &[Step], from: Option<&Parts>) -> Result<Self> {
        let has =
            |step, earlier: fn(&Parts) -> bool| steps.contains(&step) || from.is_some_and(earlier);
        let possible = has(Step::Tokenizer, |parts| parts.tokenizer.is_some())
            && has(Step::Parser, |parts| parts.parser.is_some());
        let features = || {
            let earlier = from.and_then(|parts| parts.splitter.as_ref()).map(Splitter::sources);
            let features =
                sources(&config.joint_features, earlier, Language::Features, Splitter::FEATURES)?;
            Splitter::check(features.clone()).map(|()| features)
        };
        match config.joint_segmentation {
            Some(false) => Ok(Self::Off),
            Some(true) if possible => features().map(Self::Forced),
            Some(true) => {
                Err(Error::Invalid("joint_segmentation needs a tokenizer and a parser".into()))
            }
            None if possible && steps.contains(&Step::Parser) => features().map(Self::IfBetter),
            None => Ok(Self::Unchanged),
        }
    }

    /// The plan for a pilot model, which needs joint segmentation only to decide on it.
    pub(super) fn for_pilot(&self) -> Self {
        if matches!(self, Self::IfBetter(_)) { self.clone() } else { Self::Off }
    }

    /// The plan for a training without dev sentences, which follows the decision of its `pilot`.
    pub(super) fn decided_by(&self, pilot: Option<&Parts>) -> Self {
        match self.clone() {
            Self::IfBetter(features) if pilot.is_some_and(|pilot| pilot.splitter.is_some()) => {
                Self::Forced(features)
            }
            Self::IfBetter(_) => Self::Off,
            other => other,
        }
    }

    /// Completes `parts`, whose steps are trained. The data is that of the parser.
    pub(super) fn train(
        self,
        mut parts: Parts,
        [train, dev]: [&[Sentence]; 2],
        config: &Config,
        observer: &dyn Observer,
    ) -> Result<Model> {
        let earlier = parts.splitter.take();
        let learn = |features| {
            Splitter::train(
                [train, dev],
                features,
                &config.mst,
                config.seed,
                earlier.as_ref(),
                observer,
            )
        };
        let features = match self {
            Self::Off => return Ok(Model(parts.into())),
            Self::Unchanged => return Ok(Model(Parts { splitter: earlier, ..parts }.into())),
            Self::Forced(features) => {
                return Ok(Model(Parts { splitter: Some(learn(features)?), ..parts }.into()));
            }
            Self::IfBetter(features) => features,
        };
        let plain = Model(parts.into());
        let only = |steps| ParseOptions { only: Some(steps), ..ParseOptions::default() };
        let tokenized = match score(&plain, only(vec![Step::Tokenizer]), dev) {
            Ok(evaluation) => evaluation,
            Err(cause) => {
                observer.warn(format!(
                    "joint segmentation is off, as dev cannot be read as raw text: {cause}"
                ));
                return Ok(plain);
            }
        };
        let (sentences, words) =
            (tokenized.score(Metric::Sentences), tokenized.score(Metric::Words));
        if ((sentences.gold - sentences.correct) as f64) < MIN_MISSED * words.gold as f64 {
            return Ok(plain);
        }
        let joint =
            Model(Parts { splitter: Some(learn(features)?), ..Parts::clone(&plain.0) }.into());
        let las = |model| {
            score(model, ParseOptions::default(), dev).map(|all| all.score(Metric::Las).f1())
        };
        let (with, without) = (las(&joint)?, las(&plain)?);
        let (verdict, model) = if with > without { ("on", joint) } else { ("off", plain) };
        observer.note(format!(
            "joint segmentation is {verdict}: dev LAS from raw text is {with:.2} with it and {without:.2} without"
        ));
        Ok(model)
    }
}

/// How well `model` analyses the running text of `dev`.
fn score(model: &Model, options: ParseOptions, dev: &[Sentence]) -> Result<Evaluation> {
    Annotator::new(model, options)?.evaluate_text(dev)
}
