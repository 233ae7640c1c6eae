//! The beam search of one sentence, in which items with equal signatures merge. `step` moves it on.

use super::action_scores::ActionScoreCache;
use super::bounds::Bounds;
use super::cells::Cells;
use super::forest::{Forest, Hyperedge, Link, LinkId, NO_EDGE, NO_LINK, Node, NodeId};
use super::item::Item;
use super::statistics::Statistics;
use crate::corpus::Sentence;
use crate::hash;
use crate::lexicon::Clusters;
use crate::parser::beam::compile::{Engine, WINDOW};
use crate::template::AttributeCache;
use crate::transition::Action;

/// The most transitions for each word. Real derivations take two or three.
const MAX_STEPS_PER_WORD: usize = 24;

/// An action from an item. `total` is its score along the item's best path, and `score` is that of the
/// action alone. Its label is chosen once the step has scored the labels.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) total: i64,
    pub(super) node: NodeId,
    pub(super) action: Action,
    pub(super) score: i32,
    /// The score of the move's best label, once that is chosen.
    pub(super) label_score: i32,
    /// The row of its labels' scores, for as long as another label than the best may reach the beam.
    pub(super) label_row: Option<u32>,
}

impl Candidate {
    #[inline(always)]
    pub(super) fn new(node: NodeId, action: Action) -> Self {
        Self { total: 0, node, action, score: 0, label_score: 0, label_row: None }
    }
}

/// What the search remembers of a step.
#[derive(Clone, Copy, Default)]
pub(super) struct PastStep {
    /// How many nodes the forest had when it began.
    pub(super) nodes: u32,
    /// The total of its best successor.
    pub(super) best_total: i64,
    /// The [`Item::least_leads`] of its items.
    pub(super) least_leads: [Option<i32>; 2],
}

/// Its buffers are reused from sentence to sentence.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) cells: Cells,
    pub(crate) forest: Forest,
    pub(crate) network: ActionScoreCache,
    /// The items of the present step, best first.
    pub(crate) beam: Vec<NodeId>,
    pub(crate) step: usize,
    pub(crate) statistics: Statistics,
    pub(super) history: Vec<PastStep>,
    /// The step that is being taken, and its candidates.
    pub(super) present: PastStep,
    pub(super) candidates: Vec<Candidate>,
}

impl Search {
    pub(crate) fn start(
        &mut self,
        engine: &Engine,
        sentence: &Sentence,
        clusters: &Clusters,
        attributes: &mut AttributeCache,
    ) {
        let empty = self.cells.start(engine, sentence, clusters, attributes);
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

    /// The size in bytes of the buffers that grow with the sentence and the beam.
    pub(crate) fn bytes(&self) -> usize {
        self.forest.bytes() + self.cells.bytes()
    }

    /// The best final item. If the grammar led to a dead end or went on for too long, it is the best item.
    pub(crate) fn best(&self) -> NodeId {
        self.finals().next().unwrap_or(self.beam[0])
    }

    /// The items that the search has made before its last step, each after the number of the step from it.
    pub(crate) fn expanded_items(&self) -> impl Iterator<Item = (usize, NodeId)> {
        let ends = || self.history.iter().map(|step| step.nodes);
        let ranges = std::iter::once(0).chain(ends()).zip(ends()).enumerate();
        ranges.flat_map(|(step, (start, end))| {
            self.forest.items(start..end).map(move |node| (step, node))
        })
    }

    /// The total score of the best successor in that step.
    pub(crate) fn best_total(&self, step: usize) -> i64 {
        self.history[step].best_total
    }

    /// The final items of the beam, best first.
    pub(crate) fn finals(&self) -> impl Iterator<Item = NodeId> {
        self.beam.iter().copied().filter(|&node| self.forest[node].is_final)
    }

    /// Whether some item is not final, and the limit of steps is not reached.
    #[inline]
    pub(super) fn goes_on(&self) -> bool {
        self.step < self.max_steps() && self.beam.iter().any(|&node| !self.forest[node].is_final)
    }

    /// The number of transitions at which the derivations of this sentence are cut off.
    #[inline]
    pub(crate) fn max_steps(&self) -> usize {
        MAX_STEPS_PER_WORD * (self.cells.words as usize + 2)
    }

    /// Takes `action` from `node` along its best path, and returns the new item. That item gets no
    /// score for the action and stays outside the beam.
    pub(crate) fn force(&mut self, engine: &Engine, node: NodeId, action: Action) -> NodeId {
        let path = &mut [NO_LINK; WINDOW][..engine.move_of(action).pop];
        self.forest.best_path(node, path);
        let built = self.build(engine, Candidate::new(node, action), path, None);
        built.expect("only a merge makes no node")
    }

    /// The score that the last step gave an action from the item with a signature, if it was a candidate.
    pub(crate) fn candidate_score(&self, wanted: Option<&(u64, Action)>) -> Option<i32> {
        let &(signature, action) = wanted?;
        let is_wanted =
            |it: &&Candidate| it.action == action && self.forest[it.node].signature == signature;
        self.candidates.iter().find(is_wanted).map(|candidate| candidate.score)
    }

    /// The item of `node`, which was reached in `step` transitions. It is scored as those of that step were.
    #[inline]
    pub(crate) fn item<'a>(&'a self, engine: &'a Engine, node: NodeId, step: usize) -> Item<'a> {
        let least_leads = self.history.get(step).map_or([None; 2], |past| past.least_leads);
        Item { step, least_leads, ..self.present_item(engine, node) }
    }

    /// The item of `node` in the step that is being taken.
    #[inline(always)]
    pub(super) fn present_item<'a>(&'a self, engine: &'a Engine, node: NodeId) -> Item<'a> {
        let (Node { state, signature, .. }, Self { cells, network, .. }) =
            (&self.forest[node], self);
        let (signature, step, least_leads) = (*signature, self.step, self.present.least_leads);
        Item { engine, cells, network, state, signature, step, rule: None, least_leads }
    }

    /// Applies a candidate along `path`, and returns the new item. If `merging` is given and an item of
    /// the beam has the same signature, the derivation joins that item and `None` is returned.
    #[inline]
    pub(super) fn build(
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
        path.iter().for_each(|&link| forest.paths.push(link));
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
        self.forest[node].is_final = engine.machine.is_final(&self.present_item(engine, node));
    }
}
