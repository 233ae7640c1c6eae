//! Lists the candidates of a step from the scores of its items, and says which successors are siblings.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::beam::{PastStep, ScoredAction, Search};
use super::bounds::Bounds;
use super::forest::NodeId;
use super::scorer::ItemScorer;
use crate::corpus::NO_LABEL;
use crate::parser::beam::compile::{Engine, PAD, WINDOW, WORD};
use crate::transition::Action;

/// A step of the general engine takes this many allowed instances for each place in the beam. Several may
/// lead to one item.
const INSTANCES_PER_PLACE: usize = 3;

impl Search {
    /// Whether `node` is too far behind an item of the beam that is its sibling.
    #[inline]
    pub(super) fn trails_sibling(&self, engine: &Engine, node: NodeId, bounds: &Bounds) -> bool {
        // Later steps do reorder items whose words have other tags.
        let field =
            engine.chooses_tags.then(|| engine.layout.reading_field()).flatten().unwrap_or(WORD);
        let words = |node: NodeId| {
            [0, 1, WINDOW].map(|at| self.cells.field(self.forest[node].state.window[at], field))
        };
        let least = self.forest[node].score + bounds.sibling_threshold;
        let mut ahead = self.beam.iter().take_while(|&&other| self.forest[other].score > least);
        let key = |node| self.configurations.sibling_key(node);
        ahead.any(|&other| {
            if engine.is_general() { key(other) == key(node) } else { words(other) == words(node) }
        })
    }

    #[inline]
    pub(super) fn begin_step(&mut self, engine: &Engine, bounds: &Bounds) {
        if engine.is_general() {
            (0..self.beam.len()).for_each(|place| self.expand(engine, self.beam[place]));
        }
        // The exact score of a move matters as soon as its item has a rival, in the beam or at another focus.
        let is_alone = self.beam.len() == 1 && !engine.is_general();
        let skips = [bounds.skips_stages && is_alone, bounds.skips_stages];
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
    pub(super) fn list_moves<'s>(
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
                candidates.push(ScoredAction { total, score, ..ScoredAction::new(node, PAD) });
                best = best.max(total);
                continue;
            }
            let (item, scores) =
                (self.unfocused_item(engine, node), rows.next().unwrap_or_default());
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
                    let action = Action::new(index as u8, NO_LABEL);
                    candidates.push(ScoredAction {
                        total,
                        score,
                        ..ScoredAction::new(node, action)
                    });
                    best = best.max(total);
                }
            }
        }
        candidates.retain(|candidate| candidate.total >= best - bounds.threshold);
        (self.candidates, self.present.best_total) = (candidates, best);
    }

    /// [`Self::list_moves`] in the general engine, which takes a row for each focus. Guards are slow there,
    /// so they run for the best instances first, and only until there are enough.
    pub(super) fn list_instances<'s>(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        rows: &mut impl Iterator<Item = &'s [i32]>,
        scorer: &mut dyn ItemScorer,
    ) {
        let mut ranked = Vec::new();
        for (place, &node) in (0u32..).zip(&self.beam) {
            let (from, expansion) = (&self.forest[node], self.configurations.get(node));
            let mut add = |action: Action, score: i32| {
                ranked.push((from.score + i64::from(score), Reverse((place, action)), score));
            };
            if from.is_final {
                add(PAD, scorer.padding());
            }
            for (focus, scores) in expansion.foci.iter().zip(&mut *rows) {
                let actions = expansion.members(focus).map(|it| it.instance.action);
                actions.for_each(|action| add(action, scores[usize::from(action.rule)]));
            }
        }
        let (mut ranked, mut best) = (BinaryHeap::from(ranked), i64::MIN / 2);
        self.candidates.clear();
        while let Some((total, Reverse((place, action)), score)) = ranked.pop()
            && total >= best - bounds.threshold
            && self.candidates.len() < bounds.width.saturating_mul(INSTANCES_PER_PLACE)
        {
            let node = self.beam[place as usize];
            if action == PAD || self.present_item(engine, node, action).allows(action.rule.into()) {
                self.candidates.push(ScoredAction {
                    total,
                    score,
                    ..ScoredAction::new(node, action)
                });
                best = best.max(total);
            }
        }
        self.present.best_total = best;
    }
}
