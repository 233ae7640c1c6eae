//! The oracle's derivation of a tree. Its items lie in the forest but outside the beam, so pruning
//! cannot lose them.

use crate::corpus::Sentence;
use crate::parser::beam::compile::{Engine, PAD};
use crate::parser::beam::score::{GivenArcs, PENALTY};
use crate::parser::beam::search::{Item, ItemScorer, NodeId, Search, rows, score_some};
use crate::transition::Action;

pub(crate) struct GoldDerivation {
    /// The item at each step.
    pub(crate) nodes: Vec<NodeId>,
    /// The signature of each item, and the action that leads on from it.
    pub(crate) steps: Vec<(u64, Action)>,
    /// The arcs that the derivation builds. They differ from the sentence's where the oracle lifted one.
    pub(crate) arcs: GivenArcs,
}

impl GoldDerivation {
    /// Takes `actions` in a search that has just started on `sentence`.
    pub(crate) fn new(
        engine: &Engine,
        search: &mut Search,
        sentence: &Sentence,
        actions: &[Action],
    ) -> Self {
        let arcs = GivenArcs::new(sentence, &engine.labels);
        let mut gold = Self { nodes: vec![search.beam[0]], steps: Vec::new(), arcs };
        for (step, &action) in actions.iter().enumerate() {
            let item = search.item(engine, gold.nodes[step], step);
            gold.steps.push((item.signature, action));
            if let Some(arc) = item.arc(action.rule.into()) {
                gold.arcs.set(arc, action.label);
            }
            gold.nodes.push(search.force(engine, gold.nodes[step], action));
        }
        gold
    }

    /// The item at `step` with its action. Past the end it is the last item, with padding.
    pub(crate) fn at(&self, step: usize) -> (NodeId, Action) {
        let action = self.steps.get(step).map_or(PAD, |&(_, action)| action);
        (self.nodes[step.min(self.steps.len())], action)
    }

    /// Whether nothing but its score could tell `node` of the present step from the gold item.
    pub(crate) fn resembles(&self, search: &Search, node: NodeId) -> bool {
        let [node, gold] = [node, self.at(search.step).0].map(|id| &search.forest[id]);
        node.signature == gold.signature || (search.step > self.steps.len() && node.is_final)
    }

    /// Whether the best derivation of `node` is the gold one, which has `score` so far.
    pub(crate) fn is(&self, search: &Search, node: NodeId, score: i64) -> bool {
        search.forest[node].score == score && self.resembles(search, node)
    }
}

/// Cost-augmented scoring: each wrong move gets a bonus of `margin` integer points, which the gold
/// derivation must overcome. Labels are learned separately, so a right arc simply gets its gold label.
pub(super) struct CostAugmented<'a> {
    pub(super) inner: &'a mut dyn ItemScorer,
    pub(super) gold: &'a GoldDerivation,
    pub(super) margin: i32,
}

impl ItemScorer for CostAugmented<'_> {
    fn moves(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.moves(items, scores);
        let GoldDerivation { steps, arcs, .. } = self.gold;
        for (item, scores) in rows(items, scores) {
            let gold = steps.get(item.step).filter(|(signature, _)| *signature == item.signature);
            for (rule, score) in scores.iter_mut().enumerate().take(item.engine.moves.len()) {
                let leaves_gold = gold.is_some_and(|(_, action)| usize::from(action.rule) != rule);
                if leaves_gold || item.arc(rule).is_some_and(|arc| arcs.wrong_head(arc)) {
                    *score += self.margin;
                }
            }
        }
    }

    fn labels(&mut self, items: &[Item], scores: &mut [i32]) {
        let arcs = &self.gold.arcs;
        let gold_label =
            |item: &Item| arcs.label(item.labelled_arc().filter(|&arc| !arcs.wrong_head(arc))?[1]);
        let is_wrong = |item: &Item| gold_label(item).is_none();
        score_some(items, scores, is_wrong, |items, scores| self.inner.labels(items, scores));
        for (item, scores) in rows(items, scores) {
            if let Some(label) = gold_label(item) {
                scores[usize::from(label)] += PENALTY;
            }
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}
