//! Selects the templates of the two passes, and fits the margins of their stages.

use std::ops::Range;

use super::examples::Examples;
use crate::error::Result;
use crate::learn::{Probe, Selector, Tradeoff, TrainContext};
use crate::linear::{MarginFitter, WeightTable, Weights};
use crate::random::Random;
use crate::tagger::cached_form::CachedForm;
use crate::tagger::decode::{Batch, Decoder, Passes};
use crate::tagger::features::{Context, FeatureSpace};
use crate::tagger::inventory::TagId;
use crate::template::Selection;

/// Where the stages of a pass begin. Even the first may be skipped, if the word alone decides.
const STAGE_STARTS: &[f32] = &[0.0, 0.35];
/// The second pass seldom has to reconsider a UPOS, so the probe does for only one in this many words.
const DOUBTED: usize = 4;
/// About this many words are enough to fit margins by.
const SAMPLE_WORDS: usize = 30_000;

pub(super) fn select_templates(
    space: &FeatureSpace,
    examples: &Examples,
    tradeoff: Tradeoff,
    context: &TrainContext,
) -> Result<[Selection; 2]> {
    let mut order = Vec::from_iter(0..examples.sentences.len());
    Random::new(context.seed).shuffle(&mut order);
    let select = |pass: usize| {
        let (plan, (templates, cached)) = (&space.templates.plan, space.templates.of_pass(pass));
        let names = ["tagger", ["UPOS", "whole tags"][pass]];
        let selector =
            Selector { names, plan, templates, cached: &cached, stage_starts: STAGE_STARTS };
        selector.select(tradeoff, context.observer, |probe| {
            context.observer.poll()?;
            replay(space, examples, &order, pass, probe);
            Ok(())
        })
    };
    Ok([select(0)?, select(1)?])
}

/// Shows `probe` each choice of a pass, amid the gold tags, with the sentences in `order`.
fn replay(
    space: &FeatureSpace,
    examples: &Examples,
    order: &[usize],
    pass: usize,
    probe: &mut Probe,
) {
    let (inventory, mut lister) =
        (&space.inventory, space.templates.plan.feature_lister(probe.templates()));
    for sentence in order.iter().map(|&index| &examples.sentences[index]) {
        let words = Vec::from_iter(sentence.iter().map(|&(id, _)| &examples.infos[id]));
        let tags = sentence.iter().zip(&words);
        let tags = tags.map(|((_, gold), word)| gold.map_or(word.candidates[0].tag, |it| it.tag));
        let tags: Vec<TagId> = tags.collect();
        for (at, (&(_, gold), word)) in sentence.iter().zip(&words).enumerate() {
            let Some(gold) = gold.filter(|gold| pass == 0 || gold.complete) else { continue };
            let classes = |tag: TagId| match (pass, inventory.parts(tag)) {
                (0, parts) => std::slice::from_ref(&parts.upos),
                (_, parts) => &parts.classes[..],
            };
            let upos = inventory.upos(gold.tag);
            let rival = word.candidates.iter().find(|it| it.upos != upos && at % DOUBTED == 0);
            let mut choices = Vec::new();
            for candidate in &word.candidates {
                let is_open =
                    candidate.upos == upos || rival.is_some_and(|it| it.upos == candidate.upos);
                if (pass == 0 || is_open) && !choices.contains(&classes(candidate.tag)) {
                    choices.push(classes(candidate.tag));
                }
            }
            let right = choices.iter().position(|&choice| choice == classes(gold.tag));
            if let Some(right) = right.filter(|_| choices.len() > 1) {
                let context = Context::new(space, &words, &tags[..pass * tags.len()], &tags[..at]);
                probe.observe(lister.features(&context).iter().copied(), &choices, right);
            }
        }
    }
}

/// The selections of `space`, with margins that are fitted on the training examples. Later stages change
/// more decisions there than in new text, because they have learned its rare cases.
pub(super) fn fit_margins(
    space: &FeatureSpace,
    passes: &Passes<WeightTable>,
    examples: &Examples,
    tradeoff: Tradeoff,
) -> [Selection; 2] {
    let mut decoder = Decoder::default();
    decoder.scoring.iter_mut().for_each(|scoring| scoring.fitter = Some(MarginFitter::default()));
    let words: usize = examples.sentences.iter().map(Vec::len).sum();
    for sentence in examples.sentences.iter().step_by(words.div_ceil(SAMPLE_WORDS).max(1)) {
        let forms = sentence.iter().map(|&(id, _)| CachedForm::new(examples.infos[id].clone()));
        let forms = Vec::from_iter(forms);
        let forms = &Vec::from_iter(forms.iter().map(|form| (form, form.all())));
        let sentences = &[Range { start: 0, end: forms.len() }];
        decoder.decode(&Batch { space, passes, forms, sentences });
    }
    let mut selections = space.templates.selections.clone();
    let units = [passes.upos.unit(), passes.parts.unit()];
    for ((scoring, selection), unit) in decoder.scoring.into_iter().zip(&mut selections).zip(units)
    {
        scoring.fitter.unwrap_or_default().set_margins(selection, tradeoff.changed_decisions, unit);
    }
    selections
}
