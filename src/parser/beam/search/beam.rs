//! The beam search of one sentence, in which items with equal signatures merge. `step` moves it on.

use super::action_scores::ActionScoreCache;
use super::bounds::Bounds;
use super::cells::{Cells, ItemState};
use super::configurations::Configurations;
use super::expansion::Expansion;
use super::forest::{Forest, Hyperedge, Link, LinkId, NO_EDGE, NO_LINK, Node, NodeId};
use super::item::Item;
use super::statistics::Statistics;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::hash;
use crate::lexicon::Clusters;
use crate::parser::beam::compile::{Engine, PAD, WINDOW};
use crate::template::AttributeCache;
use crate::transition::Action;

/// An action from an item. `total` is its score along the item's best path, and `score` is that of the
/// action alone. Its label is chosen once the step has scored the labels.
#[derive(Clone, Copy)]
pub(super) struct ScoredAction {
    pub(super) total: i64,
    pub(super) node: NodeId,
    pub(super) action: Action,
    pub(super) score: i32,
    /// The score of the move's best label, once that is chosen.
    pub(super) label_score: i32,
    /// The row of its labels' scores, for as long as another label than the best may reach the beam.
    pub(super) label_row: Option<u32>,
}

impl ScoredAction {
    #[inline(always)]
    pub(super) fn new(node: NodeId, action: Action) -> Self {
        Self { total: 0, node, action, score: 0, label_score: 0, label_row: None }
    }
}

/// What an action leads to, before it is an item.
struct Reached {
    state: ItemState,
    signature: u64,
    arc: Option<[u32; 2]>,
    tagged: u32,
    /// The node where the popped path ends, and the score of the new link to it.
    beneath: NodeId,
    score: i64,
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
    /// It is empty in the tabulating engine.
    pub(crate) configurations: Configurations,
    pub(crate) network: ActionScoreCache,
    /// The items of the present step, best first.
    pub(crate) beam: Vec<NodeId>,
    pub(crate) step: usize,
    /// The number of transitions at which the derivations of this sentence are cut off.
    pub(crate) max_steps: usize,
    pub(crate) statistics: Statistics,
    pub(super) history: Vec<PastStep>,
    /// The step that is being taken, and its candidates.
    pub(super) present: PastStep,
    pub(super) candidates: Vec<ScoredAction>,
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
        let (node, words) = (&mut self.forest[top], sentence.words.len());
        node.signature = self.cells.signature(engine, &node.state);
        self.configurations.clear();
        self.max_steps = engine.machine.max_transitions(words);
        if engine.is_general() {
            let expansion = Expansion::start(engine, self.cells.words);
            node.signature = expansion.signature(engine, PAD);
            self.configurations.add(top, None, expansion);
        }
        self.mark_final(engine, top);
        self.history.clear();
        self.restart(top, 0);
    }

    /// Fails if the solver has run into a mistake or a limit in this sentence.
    pub(crate) fn check(&mut self) -> Result<()> {
        self.cells.tables.solver.get_mut().check()
    }

    /// Resets the beam to `node` alone, which was reached in `step` transitions. The forest stays.
    pub(crate) fn restart(&mut self, node: NodeId, step: usize) {
        self.beam.clear();
        self.beam.push(node);
        self.step = step;
    }

    /// The size in bytes of the buffers that grow with the sentence and the beam.
    pub(crate) fn bytes(&self) -> usize {
        self.forest.bytes() + self.cells.bytes() + self.configurations.bytes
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
        self.step < self.max_steps && self.beam.iter().any(|&node| !self.forest[node].is_final)
    }

    /// Takes `action` from `node` along its best path, and returns the new item. That item gets no
    /// score for the action and stays outside the beam.
    pub(crate) fn force(&mut self, engine: &Engine, node: NodeId, action: Action) -> NodeId {
        self.expand(engine, node);
        let path = &mut [NO_LINK; WINDOW][..engine.move_of(action).pop];
        self.forest.best_path(node, path);
        let built = self.build(engine, ScoredAction::new(node, action), path, None);
        built.expect("only a merge makes no node")
    }

    /// The score that the last step gave an action from the item with a signature, if it was a candidate.
    pub(crate) fn candidate_score(&self, wanted: Option<&(u64, Action)>) -> Option<i32> {
        let &(signature, action) = wanted?;
        let is_wanted =
            |it: &&ScoredAction| it.action == action && self.forest[it.node].signature == signature;
        self.candidates.iter().find(is_wanted).map(|candidate| candidate.score)
    }

    /// In the general engine, makes the configuration of `node` and its instances ready to be read.
    #[inline(always)]
    pub(crate) fn expand(&mut self, engine: &Engine, node: NodeId) {
        if engine.is_general() {
            self.configurations.limit_memory(&self.beam);
            self.configurations.expand(engine, node, &self.forest, &mut self.cells);
        }
    }

    /// The item of `node` that scores `action`. It was reached in `step` transitions, and is scored as
    /// those of that step were.
    #[inline]
    pub(crate) fn item<'a>(
        &'a mut self,
        engine: &'a Engine,
        node: NodeId,
        step: usize,
        action: Action,
    ) -> Item<'a> {
        self.expand(engine, node);
        self.in_step(self.present_item(engine, node, action), step)
    }

    /// As [`Self::item`], for each focus of `node`.
    pub(crate) fn items<'a>(
        &'a mut self,
        engine: &'a Engine,
        node: NodeId,
        step: usize,
    ) -> Vec<Item<'a>> {
        self.expand(engine, node);
        let mut items = Vec::new();
        self.each_item(engine, node, |item| items.push(self.in_step(item, step)));
        items
    }

    /// Gives `each` the items of [`Self::items`], for a caller that does not score them.
    #[inline(always)]
    pub(crate) fn each_focus(&mut self, engine: &Engine, node: NodeId, each: impl FnMut(Item)) {
        self.expand(engine, node);
        self.each_item(engine, node, each);
    }

    #[inline(always)]
    fn in_step<'a>(&self, item: Item<'a>, step: usize) -> Item<'a> {
        let least_leads = self.history.get(step).map_or([None; 2], |past| past.least_leads);
        Item { step, least_leads, ..item }
    }

    /// The item of an expanded `node` that scores `action` in the step that is being taken.
    #[inline(always)]
    pub(super) fn present_item<'a>(
        &'a self,
        engine: &'a Engine,
        node: NodeId,
        action: Action,
    ) -> Item<'a> {
        let item = self.unfocused_item(engine, node);
        if !engine.is_general() {
            return item;
        }
        let expansion = self.configurations.get(node);
        expansion.find(action).map_or(item, |it| item.focused(expansion, expansion.focus_of(it)))
    }

    /// Gives `each` the item of an expanded `node` or, in the general engine, one for each of its foci.
    #[inline(always)]
    pub(super) fn each_item<'a>(
        &'a self,
        engine: &'a Engine,
        node: NodeId,
        mut each: impl FnMut(Item<'a>),
    ) {
        let item = self.unfocused_item(engine, node);
        if !engine.is_general() {
            return each(item);
        }
        let expansion = self.configurations.get(node);
        (0..expansion.foci.len()).for_each(|focus| each(item.focused(expansion, focus)));
    }

    #[inline(always)]
    pub(super) fn unfocused_item<'a>(&'a self, engine: &'a Engine, node: NodeId) -> Item<'a> {
        let (Node { state, signature, .. }, Self { cells, network, .. }) =
            (&self.forest[node], self);
        let (signature, step, least_leads) = (*signature, self.step, self.present.least_leads);
        Item {
            engine,
            cells,
            network,
            state,
            signature,
            step,
            rule: None,
            least_leads,
            focus: None,
        }
    }

    /// Applies a candidate along `path`, and returns the new item. If `merging` is given and an item of
    /// the beam has the same signature, the derivation joins that item and `None` is returned.
    #[inline]
    pub(super) fn build(
        &mut self,
        engine: &Engine,
        candidate: ScoredAction,
        path: &[LinkId],
        merging: Option<&Bounds>,
    ) -> Option<NodeId> {
        if engine.is_general() {
            return self.build_general(engine, candidate, path, merging);
        }
        let (forest, rule) = (&mut self.forest, engine.move_of(candidate.action));
        let mut from = forest[candidate.node].state;
        let (mut beneath, mut score) = (candidate.node, i64::from(candidate.score));
        for (cell, &link) in from.window.iter_mut().zip(path) {
            *cell = forest[beneath].state.window[0];
            beneath = forest[link].beneath;
            score += forest[link].score;
        }
        let arc = rule.arc.map(|ends| ends.map(|end| self.cells.word(from.window[end])));
        let tagged = rule.tagged.map_or(0, |cell| self.cells.word(from.window[cell]));
        let state = self.cells.apply(engine, candidate.action, from, &forest[beneath].state);
        let signature = self.cells.signature(engine, &state);
        let successor = Reached { state, signature, arc, tagged, beneath, score };
        let node = self.link(engine, candidate, path, &successor, merging)?;
        self.mark_final(engine, node);
        Some(node)
    }

    /// [`Self::build`] in the general engine. Each item has one link, to the node beneath the first item.
    #[inline(never)]
    fn build_general(
        &mut self,
        engine: &Engine,
        candidate @ ScoredAction { node: from, action, .. }: ScoredAction,
        path: &[LinkId],
        merging: Option<&Bounds>,
    ) -> Option<NodeId> {
        let (expansion, arc) = self.configurations.get(from).after(engine, action, &mut self.cells);
        let (link, mode) = (self.forest[path[0]], expansion.configuration.mode());
        let successor = Reached {
            state: self.forest[from].state.after(mode, action),
            signature: expansion.signature(engine, action),
            arc,
            tagged: self
                .configurations
                .get(from)
                .find(action)
                .and_then(|it| it.instance.tagged)
                .unwrap_or(0),
            beneath: link.beneath,
            score: link.score + i64::from(candidate.score),
        };
        let node = self.link(engine, candidate, path, &successor, merging)?;
        if self.configurations.add(node, Some((from, action)), expansion) && action != PAD {
            let at = self.configurations.get(node).situation(engine);
            self.cells.tables.solver.get_mut().fail_for_loop(at, action.rule);
        }
        self.mark_final(engine, node);
        Some(node)
    }

    /// Records in the forest that a candidate leads to `successor` along `path`. It returns the new node,
    /// unless the successor merges.
    #[inline(always)]
    fn link(
        &mut self,
        engine: &Engine,
        candidate: ScoredAction,
        path: &[LinkId],
        &Reached { ref state, signature, arc, tagged, beneath, score }: &Reached,
        merging: Option<&Bounds>,
    ) -> Option<NodeId> {
        let forest = &mut self.forest;
        // The pushed cells below the top one. With `beneath`, they identify the new link.
        let lower = &state.window[1..engine.move_of(candidate.action).push.len()];
        let identity = (lower.iter())
            .fold(hash::combine(lower.len() as u64, beneath.index() as u64), |sum, &cell| {
                hash::combine(sum, self.cells.digest(cell, 0))
            });
        let start = forest.paths.len() as u32;
        path.iter().for_each(|&link| forest.paths.push(link));
        let path = [start, forest.paths.len() as u32];
        let ScoredAction { action, label_score, .. } = candidate;
        let edge = Hyperedge {
            action,
            score: candidate.score,
            label_score,
            arc,
            tagged,
            path,
            next: NO_EDGE,
        };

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
        Some(forest.add_node(*state, signature, link))
    }

    #[inline]
    fn mark_final(&mut self, engine: &Engine, node: NodeId) {
        self.forest[node].is_final = match engine.is_general() {
            true => self
                .cells
                .tables
                .solver
                .get_mut()
                .is_final(self.configurations.get(node).situation(engine)),
            false => engine.machine.is_final(&self.unfocused_item(engine, node)),
        };
    }
}
