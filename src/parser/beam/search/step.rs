//! One step of the searches of several sentences, which are scored together.
//!
//! A move is a rule without its label. Its best label costs nothing, and any other label costs its gap
//! to the best. Moves can so be ranked first, and labels are scored only for the moves within the threshold.
//! No search depends on the others.

use super::agenda::Agenda;
use super::beam::{Candidate, PastStep, Search};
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
    /// The search, the item and the rule of each row of `label_scores`.
    labelled: Vec<(usize, NodeId, u8)>,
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
        self.run(std::slice::from_mut(search), observer).map(|()| search.best())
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
        active.iter().for_each(|&index| searches[index].begin_step(bounds));
        let mut items = Vec::with_capacity(active.iter().map(|&it| searches[it].beam.len()).sum());
        for search in active.iter().map(|&index| &searches[index]) {
            let open = search.beam.iter().filter(|&&node| !search.forest[node].is_final);
            items.extend(open.map(|&node| search.present_item(engine, node)));
        }
        let count = items.len();
        self.scorer.moves(&items, zeros(move_scores, count, moves));

        let mut rows = move_scores.chunks_exact(lanes(moves));
        labelled.clear();
        active.retain(|&index| {
            let search = &mut searches[index];
            search.list_moves(engine, bounds, &mut rows, self.scorer);
            for candidate in &mut search.candidates {
                if engine.move_of(candidate.action).arc.is_some() {
                    candidate.label_row = Some(labelled.len() as u32);
                    labelled.push((index, candidate.node, candidate.action.rule));
                }
            }
            !search.candidates.is_empty()
        });
        if !labelled.is_empty() {
            let item = |&(index, node, rule): &(usize, NodeId, u8)| {
                searches[index].present_item(engine, node).for_labels(rule)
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
            let Candidate { node, action, label_row, .. } = search.candidates[index];
            let best = label_row.and_then(|row| {
                search
                    .present_item(self.engine, node)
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
        let &[candidate @ Candidate { label_row: None, .. }] = &search.candidates[..] else {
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
        for (index, &Candidate { total, node, action, .. }) in (0..).zip(&search.candidates) {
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
                && !search.trails_sibling(node, bounds)
            {
                search.beam.push(node);
            }
        }
    }

    /// Makes candidates of the labels that score nearly as well as that of the candidate at `index`, if
    /// their totals reach `floor`. The labels' scores are in `row`.
    fn add_rivals(&mut self, search: &mut Search, index: u32, row: u32, floor: i64) {
        let mut labels = std::mem::take(&mut self.buffers.labels);
        let candidate @ Candidate { node, action: Action { rule, .. }, label_score: top, .. } =
            search.candidates[index as usize];
        let slack = self.bounds.label_threshold.min(candidate.total - floor);
        let (least, scores) =
            (top.saturating_sub(slack.min(i32::MAX.into()) as i32), self.label_scores(row));
        let item = search.present_item(self.engine, node);
        let scored = item.labels(rule).map(|label| (scores[usize::from(label)], label));
        labels.clear();
        scored.filter(|&(score, _)| score >= least).for_each(|scored| labels.push(scored));
        labels.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        for &(score, label) in labels.iter().take(self.bounds.width).skip(1) {
            let (cost, rival) = (top - score, search.candidates.len() as u32);
            let (action, score) = (Action { label, rule }, candidate.score - cost);
            search.candidates.push(Candidate { action, score, ..candidate });
            self.buffers.agenda.add_rival(index, rival, cost.into());
        }
        self.buffers.labels = labels;
    }

    /// The score of one action from `node`, which was reached in `step` transitions.
    pub(crate) fn score(
        &mut self,
        search: &Search,
        node: NodeId,
        step: usize,
        action: Action,
    ) -> i32 {
        if action == PAD {
            return self.scorer.padding();
        }
        let (item, buffer) = (search.item(self.engine, node, step), &mut self.buffers.move_scores);
        let score = self.scorer.score(&item, buffer)[usize::from(action.rule)];
        if action.label == NO_LABEL {
            return score;
        }
        let scores = self.scorer.score(&item.for_labels(action.rule), buffer);
        let top = item.labels(action.rule).map(|label| scores[usize::from(label)]).max();
        score + top.map_or(0, |top| scores[usize::from(action.label)] - top)
    }
}

impl Search {
    /// Whether `node` is too far behind an item of the beam that is its sibling.
    #[inline]
    fn trails_sibling(&self, node: NodeId, bounds: &Bounds) -> bool {
        let words = |node: NodeId| {
            [0, 1, WINDOW].map(|at| self.cells.word(self.forest[node].state.window[at]))
        };
        let least = self.forest[node].score + bounds.sibling_threshold;
        let mut ahead = self.beam.iter().take_while(|&&other| self.forest[other].score > least);
        ahead.any(|&other| words(other) == words(node))
    }

    #[inline]
    fn begin_step(&mut self, bounds: &Bounds) {
        // The exact score of a move matters as soon as its item has a rival in the beam.
        let skips = [bounds.skips_stages && self.beam.len() == 1, bounds.skips_stages];
        let least = |skips: bool, lead: i64| i32::try_from(lead).ok().filter(|_| skips);
        let label_threshold = bounds.label_threshold.min(bounds.threshold);
        self.present = PastStep {
            nodes: self.forest.nodes.len() as u32,
            best_total: i64::MIN / 2,
            least_leads: [least(skips[0], bounds.threshold), least(skips[1], label_threshold)],
        };
    }

    /// Fills `candidates` with the allowed moves that are within the threshold so far. It takes a row of
    /// scores for each item that is not final.
    #[inline]
    fn list_moves<'s>(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        rows: &mut impl Iterator<Item = &'s [i32]>,
        scorer: &mut dyn ItemScorer,
    ) {
        let (mut candidates, mut best) = (std::mem::take(&mut self.candidates), i64::MIN / 2);
        candidates.clear();
        for &node in &self.beam {
            let from = &self.forest[node];
            if from.is_final {
                let score = scorer.padding();
                let total = from.score + i64::from(score);
                candidates.push(Candidate { total, score, ..Candidate::new(node, PAD) });
                best = best.max(total);
                continue;
            }
            let (item, scores) = (self.present_item(engine, node), rows.next().unwrap_or_default());
            let buffer_is_full = self.cells.put_back_count(&from.state) >= bounds.max_returned;
            let (scores, mut top) = (&scores[..engine.moves.len()], 0);
            let is_allowed = |index: usize| {
                let rule = &engine.moves[index];
                !(buffer_is_full && rule.put_back.len() > rule.take) && item.allows(index)
            };
            // The best move is tried first, so that the guards of most others need not run.
            (1..scores.len())
                .for_each(|index| top = if scores[index] > scores[top] { index } else { top });
            let top_total = from.score + i64::from(scores[top]);
            if top_total < best - bounds.threshold {
                continue;
            }
            let allows_top = is_allowed(top);
            best = if allows_top { best.max(top_total) } else { best };
            for (index, &score) in scores.iter().enumerate() {
                let total = from.score + i64::from(score);
                if total >= best - bounds.threshold
                    && if index == top { allows_top } else { is_allowed(index) }
                {
                    let action = Action { rule: index as u8, label: NO_LABEL };
                    candidates.push(Candidate { total, score, ..Candidate::new(node, action) });
                    best = best.max(total);
                }
            }
        }
        candidates.retain(|candidate| candidate.total >= best - bounds.threshold);
        (self.candidates, self.present.best_total) = (candidates, best);
    }
}
