//! Decides whether a model segments sentences jointly with parsing, and trains it to.

use std::sync::Arc;

use crate::annotate::{Annotator, ParseOptions};
use crate::config::{Config, Preset, Step};
use crate::corpus::{Evaluation, Metric, Sentence};
use crate::error::{Error, Result};
use crate::learn::TrainContext;
use crate::model::{Model, Parts};
use crate::parser::mst::{Splitter, SplitterSpec};

/// A splitter (the parser that finds sentences) is tried only if the tokenizer misses this many sentences
/// per dev word. A miss costs about one arc, so a smaller gain is not worth a second parser.
const MIN_MISSED: f64 = 0.03;

/// What the plan says about joint segmentation.
#[derive(Clone)]
pub(super) enum Joint<'a> {
    Off,
    /// The model keeps the splitter of the model that training starts from, if that has one.
    Unchanged,
    Forced(SplitterSpec<'a>),
    /// A splitter is kept if it improves LAS from raw text on dev.
    IfBetter(SplitterSpec<'a>),
}

impl<'a> Joint<'a> {
    /// `spec` is called, and its templates are checked, only if a splitter may be trained.
    pub(super) fn new(
        config: &Config,
        steps: &[Step],
        from: Option<&Parts>,
        spec: impl FnOnce() -> Result<SplitterSpec<'a>>,
    ) -> Result<Self> {
        let has =
            |step, earlier: fn(&Parts) -> bool| steps.contains(&step) || from.is_some_and(earlier);
        let possible = has(Step::Tokenizer, |parts| parts.tokenizer.is_some())
            && has(Step::Parser, |parts| parts.parser.is_some());
        let checked = || spec().and_then(|spec| spec.check().map(|()| spec));
        match config.joint_segmentation {
            Some(false) => Ok(Self::Off),
            Some(true) if possible => checked().map(Self::Forced),
            Some(true) => {
                Err(Error::Invalid("joint_segmentation needs a tokenizer and a parser".into()))
            }
            // It would take several times as long as all the other steps.
            None if config.preset == Preset::Fastest && steps.contains(&Step::Parser) => {
                Ok(Self::Off)
            }
            None if possible && steps.contains(&Step::Parser) => checked().map(Self::IfBetter),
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
            Self::IfBetter(spec) if pilot.is_some_and(|pilot| pilot.splitter.is_some()) => {
                Self::Forced(spec)
            }
            Self::IfBetter(_) => Self::Off,
            other => other,
        }
    }

    /// Gives `parts`, whose steps are trained, a splitter or none. `context` has the parser's data, and
    /// `dev` its dev sentences as they were written.
    pub(super) fn train(
        &self,
        parts: &mut Parts,
        context: &TrainContext,
        dev: &[Sentence],
    ) -> Result<()> {
        let written = &TrainContext { dev, ..*context };
        let earlier = parts.splitter.take();
        match self {
            Self::Off => {}
            Self::Unchanged => earlier.into_iter().for_each(|it| add_splitter(parts, it)),
            Self::Forced(spec) => add_splitter(parts, spec.train(context)?),
            Self::IfBetter(_) if !misses_many_sentences(parts, written) => {}
            Self::IfBetter(spec) => {
                let las = |parts: &Parts| {
                    Ok::<_, Error>(score(parts, None, written)?.score(Metric::Las).f1())
                };
                let without = las(parts)?;
                add_splitter(parts, spec.train(context)?);
                let with = las(parts)?;
                parts.splitter.take_if(|_| with <= without);
                let decision = if with > without { "on" } else { "off" };
                context.observer.note(format!(
                    "joint segmentation is {decision}: dev LAS from raw text is {with:.2} with it and {without:.2} without"
                ));
            }
        }
        Ok(())
    }
}

fn add_splitter(parts: &mut Parts, splitter: impl Into<Arc<Splitter>>) {
    parts.splitter = Some(splitter.into());
    parts.tokenizer.iter_mut().for_each(|tokenizer| Arc::make_mut(tokenizer).score_ends_in_full());
}

/// Whether the tokenizer misses so many sentences of dev that a splitter is worth trying.
fn misses_many_sentences(parts: &Parts, context: &TrainContext) -> bool {
    match score(parts, Some(vec![Step::Tokenizer]), context) {
        Ok(scores) => {
            let (sentences, words) = (scores.score(Metric::Sentences), scores.score(Metric::Words));
            (sentences.gold - sentences.correct) as f64 >= MIN_MISSED * words.gold as f64
        }
        Err(cause) => {
            context.observer.warn(format!(
                "joint segmentation is off, as dev cannot be read as raw text: {cause}"
            ));
            false
        }
    }
}

/// The scores of `parts` on the running text of dev, with `only` some steps or with all.
fn score(parts: &Parts, only: Option<Vec<Step>>, context: &TrainContext) -> Result<Evaluation> {
    let options = ParseOptions { only, ..ParseOptions::default() };
    Annotator::new(&Model(Arc::new(parts.clone())), options)?.evaluate_text(context.dev)
}
