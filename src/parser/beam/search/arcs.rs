//! The arcs and tags of a derivation, and how they become a sentence's tree or graph.

use super::forest::Hyperedge;
use crate::corpus::{Edge, Label, Labels, NO_LABEL, Sentence, tree};
use crate::parser::beam::compile::Engine;

/// The head and label of each word, from index 0. Head 0 is the root, and `usize::MAX` means no head.
#[derive(Default)]
pub(crate) struct Arcs {
    heads: Vec<usize>,
    labels: Vec<Label>,
    /// In a graph, all arcs instead, each with its label.
    edges: Vec<([u32; 2], Label)>,
    /// The position of each word that was given a tag, with the rank of that tag.
    tags: Vec<(u32, u8)>,
}

impl Arcs {
    /// Begins a sentence of `length` words without arcs.
    pub(crate) fn clear(&mut self, length: usize) {
        self.heads.clear();
        self.heads.resize(length, usize::MAX);
        self.labels.clear();
        self.labels.resize(length, NO_LABEL);
        self.edges.clear();
        self.tags.clear();
    }

    /// Adds what an edge does. Of two that give one word a tag, the one that is added first counts.
    pub(crate) fn add(&mut self, edge: &Hyperedge, engine: &Engine) {
        if edge.tagged > 0 {
            self.tags.push((edge.tagged, engine.move_of(edge.action).rank));
        }
        if engine.machine.is_graph {
            self.edges.extend(edge.arc.map(|arc| (arc, edge.action.label)));
        } else if let Some([head, dependent]) = edge.arc
            && (1..=self.heads.len()).contains(&(dependent as usize))
        {
            self.heads[dependent as usize - 1] = head as usize;
            self.labels[dependent as usize - 1] = edge.action.label;
        }
    }

    /// Gives `sentence` these arcs and tags, and says whether the arcs had to be completed into a tree. A graph goes into DEPS as it is.
    pub(crate) fn write(&mut self, sentence: &mut Sentence, engine: &Engine) -> bool {
        let (Self { heads, labels, edges, tags }, inventory) = (self, &engine.labels);
        if engine.machine.is_graph {
            let fits = |&&([head, dependent], label): &&([u32; 2], Label)| {
                ![0, head].contains(&dependent)
                    && if head == 0 { inventory.is_root(label) } else { inventory.is_inner(label) }
            };
            let edge = |&([head, dependent], label): &([u32; 2], Label)| Edge {
                head,
                dependent,
                label: inventory.name(label).into(),
            };
            sentence.set_edges(edges.iter().filter(fits).map(edge).collect());
            return false;
        }
        tags.iter().rev().for_each(|&(word, rank)| sentence.words[word as usize - 1].choose(rank));
        let broken = !heads.is_empty() && !tree::is_tree(heads);
        if broken {
            complete_tree(heads, labels, inventory);
        }
        for ((word, &head), &label) in sentence.words.iter_mut().zip(&*heads).zip(&*labels) {
            word.head = Some(head);
            word.deprel = inventory.name(label).into();
        }
        broken
    }
}

/// Repairs any arcs into a tree. Cycles are cut. The first word attached to the root, or else the first
/// without a head, becomes the root word, and all other such words depend on it.
pub(crate) fn complete_tree(heads: &mut [usize], labels: &mut [Label], inventory: &Labels) {
    let length = heads.len();
    while let Some(cycle) = tree::find_cycle(length, |index| Some(heads[index])) {
        heads[cycle[0] - 1] = usize::MAX;
    }
    let on_root = heads.iter().position(|&head| head == 0);
    let root = on_root.or(heads.iter().position(|&head| head > length)).unwrap_or(0);
    let commonest = |fits: fn(&Labels, Label) -> bool| {
        inventory.all().find(|&label| fits(inventory, label)).unwrap_or(0)
    };
    let fallback = inventory.id("dep").unwrap_or(commonest(Labels::is_inner));
    for index in 0..length {
        if index == root && heads[index] != 0 {
            (heads[index], labels[index]) = (0, commonest(Labels::is_root));
        } else if index != root && !(1..=length).contains(&heads[index]) {
            (heads[index], labels[index]) = (root + 1, fallback);
        }
    }
}
