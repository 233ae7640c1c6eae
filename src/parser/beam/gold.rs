//! The oracle's derivation, as items of their own in the forest, which no beam can lose.

use super::constraint::Given;
use super::engine::{Engine, PAD};
use super::search::Search;
use crate::transition::Action;

pub(super) struct Gold {
    /// The item at each step.
    pub(super) nodes: Vec<u32>,
    /// Its signature, and the action that leads on from it.
    pub(super) steps: Vec<(u64, Action)>,
}

impl Gold {
    /// Takes `actions` in a search that has just started, and makes `given` their tree, which may
    /// have been lifted.
    pub(super) fn lay(
        engine: &Engine,
        search: &mut Search,
        actions: &[Action],
        given: &mut Given,
    ) -> Self {
        let mut gold = Self { nodes: vec![search.beam[0]], steps: Vec::new() };
        for (step, &action) in actions.iter().enumerate() {
            let item = search.item(engine, gold.nodes[step], step);
            gold.steps.push((item.signature, action));
            if let Some(arc) = item.arc(action.rule.into()) {
                given.set(arc, action.label);
            }
            gold.nodes.push(search.force(engine, gold.nodes[step], action, 0));
        }
        gold
    }

    /// The item at `step` with its action. Past the end it is the last item, with padding.
    pub(super) fn at(&self, step: usize) -> (u32, Action) {
        let action = self.steps.get(step).map_or(PAD, |&(_, action)| action);
        (self.nodes[step.min(self.steps.len())], action)
    }

    /// Whether nothing but its score could tell `node` of the present step from the gold item.
    pub(super) fn resembles(&self, search: &Search, node: u32) -> bool {
        let [node, gold] = [node, self.at(search.step).0].map(|n| &search.forest.nodes[n as usize]);
        node.signature == gold.signature || (search.step > self.steps.len() && node.is_final)
    }

    /// Whether the best derivation of `node` is the gold one, which has `score` so far.
    pub(super) fn is(&self, search: &Search, node: u32, score: i64) -> bool {
        search.forest.nodes[node as usize].score == score && self.resembles(search, node)
    }
}
