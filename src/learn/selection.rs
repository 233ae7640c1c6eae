//! Drops the templates that a treebank does not need, and sorts the others into stages.

use std::collections::BTreeSet;

use super::context::TrainContext;
use super::elimination::DOUBT;
use super::probe::Probe;
use super::tradeoff::Tradeoff;
use crate::error::Result;
use crate::progress::Observer;
use crate::template::{LaterStage, Plan, Selection};

/// The time of a selection grows with the cube of the number of templates, so with more all are kept.
const MAX_TEMPLATES: usize = 500;
/// The share of the templates that is dropped before the others are measured again.
const SHARE_OF_ROUND: f32 = 0.3;
/// A round that drops at most this share is the last.
const SHARE_OF_LAST_ROUND: f32 = 0.08;
/// A template costs at least this share of a key in each decision, because it is read even if it has no key.
const LEAST_COST: f32 = 0.1;

/// The templates of one classifier, from which a training selects.
pub(crate) struct Selector<'a, A> {
    /// The step and its classifier, for the report: "parser" and "moves", for example.
    pub(crate) names: [&'a str; 2],
    pub(crate) plan: &'a Plan<A>,
    pub(crate) templates: &'a [usize],
    /// The templates whose scores are cached for each word. They cost little, and are always scored first.
    pub(crate) cached: &'a [usize],
    /// Where each later stage begins, as a share of the keys that are not cached.
    pub(crate) stage_starts: &'a [f32],
}

impl<A> Selector<'_, A> {
    /// `replay` shows a probe all training decisions, and is called several times. The margins of the
    /// result are infinite, until they are fitted to the trained weights.
    pub(crate) fn select(
        &self,
        tradeoff: Tradeoff,
        observer: &dyn Observer,
        mut replay: impl FnMut(&mut Probe) -> Result<()>,
    ) -> Result<Selection> {
        const CACHED_COST: f32 = 0.2;
        if !(2..=MAX_TEMPLATES).contains(&self.templates.len()) {
            return Ok(Selection::default());
        }
        let mut kept = self.templates.to_vec();
        loop {
            let mut probe = Probe::new(&kept);
            replay(&mut probe)?;
            if probe.decisions() as f32 * tradeoff.nats_per_key < DOUBT {
                return Ok(Selection::default());
            }
            let (least, curvature) = (LEAST_COST * probe.decisions() as f32, probe.finish());
            let cost = |(template, &keys): (&usize, &f32)| {
                keys.max(least) * if self.cached.contains(template) { CACHED_COST } else { 1.0 }
            };
            let costs = Vec::from_iter(kept.iter().zip(&curvature.keys).map(cost));
            let order = curvature.eliminate(&costs);
            let share = |share: f32| (share * kept.len() as f32) as usize;
            let useless = order.iter().take_while(|&&(_, worth)| worth < tradeoff.nats_per_key);
            let useless = useless.count().min(share(SHARE_OF_ROUND).max(1));
            let is_last = useless <= share(SHARE_OF_LAST_ROUND);
            let ranked = order[useless..].iter().rev().map(|&(at, _)| (kept[at], costs[at]));
            if is_last {
                let selection = self.selection(&Vec::from_iter(ranked));
                self.report(&selection, observer);
                return Ok(selection);
            }
            kept = ranked.map(|(template, _)| template).collect();
        }
    }

    /// `ranked` has the kept templates, best first, with their costs.
    fn selection(&self, ranked: &[(usize, f32)]) -> Selection {
        let text = |&template: &usize| self.plan.templates[template].text.clone();
        let is_dropped = |&&template: &&usize| ranked.iter().all(|&(kept, _)| kept != template);
        let uncached = || ranked.iter().filter(|(template, _)| !self.cached.contains(template));
        let (total, mut before) = (uncached().map(|(_, cost)| cost).sum::<f32>(), 0.0);
        let stage = LaterStage { templates: Vec::new(), margin: f32::INFINITY };
        let mut later = vec![stage; self.stage_starts.len()];
        for (template, cost) in uncached() {
            if let Some(stage) = self.stage_starts.iter().rposition(|start| start * total <= before)
            {
                later[stage].templates.push(text(template));
            }
            before += cost;
        }
        later.retain(|stage| !stage.templates.is_empty());
        Selection { dropped: self.templates.iter().filter(is_dropped).map(text).collect(), later }
    }

    fn report(&self, Selection { dropped, .. }: &Selection, observer: &dyn Observer) {
        let ([step, classifier], total) = (self.names, self.templates.len());
        if !dropped.is_empty() {
            observer.note(format!(
                "{step}: dropped {} of the {total} templates for {classifier}, which add too little \
                 here (`all_templates` keeps them): {}",
                dropped.len(),
                dropped.join("; ")
            ));
        }
    }
}

/// The selections that a `step` starts with. Weights that are carried over from an `earlier` model rest on the
/// templates that they were trained with, so those are not selected again.
pub(crate) fn inherit_selections(
    earlier: Option<&[Selection; 2]>,
    step: &str,
    context: &TrainContext,
) -> [Selection; 2] {
    let selections = earlier.filter(|_| context.tradeoff.is_some()).cloned().unwrap_or_default();
    let dropped =
        BTreeSet::from_iter(selections.iter().flat_map(|it| it.dropped.iter().map(String::as_str)));
    if !dropped.is_empty() {
        context.observer.note(format!(
            "{step}: what the earlier model dropped stays out (`all_templates` brings it back): {}",
            Vec::from_iter(dropped).join("; ")
        ));
    }
    selections
}
