//! Trains the steps that may have a network, so that one encoder serves them all.

use std::sync::Arc;

use super::backend::Blueprint;
use super::config::Preset;
use super::model::Parts;
use super::tagset::Tagset;
use super::{Config, Step};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::lexicon::Vectors;
use crate::neural::{Course, Head};
use crate::progress::Observer;
use crate::tagger::{Reviser, Syllabus};

/// The data of the parser and of networks. Its tags are the linear tagger's, if one was trained.
pub(super) struct Tagged<'a> {
    pub(super) train: &'a [Sentence],
    pub(super) dev: &'a [Sentence],
    /// If a tagger was trained, what a network can learn of it, and dev with its own tags.
    pub(super) gold: Option<(Syllabus, Vec<Sentence>)>,
    pub(super) vectors: Option<Arc<Vectors>>,
}

/// Trains the parser, if there is a `blueprint`. If that has a network which reads context, it
/// serves a new tagger too. Otherwise the `accurate` preset trains one for the tagger alone.
pub(super) fn train(
    parts: &mut Parts,
    blueprint: Option<Blueprint>,
    data: Tagged,
    config: &Config,
    observer: &dyn Observer,
) -> Result<()> {
    let Tagged { train, dev, gold, vectors } = data;
    let earlier = parts.network(Step::Parser).or(parts.network(Step::Tagger)).cloned();
    let (tasks, classes) =
        gold.as_ref().map_or((&[][..], &[][..]), |(it, _)| (&it.tasks, &it.classes));
    let (settings, seed, from) = (&config.neural, config.seed, earlier.as_deref());
    let course = Course { settings, seed, train, tasks, classes, vectors, from, observer };
    let mut shared = None;
    if let Some(blueprint) = blueprint {
        parts.tagset = Some(Tagset::of(train).with(parts.tagset.take()));
        let parser = parts.parser.insert(blueprint.train(&course, dev, config)?);
        shared = parser.network().filter(|network| !network.shape().tasks.is_empty()).cloned();
    }
    if let Some(((syllabus, gold), tagger)) = gold.as_ref().zip(parts.tagger.as_ref()) {
        if shared.is_none() && config.preset == Preset::Accurate {
            let judge = &mut |network: &_| tagger.judge(network, dev, gold, observer);
            shared = Some(course.teach(&Head::None, "dev tags", judge)?.into());
        }
        let revise = |network| Reviser::new(tagger.clone(), network, syllabus.rules.clone());
        parts.reviser = shared.map(revise).transpose()?;
    }
    Ok(())
}
