//! Beam search, one transition at a time, in which items with equal signatures merge.
//!
//! The best label of a move costs nothing, and any other as much as it scores less. Moves can
//! therefore be ranked first, and labels are scored only for those that reach the beam.

use super::agenda::Agenda;
use super::bounds::Bounds;
use super::cells::{Cells, State, WINDOW};
use super::engine::{Engine, PAD};
use super::forest::{END, Edge, Forest, Link};
use super::scorer::{Item, Scorer};
use super::statistics::Statistics;
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::error::Result;
use crate::hash;
use crate::lexicon::Clusters;
use crate::linear::lanes;
use crate::progress::Observer;
use crate::transition::Action;

/// The most transitions for each word. Real derivations take two or three.
pub(super) const MAX_STEPS_PER_WORD: usize = 24;
/// A search asks whether it is cancelled after building this many items.
const ITEMS_PER_POLL: usize = 64;

/// An action from an item, scored along the item's best path. Its label is chosen late.
#[derive(Clone, Copy)]
struct Candidate {
    total: i64,
    node: u32,
    action: Action,
    score: i32,
    fit: i32,
}

/// One thread's search. Its buffers are reused from sentence to sentence.
#[derive(Default)]
pub(super) struct Search {
    pub(super) cells: Cells,
    pub(super) forest: Forest,
    /// The items of the present step, best first.
    pub(super) beam: Vec<u32>,
    pub(super) step: usize,
    pub(super) statistics: Statistics,
    /// The labels of one move, with what each costs.
    labels: Vec<(i32, Label)>,
    candidates: Vec<Candidate>,
    agenda: Agenda,
    scores: Vec<i32>,
}

impl Search {
    pub(super) fn start(&mut self, engine: &Engine, sentence: &Sentence, clusters: &Clusters) {
        let empty = self.cells.start(engine, sentence, clusters);
        let top = self.forest.start(empty, &engine.machine.start);
        let node = &mut self.forest.nodes[top as usize];
        node.signature = self.cells.signature(engine, &node.state);
        self.mark_final(engine, top);
        self.restart(top, 0);
    }

    /// Goes on from `node` alone, which was reached in `step` transitions.
    pub(super) fn restart(&mut self, node: u32, step: usize) {
        self.beam.clear();
        self.beam.push(node);
        self.step = step;
    }

    /// Searches to the end, and returns the best item. It is not final if the grammar led to a
    /// dead end or went on for too long.
    pub(super) fn run(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn Scorer,
        observer: &dyn Observer,
    ) -> Result<u32> {
        let mut unpolled = 0;
        while self.advance(engine, bounds, scorer) {
            unpolled += self.beam.len();
            if unpolled >= ITEMS_PER_POLL {
                observer.poll()?;
                unpolled = 0;
            }
        }
        Ok(self.finals().next().unwrap_or(self.beam[0]))
    }

    /// The final items of the beam, best first.
    pub(super) fn finals(&self) -> impl Iterator<Item = u32> {
        self.beam.iter().copied().filter(|&node| self.forest.nodes[node as usize].is_final)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.beam.iter().all(|&node| self.forest.nodes[node as usize].is_final)
    }

    /// Takes one step, unless all items are final or none can go on.
    pub(super) fn advance(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn Scorer,
    ) -> bool {
        !self.is_finished()
            && self.step < MAX_STEPS_PER_WORD * (self.cells.words as usize + 2)
            && self.extend(engine, bounds, scorer)
    }

    /// Takes one step, padding the final items, unless no item can go on.
    pub(super) fn extend(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn Scorer,
    ) -> bool {
        let best = self.score_moves(engine, bounds, scorer);
        if self.candidates.is_empty() {
            return false;
        }
        let floor = best - bounds.threshold;
        self.agenda.start(floor, bounds);
        for (index, &Candidate { total, node, action, .. }) in (0..).zip(&self.candidates) {
            self.agenda.add(&self.forest, index, node, engine.move_of(action).pop, total);
        }
        self.agenda.sort();

        self.beam.clear();
        let paths = std::mem::take(&mut self.agenda.paths);
        while self.beam.len() < bounds.width
            && let Some(successor) = self.agenda.pop()
        {
            let action = self.candidates[successor.candidate as usize].action;
            let rule = engine.move_of(action);
            if action.label == NO_LABEL && rule.arc.is_some() {
                self.label(engine, bounds, successor.candidate, floor, scorer);
            }
            let candidate = self.candidates[successor.candidate as usize];
            let path = &paths[successor.path as usize..][..rule.pop];
            if let Some(node) = self.build(engine, candidate, path, bounds.merge.then_some(bounds))
            {
                self.beam.push(node);
            }
        }
        self.agenda.paths = paths;
        self.step += 1;
        self.statistics.steps += 1;
        self.statistics.items += self.beam.len() as u64;
        true
    }

    /// Takes `action` from `node`, outside the beam and along its best path, and returns the result.
    pub(super) fn force(&mut self, engine: &Engine, node: u32, action: Action, score: i32) -> u32 {
        let (mut path, mut at) = ([0; WINDOW], node);
        let path = &mut path[..engine.move_of(action).pop];
        for link in path.iter_mut() {
            *link = self.forest.nodes[at as usize].link;
            at = self.forest.links[*link as usize].beneath;
        }
        let built =
            self.build(engine, Candidate { total: 0, node, action, score, fit: 0 }, path, None);
        built.expect("only a merge makes no node")
    }

    /// The score of one action from `node`, which was reached in `step` transitions.
    pub(super) fn score(
        &mut self,
        engine: &Engine,
        node: u32,
        step: usize,
        action: Action,
        scorer: &mut dyn Scorer,
    ) -> i32 {
        if action == PAD {
            return scorer.padding();
        }
        let item = item(engine, &self.cells, &self.forest, node, step);
        let scores = zeros(&mut self.scores, engine.moves.len());
        scorer.moves(&item, scores);
        let score = scores[usize::from(action.rule)];
        if action.label == NO_LABEL {
            return score;
        }
        let scores = zeros(&mut self.scores, engine.labels.len());
        scorer.labels(&item, action.rule, scores);
        let top = item.labels(action.rule).map(|label| scores[usize::from(label)]).max();
        score + top.map_or(0, |top| scores[usize::from(action.label)] - top)
    }

    pub(super) fn item<'a>(&'a self, engine: &'a Engine, node: u32, step: usize) -> Item<'a> {
        item(engine, &self.cells, &self.forest, node, step)
    }

    /// Fills `candidates` with the allowed moves that are within the threshold so far, and returns
    /// the best total.
    fn score_moves(&mut self, engine: &Engine, bounds: &Bounds, scorer: &mut dyn Scorer) -> i64 {
        self.candidates.clear();
        let mut best = i64::MIN / 2;
        for &node in &self.beam {
            let from = &self.forest.nodes[node as usize];
            if from.is_final {
                let score = scorer.padding();
                let total = from.score + i64::from(score);
                self.candidates.push(Candidate { total, node, action: PAD, score, fit: 0 });
                best = best.max(total);
                continue;
            }
            let item = item(engine, &self.cells, &self.forest, node, self.step);
            let scores = zeros(&mut self.scores, engine.moves.len());
            scorer.moves(&item, scores);
            let crowded = self.cells.returned(&from.state) >= bounds.reach;
            for (index, (rule, &score)) in engine.moves.iter().zip(&*scores).enumerate() {
                let total = from.score + i64::from(score);
                if total >= best - bounds.threshold
                    && !(crowded && rule.unread.len() > rule.take)
                    && rule.choices.iter().any(|choice| engine.machine.allows(choice.guard, &item))
                {
                    let action = Action { rule: index as u8, label: NO_LABEL };
                    self.candidates.push(Candidate { total, node, action, score, fit: 0 });
                    best = best.max(total);
                }
            }
        }
        best
    }

    /// Gives the candidate at `index` its best label. Its close rivals become candidates of their
    /// own, if they reach `floor`.
    fn label(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        index: u32,
        floor: i64,
        scorer: &mut dyn Scorer,
    ) {
        let candidate = self.candidates[index as usize];
        let item = item(engine, &self.cells, &self.forest, candidate.node, self.step);
        let scores = zeros(&mut self.scores, engine.labels.len());
        scorer.labels(&item, candidate.action.rule, scores);
        let reach = bounds.labels.min(candidate.total - floor).min(i32::MAX.into()) as i32;
        let mut least = i32::MIN;
        self.labels.clear();
        item.labels(candidate.action.rule).for_each(|label| {
            let score = scores[usize::from(label)];
            if score >= least {
                least = least.max(score.saturating_sub(reach));
                self.labels.push((score, label));
            }
        });
        self.labels.retain(|&(score, _)| score >= least);
        self.labels.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        let Some(&(top, label)) = self.labels.first() else { return };
        let candidate =
            Candidate { action: Action { label, ..candidate.action }, fit: top, ..candidate };
        self.candidates[index as usize] = candidate;
        for &(score, label) in self.labels.iter().take(bounds.width).skip(1) {
            let (cost, rival) = (top - score, self.candidates.len() as u32);
            let action = Action { label, ..candidate.action };
            self.candidates.push(Candidate { action, score: candidate.score - cost, ..candidate });
            self.agenda.add_rival(index, rival, cost.into());
        }
    }

    /// Applies a candidate along `path`. Returns the new item, or nothing if it could merge with
    /// one in the beam, which is tried if `merging` is given.
    #[inline]
    fn build(
        &mut self,
        engine: &Engine,
        candidate: Candidate,
        path: &[u32],
        merging: Option<&Bounds>,
    ) -> Option<u32> {
        let (forest, rule) = (&mut self.forest, engine.move_of(candidate.action));
        let mut from: State = forest.nodes[candidate.node as usize].state;
        let (mut beneath, mut score) = (candidate.node, i64::from(candidate.score));
        for (cell, &link) in from.window.iter_mut().zip(path) {
            *cell = forest.nodes[beneath as usize].state.window[0];
            beneath = forest.links[link as usize].beneath;
            score += forest.links[link as usize].score;
        }
        let arc = rule.arc.map(|ends| ends.map(|end| self.cells.word(from.window[end])));
        let state =
            self.cells.apply(engine, candidate.action, from, &forest.nodes[beneath as usize].state);
        let signature = self.cells.signature(engine, &state);
        let lower = &state.window[1..rule.push.len()];
        let identity = (lower.iter())
            .fold(hash::combine(lower.len() as u64, beneath.into()), |all, &cell| {
                hash::combine(all, self.cells.digest(cell, 0))
            });
        let start = forest.paths.len() as u32;
        forest.paths.extend_from_slice(path);
        let path = [start, forest.paths.len() as u32];
        let edge = Edge {
            action: candidate.action,
            score: candidate.score,
            fit: candidate.fit,
            arc,
            path,
            next: END,
        };

        let equal = |&&node: &&u32| forest.nodes[node as usize].signature == signature;
        let twin = merging.and_then(|bounds| Some((*self.beam.iter().find(equal)?, bounds)));
        if let Some((twin, bounds)) = twin {
            self.statistics.merges += 1;
            let same = forest
                .links_of(twin)
                .find(|&link| forest.links[link as usize].identity == identity);
            if let Some(top) = same {
                if bounds.forest {
                    let down = |link: u32, _| {
                        forest.nodes[forest.links[link as usize].beneath as usize].link
                    };
                    forest.add_edge(lower.iter().fold(top, down), edge);
                }
                return None;
            } else if forest.nodes[twin as usize].link_count >= bounds.links {
                return None;
            }
        }
        let mut link =
            Link { beneath, identity, score, edge: forest.edges.len() as u32, next: END };
        forest.edges.push(edge);
        for &cell in lower.iter().rev() {
            link = Link {
                beneath: forest.stack(link.beneath, cell, link.score, link.edge),
                score: 0,
                edge: END,
                ..link
            };
        }
        if let Some((twin, _)) = twin {
            forest.add_link(twin, link);
            return None;
        }
        let node = forest.add_node(state, signature, link);
        self.mark_final(engine, node);
        Some(node)
    }

    #[inline]
    fn mark_final(&mut self, engine: &Engine, node: u32) {
        self.forest.nodes[node as usize].is_final =
            engine.machine.is_final(&self.item(engine, node, 0));
    }
}

#[inline(always)]
fn item<'a>(
    engine: &'a Engine,
    cells: &'a Cells,
    forest: &'a Forest,
    node: u32,
    step: usize,
) -> Item<'a> {
    let node = &forest.nodes[node as usize];
    Item { engine, cells, state: &node.state, signature: node.signature, step }
}

#[inline(always)]
fn zeros(scores: &mut Vec<i32>, classes: usize) -> &mut [i32] {
    scores.clear();
    scores.resize(lanes(classes), 0);
    scores
}
