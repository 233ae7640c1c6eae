//! Selects the templates of the questions `Join` and `End`, and fits the margins of their stages. The other
//! two questions are asked too seldom to cost time.

use super::dev_eval::DevSet;
use super::learner::Learner;
use crate::error::Result;
use crate::learn::{Selector, Tradeoff, TrainContext};
use crate::linear::{MarginFitter, Weights};
use crate::random::Random;
use crate::template::Selection;
use crate::tokenizer::boundary::Segmenter;
use crate::tokenizer::features::TokenizerTemplates;

/// Where the second stage of a question begins.
const STAGE_STARTS: &[f32] = &[0.3];

/// Selects by the examples of `learners`, which have the keys of all templates. The keys of the dropped
/// templates are removed from them.
pub(super) fn select_templates(
    templates: &TokenizerTemplates,
    learners: [&mut Learner; 2],
    tradeoff: Tradeoff,
    context: &TrainContext,
) -> Result<[Selection; 2]> {
    let mut selections = <[Selection; 2]>::default();
    for (question, (learner, selection)) in learners.into_iter().zip(&mut selections).enumerate() {
        let plan = &templates.plan;
        let templates = &plan.in_order_of_keys(&plan.serving(question));
        let names = ["tokenizer", ["tokens", "sentences"][question]];
        let selector = Selector { names, plan, templates, cached: &[], stage_starts: STAGE_STARTS };
        let mut questions = Vec::from_iter(learner.questions());
        Random::new(context.seed).shuffle(&mut questions);
        *selection = selector.select(tradeoff, context.observer, |probe| {
            for &(keys, answer) in &questions {
                let features = templates.iter().copied().zip(keys.iter().copied());
                probe.observe(features, &[&[], &[0]], answer.into());
            }
            context.observer.poll()
        })?;
        let kept = selection.kept(plan, templates);
        learner.retain_keys(&Vec::from_iter(templates.iter().map(|it| kept.contains(it))));
    }
    Ok(selections)
}

/// `selections`, which `dev` is scored with, with the margins that suit its text.
pub(super) fn fit_margins(
    mut selections: [Selection; 2],
    segmenter: &Segmenter,
    dev: &mut DevSet,
    tradeoff: Tradeoff,
) -> [Selection; 2] {
    dev.extractor
        .scoring
        .iter_mut()
        .for_each(|scoring| scoring.fitter = Some(MarginFitter::default()));
    dev.scores(segmenter);
    let fitters = dev.extractor.scoring.iter_mut().map(|scoring| scoring.fitter.take());
    for ((fitter, selection), classifier) in
        fitters.zip(&mut selections).zip(&segmenter.classifiers)
    {
        let unit = classifier.as_ref().map_or(1.0, Weights::unit);
        fitter.unwrap_or_default().set_margins(selection, tradeoff.changed_decisions, unit);
    }
    selections
}
