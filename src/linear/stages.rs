//! Scores templates in stages, and skips the later ones where the lead of the best class is safe
//! (dynamic feature selection: He, Daumé and Eisner 2013; Strubell and others 2015).

use fearless_simd::{Level, dispatch};

use super::decision::{Decision, Lead};
use super::margins::MarginFitter;
use super::tabulation::{RowCache, Tabulation};
use super::weights::{Weights, add_row, lanes};
use crate::template::{BATCH, BatchExtractor, Extractor, Keys, Plan, Selection, WordSource};
use crate::{hash, simd};

#[derive(Clone, Debug)]
struct Stage<A> {
    templates: Vec<usize>,
    margin: f32,
    single: Extractor<A>,
    batch: BatchExtractor<A>,
}

/// The kept templates of one classifier.
#[derive(Clone, Debug)]
pub(crate) struct Stages<A> {
    /// All of them at once, for the decisions that skip none.
    whole: Stage<A>,
    /// It is empty if there is only one stage.
    stages: Vec<Stage<A>>,
}

/// How much work the scoring of one classifier has done and saved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// The kept templates, counted once for each decision.
    pub(crate) templates: u64,
    pub(crate) skipped: u64,
    /// The times that a bundle was looked up in the cache, and the times that it was there.
    pub(crate) lookups: u64,
    pub(crate) hits: u64,
}

/// One thread's buffers and cache for one classifier.
#[derive(Default)]
pub(crate) struct Scoring {
    keys: Keys,
    tabulation: Tabulation,
    /// The scores of whole decisions, for [`Stages::add_cached`].
    decisions: RowCache,
    work: Work,
    level: Option<Level>,
    /// The decisions that go on to the next stage.
    open: Vec<u32>,
    /// If this is set, no stage is skipped, and it records what skipping would have changed.
    pub(crate) fitter: Option<MarginFitter>,
}

impl Scoring {
    /// The counts since the last call.
    pub(crate) fn take_work(&mut self) -> Work {
        let Tabulation { lookups, hits, .. } = &mut self.tabulation;
        let (lookups, hits) = (std::mem::take(lookups), std::mem::take(hits));
        Work { lookups, hits, ..std::mem::take(&mut self.work) }
    }
}

impl<A: Clone> Stages<A> {
    /// See [`Plan::batch_extractor`] for `source`.
    pub(crate) fn new(
        plan: &Plan<A>,
        templates: &[usize],
        selection: &Selection,
        source: impl Fn(&A) -> Option<WordSource>,
    ) -> Self {
        let stage = |(templates, margin): (Vec<usize>, f32)| Stage {
            single: plan.extractor(templates.iter().copied()).by_words(&source),
            batch: plan.batch_extractor(&templates, &source),
            templates,
            margin,
        };
        let stages = (!selection.later.is_empty()).then(|| selection.stages(plan, templates));
        Self {
            whole: stage((selection.kept(plan, templates), f32::INFINITY)),
            stages: stages.into_iter().flatten().map(stage).collect(),
        }
    }
}

impl<A> Stages<A> {
    /// The extractor of all stages together.
    pub(crate) fn whole(&self) -> &Extractor<A> {
        &self.whole.single
    }

    /// Adds to `scores`, which has a row of [`lanes`] for each of the `decisions`.
    pub(crate) fn add<D: Decision<A>>(
        &self,
        weights: &impl Weights,
        decisions: &[D],
        scores: &mut [i32],
        scoring: &mut Scoring,
    ) {
        let (lanes, mut open) = (lanes(weights.width()), std::mem::take(&mut scoring.open));
        let row = |index: u32| index as usize * lanes..(index as usize + 1) * lanes;
        let is_staged =
            |index: &u32| !self.stages.is_empty() && decisions[*index as usize].may_skip();
        open.clear();
        open.extend((0..decisions.len() as u32).filter(|index| !is_staged(index)));
        self.whole.add(weights, decisions, &open, scores, scoring);
        scoring.work.templates += (decisions.len() * self.whole.templates.len()) as u64;
        if open.len() < decisions.len() {
            open.clear();
            open.extend((0..decisions.len() as u32).filter(is_staged));
            let staged = open.len();
            for (number, stage) in self.stages.iter().enumerate() {
                let lead = |&index: &u32| decisions[index as usize].lead(&scores[row(index)]);
                match &mut scoring.fitter {
                    Some(fitter) if number > 0 => fitter.before_stage(open.iter().map(lead)),
                    _ if stage.margin.is_infinite() => {}
                    _ => open.retain(|index| !stage.is_skipped(lead(index), weights)),
                }
                stage.add(weights, decisions, &open, scores, scoring);
                scoring.work.skipped += ((staged - open.len()) * stage.templates.len()) as u64;
            }
            if let Some(fitter) = &mut scoring.fitter {
                fitter.finish(open.iter().map(|&it| decisions[it as usize].lead(&scores[row(it)])));
            }
        }
        scoring.open = open;
    }

    /// As [`Self::add`] for decisions that skip no stage. One whose `identity` was scored lately, with the
    /// same weights, gets those scores again. Their rows of `scores` must hold zeros.
    pub(crate) fn add_cached<D: Decision<A>>(
        &self,
        weights: &impl Weights,
        decisions: &[D],
        identity: impl Fn(&D) -> u64,
        scores: &mut [i32],
        scoring: &mut Scoring,
    ) {
        let (lanes, mut missed) = (lanes(weights.width()), std::mem::take(&mut scoring.open));
        let tag = |index: u32| hash::mix(identity(&decisions[index as usize]) ^ weights.version());
        scoring.decisions.prepare(lanes);
        missed.clear();
        for index in 0..decisions.len() as u32 {
            match scoring.decisions.get(tag(index)) {
                Some(row) => scores[index as usize * lanes..][..lanes].copy_from_slice(row),
                None => missed.push(index),
            }
            if missed.len() == BATCH || index as usize + 1 == decisions.len() {
                self.whole.add(weights, decisions, &missed, scores, scoring);
                scoring.work.templates += (missed.len() * self.whole.templates.len()) as u64;
                for index in missed.drain(..) {
                    scoring.decisions.put(tag(index), &scores[index as usize * lanes..][..lanes]);
                }
            }
        }
        scoring.open = missed;
    }

    /// The templates that [`Self::add`] scores for a `decision`, and those that it skips.
    pub(crate) fn split(
        &self,
        weights: &impl Weights,
        decision: &impl Decision<A>,
    ) -> [Vec<usize>; 2] {
        let (mut scores, scoring) = (vec![0; lanes(weights.width())], &mut Scoring::default());
        let is_scored = |stage: &&Stage<A>| {
            let is_skipped =
                decision.may_skip() && stage.is_skipped(decision.lead(&scores), weights);
            stage.add(weights, std::slice::from_ref(decision), &[0], &mut scores, scoring);
            !is_skipped
        };
        let scored = self.stages.iter().take_while(is_scored).count();
        let skipped =
            Vec::from_iter(self.stages[scored..].iter().flat_map(|it| it.templates.clone()));
        let scored = self.whole.templates.iter().filter(|template| !skipped.contains(template));
        [scored.copied().collect(), skipped]
    }
}

impl<A> Stage<A> {
    #[inline(always)]
    fn is_skipped(&self, lead: Lead, weights: &impl Weights) -> bool {
        lead.surplus as f32 >= self.margin * weights.unit()
    }

    /// Adds the scores of the `decisions` at the indices `open`.
    fn add<D: Decision<A>>(
        &self,
        weights: &impl Weights,
        decisions: &[D],
        open: &[u32],
        scores: &mut [i32],
        Scoring { keys, tabulation, level, .. }: &mut Scoring,
    ) {
        let lanes = lanes(weights.width());
        for batch in open.chunks(BATCH).filter(|_| !self.templates.is_empty()) {
            let first = &decisions[batch[0] as usize];
            if let &[only] = batch {
                // Columns of one row would cost more than they save.
                let keys = self.single.keys(first, keys);
                keys.iter_mut().for_each(|key| *key = key.wrapping_add(first.key_offset()));
                weights.add(keys, &mut scores[only as usize * lanes..][..lanes]);
                continue;
            }
            let mut states = [first; BATCH];
            states.iter_mut().zip(batch).for_each(|(to, &index)| *to = &decisions[index as usize]);
            dispatch!(*level.get_or_insert_with(simd::level), _simd => {
                let states = &states[..batch.len()];
                let rows = tabulation.scores(&self.batch, weights, states, D::key_offset);
                for (row, &index) in rows.chunks_exact(lanes).zip(batch) {
                    add_row(row, &mut scores[index as usize * lanes..][..lanes]);
                }
            });
        }
    }
}
