//! Beam search, one transition at a time, in which items with equal signatures merge.
//!
//! A move is a rule without its label. Its best label costs nothing, and any other label costs its gap
//! to the best. Moves can so be ranked first, and labels are scored only for moves that reach the beam.

use super::action_scores::ActionScoreCache;
use super::agenda::Agenda;
use super::bounds::Bounds;
use super::cells::Cells;
use super::forest::{Forest, Hyperedge, Link, LinkId, NO_EDGE, NO_LINK, NodeId};
use super::item::{Item, ItemScorer};
use super::statistics::Statistics;
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::error::Result;
use crate::hash;
use crate::lexicon::Clusters;
use crate::linear::lanes;
use crate::parser::beam::compile::{Engine, PAD, WINDOW};
use crate::progress::Observer;
use crate::transition::Action;

/// The most transitions for each word. Real derivations take two or three.
const MAX_STEPS_PER_WORD: usize = 24;
/// A search polls for cancellation once in this many items.
const ITEMS_PER_POLL: usize = 64;

/// An action from an item. `total` is its score along the item's best path, and `score` is that of the
/// action alone. Its label is chosen only when it reaches the beam.
#[derive(Clone, Copy)]
struct Candidate {
    total: i64,
    node: NodeId,
    action: Action,
    score: i32,
    /// The score of the move's best label, once that is chosen.
    label_score: i32,
}

/// One thread's search. Its buffers are reused from sentence to sentence.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) cells: Cells,
    pub(crate) forest: Forest,
    pub(crate) network: ActionScoreCache,
    /// The items of the present step, best first.
    pub(crate) beam: Vec<NodeId>,
    pub(crate) step: usize,
    pub(crate) statistics: Statistics,
    /// For each step so far: how many nodes the forest had when it began, and its best successor's total.
    history: Vec<(u32, i64)>,
    /// The labels of one move, with their scores.
    labels: Vec<(i32, Label)>,
    candidates: Vec<Candidate>,
    agenda: Agenda,
    scores: Vec<i32>,
}

impl Search {
    pub(crate) fn start(&mut self, engine: &Engine, sentence: &Sentence, clusters: &Clusters) {
        let empty = self.cells.start(engine, sentence, clusters);
        let top = self.forest.start(empty, &engine.machine.start);
        let node = &mut self.forest[top];
        node.signature = self.cells.signature(engine, &node.state);
        self.mark_final(engine, top);
        self.history.clear();
        self.restart(top, 0);
    }

    /// Resets the beam to `node` alone, which was reached in `step` transitions. The forest stays.
    pub(crate) fn restart(&mut self, node: NodeId, step: usize) {
        self.beam.clear();
        self.beam.push(node);
        self.step = step;
    }

    /// Searches to the end, and returns the best item. It is not final if the grammar led to a
    /// dead end or went on for too long.
    pub(crate) fn run(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn ItemScorer,
        observer: &dyn Observer,
    ) -> Result<NodeId> {
        let mut unpolled = 0;
        while self.advance(engine, bounds, scorer) {
            unpolled += self.beam.len();
            if unpolled >= ITEMS_PER_POLL {
                observer.poll()?;
                unpolled = 0;
            }
        }
        Ok(self.best())
    }

    /// The best final item, or else the best item.
    pub(crate) fn best(&self) -> NodeId {
        self.finals().next().unwrap_or(self.beam[0])
    }

    /// The items that [`Self::run`] has taken a step from, each after the number of that step.
    pub(crate) fn expanded_items(&self) -> impl Iterator<Item = (usize, NodeId)> {
        let ends = || self.history.iter().map(|&(nodes, _)| nodes);
        let ranges = std::iter::once(0).chain(ends()).zip(ends()).enumerate();
        ranges.flat_map(|(step, (start, end))| {
            self.forest.items(start..end).map(move |node| (step, node))
        })
    }

    /// The total score of the best successor in that step of [`Self::run`].
    pub(crate) fn best_total(&self, step: usize) -> i64 {
        self.history[step].1
    }

    /// The final items of the beam, best first.
    pub(crate) fn finals(&self) -> impl Iterator<Item = NodeId> {
        self.beam.iter().copied().filter(|&node| self.forest[node].is_final)
    }

    fn is_finished(&self) -> bool {
        self.beam.iter().all(|&node| self.forest[node].is_final)
    }

    /// The number of transitions at which the derivations of this sentence are cut off.
    #[inline]
    pub(crate) fn max_steps(&self) -> usize {
        MAX_STEPS_PER_WORD * (self.cells.words as usize + 2)
    }

    /// Takes one step, unless all items are final or none can go on.
    pub(crate) fn advance(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn ItemScorer,
    ) -> bool {
        !self.is_finished() && self.step < self.max_steps() && self.extend(engine, bounds, scorer)
    }

    /// Takes one step, padding the final items, unless no item can go on.
    pub(crate) fn extend(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn ItemScorer,
    ) -> bool {
        let best = self.list_moves(engine, bounds, scorer);
        if self.candidates.is_empty() {
            return false;
        }
        self.history.push((self.forest.nodes.len() as u32, best));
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
                self.choose_label(engine, bounds, successor.candidate, floor, scorer);
            }
            let candidate = self.candidates[successor.candidate as usize];
            let path = &paths[successor.path as usize..][..rule.pop];
            let merging = bounds.merge.then_some(bounds);
            if let Some(node) = self.build(engine, candidate, path, merging) {
                self.beam.push(node);
            }
        }
        self.agenda.paths = paths;
        self.step += 1;
        self.statistics.steps += 1;
        self.statistics.items += self.beam.len() as u64;
        true
    }

    /// Takes `action` from `node` along its best path, and returns the new item. That item gets no
    /// score for the action and stays outside the beam.
    pub(crate) fn force(&mut self, engine: &Engine, node: NodeId, action: Action) -> NodeId {
        let (mut path, mut at) = ([NO_LINK; WINDOW], node);
        let path = &mut path[..engine.move_of(action).pop];
        for link in path.iter_mut() {
            *link = self.forest[at].link;
            at = self.forest[*link].beneath;
        }
        let candidate = Candidate { total: 0, node, action, score: 0, label_score: 0 };
        self.build(engine, candidate, path, None).expect("only a merge makes no node")
    }

    /// The score of one action from `node`, which was reached in `step` transitions.
    pub(crate) fn score(
        &mut self,
        engine: &Engine,
        node: NodeId,
        step: usize,
        action: Action,
        scorer: &mut dyn ItemScorer,
    ) -> i32 {
        if action == PAD {
            return scorer.padding();
        }
        let item = Item::new(engine, &self.cells, &self.network, &self.forest[node], step);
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

    pub(crate) fn item<'a>(&'a self, engine: &'a Engine, node: NodeId, step: usize) -> Item<'a> {
        Item::new(engine, &self.cells, &self.network, &self.forest[node], step)
    }

    /// Fills `candidates` with the allowed moves that are within the threshold so far, and returns
    /// the best total.
    fn list_moves(&mut self, engine: &Engine, bounds: &Bounds, scorer: &mut dyn ItemScorer) -> i64 {
        self.candidates.clear();
        let mut best = i64::MIN / 2;
        for &node in &self.beam {
            let from = &self.forest[node];
            if from.is_final {
                let score = scorer.padding();
                let total = from.score + i64::from(score);
                self.candidates.push(Candidate { total, node, action: PAD, score, label_score: 0 });
                best = best.max(total);
                continue;
            }
            let item = Item::new(engine, &self.cells, &self.network, from, self.step);
            let scores = zeros(&mut self.scores, engine.moves.len());
            scorer.moves(&item, scores);
            let buffer_is_full = self.cells.put_back_count(&from.state) >= bounds.max_returned;
            for (index, (rule, &score)) in engine.moves.iter().zip(&*scores).enumerate() {
                let total = from.score + i64::from(score);
                if total >= best - bounds.threshold
                    && !(buffer_is_full && rule.put_back.len() > rule.take)
                    && rule.choices.iter().any(|choice| engine.machine.allows(choice.guard, &item))
                {
                    let action = Action { rule: index as u8, label: NO_LABEL };
                    self.candidates.push(Candidate { total, node, action, score, label_score: 0 });
                    best = best.max(total);
                }
            }
        }
        best
    }

    /// Gives the candidate at `index` its best label. Labels that score nearly as well become
    /// candidates of their own, if their totals reach `floor`.
    fn choose_label(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        index: u32,
        floor: i64,
        scorer: &mut dyn ItemScorer,
    ) {
        let candidate = self.candidates[index as usize];
        let item =
            Item::new(engine, &self.cells, &self.network, &self.forest[candidate.node], self.step);
        let scores = zeros(&mut self.scores, engine.labels.len());
        scorer.labels(&item, candidate.action.rule, scores);
        let slack = bounds.label_threshold.min(candidate.total - floor).min(i32::MAX.into()) as i32;
        let mut least = i32::MIN;
        self.labels.clear();
        item.labels(candidate.action.rule).for_each(|label| {
            let score = scores[usize::from(label)];
            if score >= least {
                least = least.max(score.saturating_sub(slack));
                self.labels.push((score, label));
            }
        });
        self.labels.retain(|&(score, _)| score >= least);
        self.labels.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        let Some(&(top, label)) = self.labels.first() else { return };
        let action = Action { label, ..candidate.action };
        let candidate = Candidate { action, label_score: top, ..candidate };
        self.candidates[index as usize] = candidate;
        for &(score, label) in self.labels.iter().take(bounds.width).skip(1) {
            let (cost, rival) = (top - score, self.candidates.len() as u32);
            let action = Action { label, ..candidate.action };
            self.candidates.push(Candidate { action, score: candidate.score - cost, ..candidate });
            self.agenda.add_rival(index, rival, cost.into());
        }
    }

    /// Applies a candidate along `path`, and returns the new item. If `merging` is given and an item of
    /// the beam has the same signature, the derivation joins that item and `None` is returned.
    #[inline]
    fn build(
        &mut self,
        engine: &Engine,
        candidate: Candidate,
        path: &[LinkId],
        merging: Option<&Bounds>,
    ) -> Option<NodeId> {
        let (forest, rule) = (&mut self.forest, engine.move_of(candidate.action));
        let mut from = forest[candidate.node].state;
        let (mut beneath, mut score) = (candidate.node, i64::from(candidate.score));
        for (cell, &link) in from.window.iter_mut().zip(path) {
            *cell = forest[beneath].state.window[0];
            beneath = forest[link].beneath;
            score += forest[link].score;
        }
        let arc = rule.arc.map(|ends| ends.map(|end| self.cells.word(from.window[end])));
        let state = self.cells.apply(engine, candidate.action, from, &forest[beneath].state);
        let signature = self.cells.signature(engine, &state);
        // The pushed cells below the top one. With `beneath`, they identify the new link.
        let lower = &state.window[1..rule.push.len()];
        let identity = (lower.iter())
            .fold(hash::combine(lower.len() as u64, beneath.index() as u64), |sum, &cell| {
                hash::combine(sum, self.cells.digest(cell, 0))
            });
        let start = forest.paths.len() as u32;
        forest.paths.extend_from_slice(path);
        let path = [start, forest.paths.len() as u32];
        let Candidate { action, label_score, .. } = candidate;
        let edge =
            Hyperedge { action, score: candidate.score, label_score, arc, path, next: NO_EDGE };

        let has_signature = |&&node: &&NodeId| forest[node].signature == signature;
        let merged =
            merging.and_then(|bounds| Some((*self.beam.iter().find(has_signature)?, bounds)));
        if let Some((merged, bounds)) = merged {
            self.statistics.merges += 1;
            let same = forest.links_of(merged).find(|&link| forest[link].identity == identity);
            if let Some(top) = same {
                if bounds.keep_forest {
                    let down = |link: LinkId, _| forest[forest[link].beneath].link;
                    forest.add_edge(lower.iter().fold(top, down), edge);
                }
                return None;
            } else if forest[merged].link_count >= bounds.max_links {
                return None;
            }
        }
        let mut link =
            Link { beneath, identity, score, edge: forest.push_edge(edge), next: NO_LINK };
        // If the rule pushes several cells, the link beneath the lowest one gets the edge.
        for &cell in lower.iter().rev() {
            link = Link { beneath: forest.push_cell(cell, link), score: 0, edge: NO_EDGE, ..link };
        }
        if let Some((merged, _)) = merged {
            forest.add_link(merged, link);
            return None;
        }
        let node = forest.add_node(state, signature, link);
        self.mark_final(engine, node);
        Some(node)
    }

    #[inline]
    fn mark_final(&mut self, engine: &Engine, node: NodeId) {
        self.forest[node].is_final = engine.machine.is_final(&self.item(engine, node, 0));
    }
}

#[inline(always)]
fn zeros(scores: &mut Vec<i32>, classes: usize) -> &mut [i32] {
    scores.clear();
    scores.resize(lanes(classes), 0);
    scores
}
