//! Selects the templates of the moves and of the labels, by the decisions along the gold derivations.

use super::gold::GoldDerivation;
use crate::corpus::{NO_LABEL, Sentence};
use crate::error::Result;
use crate::learn::{Probe, Selector, Tradeoff, TrainContext};
use crate::linear::Decision;
use crate::parser::beam::compile::{Engine, LABELS, MOVES};
use crate::parser::beam::search::Search;
use crate::template::{AttributeCache, Selection};
use crate::transition::Action;

/// Where the later stages of the moves and of the labels begin.
const STAGE_STARTS: [&[f32]; 2] = [&[0.4], &[0.35]];

/// The share of the usual price of a template, for a grammar that chooses tags. Templates must then also tell the readings of
/// a word apart some steps later, which the selector does not see.
const PRICE_WITH_TAGS: f32 = 0.33;

pub(super) fn select_templates(
    engine: &Engine,
    derivations: &[(&Sentence, &[Action])],
    tradeoff: Tradeoff,
    context: &TrainContext,
) -> Result<[Selection; 2]> {
    let select = |scope: usize| {
        let selector = Selector {
            names: ["parser", ["moves", "labels"][scope]],
            plan: &engine.plan,
            templates: &engine.plan.serving(scope),
            cached: &[],
            stage_starts: STAGE_STARTS[scope],
        };
        let replay = |probe: &mut Probe| replay(engine, derivations, scope, probe, context);
        let share = if engine.chooses_tags && scope == MOVES { PRICE_WITH_TAGS } else { 1.0 };
        let tradeoff = Tradeoff { nats_per_key: tradeoff.nats_per_key * share, ..tradeoff };
        selector.select(tradeoff, context.observer, replay)
    };
    // A move of the general engine also competes with those of other foci, which the selector does not see.
    let of_moves = if engine.is_general() { Selection::default() } else { select(MOVES)? };
    Ok([of_moves, select(LABELS)?])
}

/// Shows `probe` each choice of a move or, as `scope` says, of a label.
fn replay(
    engine: &Engine,
    derivations: &[(&Sentence, &[Action])],
    scope: usize,
    probe: &mut Probe,
    context: &TrainContext,
) -> Result<()> {
    let (mut search, attributes) = (Search::default(), &mut AttributeCache::default());
    let mut lister = engine.plan.feature_lister(probe.templates());
    for (done, &(sentence, actions)) in derivations.iter().enumerate() {
        context.observer.advance("templates", done, derivations.len())?;
        search.start(engine, sentence, context.clusters, attributes);
        let gold = GoldDerivation::new(engine, &mut search, sentence, actions);
        for (&node, &action @ Action { rule, label, .. }) in gold.nodes.iter().zip(actions) {
            let item = search.item(engine, node, 0, action);
            let (item, classes, right): (_, Vec<u16>, _) = if scope == MOVES {
                (item, item.rules().map(|rule| rule as u16).collect(), rule.into())
            } else if label != NO_LABEL && engine.label_plans[usize::from(rule)].is_none() {
                (item.for_labels(rule), item.labels(rule).collect(), label)
            } else {
                continue;
            };
            let scored_as = |&class: &u16| {
                Vec::from_iter(engine.label_groups.rule_classes(class.into()).map(|it| it as u16))
            };
            let summed = Vec::from_iter(
                classes.iter().filter(|_| scope == MOVES && engine.chooses_tags).map(scored_as),
            );
            let choices = match summed.is_empty() {
                true => Vec::from_iter(classes.chunks(1)),
                false => Vec::from_iter(summed.iter().map(Vec::as_slice)),
            };
            if let Some(right) = classes.iter().position(|&class| class == right) {
                let (features, offset) = (lister.features(&item).iter(), item.key_offset());
                let features =
                    features.map(|&(template, key)| (template, key.wrapping_add(offset)));
                probe.observe(features, &choices, right);
            }
        }
    }
    Ok(())
}
