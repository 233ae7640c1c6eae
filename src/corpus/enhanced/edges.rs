//! Reads and writes the arcs in DEPS.

use compact_str::CompactString;

use crate::corpus::indexed_tree::IndexedTree;
use crate::corpus::sentence::BLANK;
use crate::corpus::{Sentence, Word};

/// An arc of a graph, between positions. Position 0 is the root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub(crate) dependent: u32,
    pub(crate) head: u32,
    pub(crate) label: CompactString,
}

/// The head and the label of each arc in a value of DEPS.
pub(crate) fn split_deps(deps: &str) -> impl Iterator<Item = (&str, &str)> {
    deps.split('|').filter_map(|arc| arc.split_once(':'))
}

/// A value of DEPS, from arcs that are in the order of their heads.
pub(super) fn join_deps(
    arcs: impl Iterator<Item = (impl std::fmt::Display, impl std::fmt::Display)>,
) -> CompactString {
    let arcs = Vec::from_iter(arcs.map(|(head, label)| format!("{head}:{label}")));
    if arcs.is_empty() { BLANK } else { arcs.join("|").into() }
}

impl Word {
    /// The head and the label of each of its arcs in DEPS. A head is the ID of a word, `0` for the root,
    /// or the ID of an empty node, such as `8.1`.
    pub fn enhanced_arcs(&self) -> impl Iterator<Item = (&str, &str)> {
        split_deps(&self.deps)
    }
}

impl Sentence {
    /// The arcs of DEPS whose ends are words of the sentence or the root, in the order of their dependents.
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.words.iter().zip(1..).flat_map(move |(word, dependent)| {
            word.enhanced_arcs().filter_map(move |(head, label)| {
                let head = head.parse().ok().filter(|&head| head as usize <= self.words.len())?;
                Some(Edge { dependent, head, label: label.into() })
            })
        })
    }

    /// Replaces the graph. Of several arcs between the same words, one is kept.
    pub(crate) fn set_edges(&mut self, mut edges: Vec<Edge>) {
        edges.sort();
        edges.dedup_by_key(|edge| (edge.dependent, edge.head));
        self.empty_nodes.clear();
        let mut rest = &edges[..];
        for (word, dependent) in self.words.iter_mut().zip(1..) {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|edge| edge.dependent == dependent));
            word.deps = join_deps(own.iter().map(|edge| (edge.head, &edge.label)));
        }
    }

    /// Gives each word without DEPS its arcs in `other`, or its basic arc if those come from empty nodes.
    pub(crate) fn fill_deps_from(&mut self, other: &Self) {
        for (word, other) in
            self.words.iter_mut().zip(&other.words).filter(|(it, _)| it.deps == "_")
        {
            word.deps = join_deps(other.enhanced_arcs().filter(|(head, _)| !head.contains('.')));
            if word.deps == "_" {
                word.deps = join_deps(word.head.map(|head| (head, &word.deprel)).into_iter());
            }
        }
    }

    /// The ID and the DEPS of each empty node.
    pub(crate) fn empty_node_deps(&self) -> impl Iterator<Item = (&str, &str)> {
        self.empty_nodes
            .iter()
            .filter_map(|node| Some((node.line.split('\t').next()?, node.line.split('\t').nth(8)?)))
    }
}

/// Adds basic arcs to `edges`, from the top of the tree down, until the root reaches every word.
pub(super) fn connect(sentence: &Sentence, edges: &mut Vec<Edge>) {
    let mut dependents = vec![Vec::new(); sentence.words.len() + 1];
    edges.iter().for_each(|edge| dependents[edge.head as usize].push(edge.dependent));
    let (tree, mut is_reached) = (IndexedTree::unlabelled(sentence), vec![false; dependents.len()]);
    for &word in tree.subtree(0) {
        if word > 0 && !is_reached[word as usize] {
            let label = sentence.words[word as usize - 1].deprel.clone();
            edges.push(Edge { dependent: word, head: tree.head(word), label });
        }
        let mut pending = vec![word];
        while let Some(word) = pending.pop() {
            is_reached[word as usize] = true;
            pending.append(&mut dependents[word as usize]);
        }
    }
}
