//! The whole configuration of each item, in a search of the general engine.
//!
//! A configuration takes memory in proportion to the sentence. So when they grow too large together, most
//! are dropped, and one that is needed again is rebuilt from an ancestor that was kept.

use super::cells::Cells;
use super::expansion::Expansion;
use super::forest::{Forest, NodeId};
use crate::parser::beam::compile::Engine;
use crate::transition::Action;

const MAX_BYTES: usize = 32 << 20;
/// The configuration after every so many transitions is always kept.
const KEPT_INTERVAL: u32 = 64;
/// A loop of up to this many transitions is found. A longer one runs until the derivation is cut off.
const LONGEST_LOOP: u32 = 16;

#[derive(Default)]
struct Entry {
    /// The item that it came from, and by which action.
    origin: Option<(NodeId, Action)>,
    transitions: u32,
    sibling_key: u64,
    /// The identity of its latest ancestor that is compared with its descendants, to find a loop.
    compared: u64,
    expansion: Option<Box<Expansion>>,
}

#[derive(Default)]
pub(crate) struct Configurations {
    /// By node.
    entries: Vec<Entry>,
    /// The nodes whose configurations may be dropped.
    kept: Vec<NodeId>,
    /// The bytes that have been added since some were last dropped.
    pub(super) bytes: usize,
}

impl Configurations {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.kept.clear();
        self.bytes = 0;
    }

    /// Records the configuration of a new item. It returns true if that repeats the one of a recent ancestor.
    pub(super) fn add(
        &mut self,
        node: NodeId,
        origin: Option<(NodeId, Action)>,
        expansion: Expansion,
    ) -> bool {
        let parent = origin.map(|(from, _)| &self.entries[from.index()]);
        let (transitions, identity) =
            (parent.map_or(0, |it| it.transitions + 1), expansion.identity);
        let earlier = parent.map(|it| it.compared);
        let compared = earlier.filter(|_| transitions % LONGEST_LOOP > 0).unwrap_or(identity);
        self.entries.resize_with(node.index(), Entry::default);
        self.entries.push(Entry {
            origin,
            transitions,
            sibling_key: expansion.sibling_key(),
            compared,
            expansion: None,
        });
        self.keep(node, expansion);
        earlier == Some(identity)
    }

    fn keep(&mut self, node: NodeId, expansion: Expansion) {
        self.bytes += expansion.bytes();
        self.kept.push(node);
        self.entries[node.index()].expansion = Some(Box::new(expansion));
    }

    pub(super) fn sibling_key(&self, node: NodeId) -> u64 {
        self.entries[node.index()].sibling_key
    }

    /// The configuration of an item that is new, is in the beam, or has just been expanded.
    pub(crate) fn get(&self, node: NodeId) -> &Expansion {
        self.entries[node.index()].expansion.as_ref().expect("the configuration is kept")
    }

    /// Makes sure that `node` has its configuration, with the instances listed.
    pub(super) fn expand(
        &mut self,
        engine: &Engine,
        node: NodeId,
        forest: &Forest,
        cells: &mut Cells,
    ) {
        let (mut missing, mut at) = (Vec::new(), node);
        while let Entry { origin: Some((from, action)), expansion: None, .. } =
            self.entries[at.index()]
        {
            missing.push((from, action, at));
            at = from;
        }
        for (from, action, node) in missing.into_iter().rev() {
            self.list(engine, from, forest, cells);
            let (expansion, _) = self.get(from).after(engine, action, cells);
            self.keep(node, expansion);
        }
        self.list(engine, node, forest, cells);
    }

    fn list(&mut self, engine: &Engine, node: NodeId, forest: &Forest, cells: &Cells) {
        let expansion = self.entries[node.index()].expansion.as_mut();
        if let Some(expansion) = expansion.filter(|it| !it.is_listed && !forest[node].is_final) {
            expansion.list(engine, cells, forest[node].state);
            self.bytes += expansion.bytes();
            self.kept.push(node);
        }
    }

    /// Drops what can be rebuilt, other than for the items that are `needed`, if too much has been added.
    pub(super) fn limit_memory(&mut self, needed: &[NodeId]) {
        if self.bytes <= MAX_BYTES {
            return;
        }
        for node in self.kept.extract_if(.., |node| !needed.contains(node)) {
            let Entry { transitions, expansion, .. } = &mut self.entries[node.index()];
            expansion.take_if(|_| *transitions % KEPT_INTERVAL > 0);
            if let Some(expansion) = expansion {
                (expansion.possible, expansion.foci, expansion.is_listed) = Default::default();
            }
        }
        self.bytes = 0;
    }
}
