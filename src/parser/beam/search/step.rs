//! One step of the searches of several sentences, which are scored together.
//!
//! A move is a rule without its label. Its best label costs nothing, and any other label costs its gap
//! to the best. Moves can so be ranked first, and labels are scored only for the moves within the threshold.
//! No search depends on the others.

use super::agenda::Agenda;
use super::beam::{ScoredAction, Search};
use super::bounds::Bounds;
use super::forest::{NO_LINK, NodeId};
use super::item::Item;
use super::scorer::{ItemScorer, zeros};
use crate::corpus::{Label, NO_LABEL};
use crate::error::Result;
use crate::linear::lanes;
use crate::parser::beam::compile::{Engine, PAD, WINDOW};
use crate::progress::Observer;
use crate::transition::Action;

/// A search polls for cancellation once in this many items.
const ITEMS_PER_POLL: usize = 64;

/// The buffers of a step, which all searches share.
#[derive(Default)]
pub(crate) struct StepBuffers {
    /// The indices of the searches that take the step.
    active: Vec<usize>,
    move_scores: Vec<i32>,
    /// The search, the item and the action of each row of `label_scores`.
    labelled: Vec<(usize, NodeId, Action)>,
    label_scores: Vec<i32>,
    agenda: Agenda,
    /// The labels of one move, with their scores.
    labels: Vec<(i32, Label)>,
}

pub(crate) struct Stepper<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) bounds: &'a Bounds,
    pub(crate) scorer: &'a mut dyn ItemScorer,
    pub(crate) buffers: &'a mut StepBuffers,
}

impl Stepper<'_> {
    /// Takes all `searches` to their ends.
    pub(crate) fn run(&mut self, searches: &mut [Search], observer: &dyn Observer) -> Result<()> {
        self.buffers.active.clear();
        self.buffers.active.extend(0..searches.len());
        let mut unpolled = 0;
        loop {
            self.buffers.active.retain(|&index| searches[index].goes_on());
            if self.buffers.active.is_empty() {
                return Ok(());
            }
            unpolled += self.step(searches);
            if unpolled >= ITEMS_PER_POLL {
                observer.poll()?;
                unpolled = 0;
            }
        }
    }

    /// Takes one search to its end, and returns its best item.
    pub(crate) fn finish(
        &mut self,
        search: &mut Search,
        observer: &dyn Observer,
    ) -> Result<NodeId> {
        self.run(std::slice::from_mut(search), observer)?;
        search.check().map(|()| search.best())
    }

    /// Takes one step of one search, unless all items are final or none can go on.
    pub(crate) fn advance(&mut self, search: &mut Search) -> bool {
        search.goes_on() && self.extend(search)
    }

    /// Takes one step of one search, padding the final items, unless no item can go on.
    pub(crate) fn extend(&mut self, search: &mut Search) -> bool {
        self.buffers.active.clear();
        self.buffers.active.push(0);
        self.step(std::slice::from_mut(search));
        !self.buffers.active.is_empty()
    }

    /// Takes a step of each active search, and returns how many items were scored. A search in which no
    /// item can go on stops being active.
    fn step(&mut self, searches: &mut [Search]) -> usize {
        let (engine, bounds) = (self.engine, self.bounds);
        let StepBuffers { active, move_scores, labelled, label_scores, .. } = self.buffers;
        let [moves, labels] = engine.class_counts();
        active.iter().for_each(|&index| searches[index].begin_step(engine, bounds));
        let mut items = Vec::with_capacity(active.iter().map(|&it| searches[it].beam.len()).sum());
        for search in active.iter().map(|&index| &searches[index]) {
            let open = search.beam.iter().filter(|&&node| !search.forest[node].is_final);
            open.for_each(|&node| search.each_item(engine, node, |item| items.push(item)));
        }
        let count = items.len();
        self.scorer.moves(&items, zeros(move_scores, count, moves));

        let mut rows = move_scores.chunks_exact(lanes(moves));
        labelled.clear();
        active.retain(|&index| {
            let search = &mut searches[index];
            match engine.is_general() {
                true => search.list_instances(engine, bounds, &mut rows, self.scorer),
                false => search.list_moves(engine, bounds, &mut rows, self.scorer),
            }
            for candidate in &mut search.candidates {
                if engine.move_of(candidate.action).builds_arc {
                    candidate.label_row = Some(labelled.len() as u32);
                    labelled.push((index, candidate.node, candidate.action));
                }
            }
            !search.candidates.is_empty()
        });
        if !labelled.is_empty() {
            let item = |&(index, node, action): &(usize, NodeId, Action)| {
                searches[index].present_item(engine, node, action).for_labels(action.rule)
            };
            let items: Vec<Item> = labelled.iter().map(item).collect();
            self.scorer.labels(&items, zeros(label_scores, items.len(), labels));
        }
        for place in 0..self.buffers.active.len() {
            self.fill_beam(&mut searches[self.buffers.active[place]]);
        }
        count
    }

    /// Replaces the beam by the best successors of its candidates.
    fn fill_beam(&mut self, search: &mut Search) {
        self.choose_labels(search);
        search.history.push(search.present);
        search.beam.clear();
        match self.only_successor(search) {
            Some(node) => search.beam.push(node),
            None => self.take_best_successors(search),
        }
        search.step += 1;
        search.statistics.steps += 1;
        search.statistics.items += search.beam.len() as u64;
    }

    #[inline(always)]
    fn label_scores(&self, row: u32) -> &[i32] {
        let lanes = lanes(self.engine.labels.len());
        &self.buffers.label_scores[row as usize * lanes..][..lanes]
    }

    /// Gives each candidate that builds an arc its best label.
    #[inline]
    fn choose_labels(&self, search: &mut Search) {
        let &Bounds { width, threshold, label_threshold, .. } = self.bounds;
        let slack = if width == 1 { -1 } else { label_threshold.min(threshold) };
        for index in 0..search.candidates.len() {
            let ScoredAction { node, action, label_row, .. } = search.candidates[index];
            let best = label_row.and_then(|row| {
                search
                    .present_item(self.engine, node, action)
                    .best_label(action.rule, self.label_scores(row))
            });
            let candidate = &mut search.candidates[index];
            if let Some(best) = best {
                (candidate.action.label, candidate.label_score) = (best.label, best.score);
                candidate.label_row.take_if(|_| i64::from(best.score - best.second) > slack);
            }
        }
    }

    /// Builds the successor of a step that has just one, as most have. That needs no agenda.
    #[inline]
    fn only_successor(&mut self, search: &mut Search) -> Option<NodeId> {
        let &[candidate @ ScoredAction { label_row: None, .. }] = &search.candidates[..] else {
            return None;
        };
        let path = &mut [NO_LINK; WINDOW][..self.engine.move_of(candidate.action).pop];
        let is_only = search.forest.best_path(candidate.node, path) || self.bounds.width == 1;
        if is_only { search.build(self.engine, candidate, path, None) } else { None }
    }

    fn take_best_successors(&mut self, search: &mut Search) {
        let (engine, bounds, agenda) = (self.engine, self.bounds, &mut self.buffers.agenda);
        let floor = search.present.best_total - bounds.threshold;
        agenda.start(floor, bounds);
        for (index, &ScoredAction { total, node, action, .. }) in (0..).zip(&search.candidates) {
            agenda.add(&search.forest, index, node, engine.move_of(action).pop, total);
        }
        agenda.sort();
        while search.beam.len() < bounds.width
            && let Some(successor) = self.buffers.agenda.pop()
        {
            if let Some(row) = search.candidates[successor.candidate as usize].label_row.take() {
                self.add_rivals(search, successor.candidate, row, floor);
            }
            let candidate = search.candidates[successor.candidate as usize];
            let pop = engine.move_of(candidate.action).pop;
            let path = &self.buffers.agenda.paths[successor.path as usize..][..pop];
            if let Some(node) =
                search.build(engine, candidate, path, bounds.merge.then_some(bounds))
                && !search.trails_sibling(engine, node, bounds)
            {
                search.beam.push(node);
            }
        }
    }

    /// Makes candidates of the labels that score nearly as well as that of the candidate at `index`, if
    /// their totals reach `floor`. The labels' scores are in `row`.
    fn add_rivals(&mut self, search: &mut Search, index: u32, row: u32, floor: i64) {
        let mut labels = std::mem::take(&mut self.buffers.labels);
        let candidate @ ScoredAction { node, action, label_score: top, .. } =
            search.candidates[index as usize];
        let slack = self.bounds.label_threshold.min(candidate.total - floor);
        let (least, scores) =
            (top.saturating_sub(slack.min(i32::MAX.into()) as i32), self.label_scores(row));
        let item = search.present_item(self.engine, node, action);
        let scored = item.labels(action.rule).map(|label| (scores[usize::from(label)], label));
        labels.clear();
        scored.filter(|&(score, _)| score >= least).for_each(|scored| labels.push(scored));
        labels.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        for &(score, label) in labels.iter().take(self.bounds.width).skip(1) {
            let (cost, rival) = (top - score, search.candidates.len() as u32);
            let (action, score) = (Action { label, ..action }, candidate.score - cost);
            search.candidates.push(ScoredAction { action, score, ..candidate });
            self.buffers.agenda.add_rival(index, rival, cost.into());
        }
        self.buffers.labels = labels;
    }

    /// The score of one action from `node`, which was reached in `step` transitions.
    pub(crate) fn score(
        &mut self,
        search: &mut Search,
        node: NodeId,
        step: usize,
        action: Action,
    ) -> i32 {
        if action == PAD {
            return self.scorer.padding();
        }
        let (item, buffer) =
            (search.item(self.engine, node, step, action), &mut self.buffers.move_scores);
        let score = self.scorer.score(&item, buffer)[usize::from(action.rule)];
        if action.label == NO_LABEL {
            return score;
        }
        let scores = self.scorer.score(&item.for_labels(action.rule), buffer);
        let top = item.labels(action.rule).map(|label| scores[usize::from(label)]).max();
        score + top.map_or(0, |top| scores[usize::from(action.label)] - top)
    }
}
