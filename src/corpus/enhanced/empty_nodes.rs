//! Collapses the empty nodes of a graph into labels such as `conj>nsubj`, as the IWPT shared tasks
//! did (Bouma, Seddah and Zeman 2020), and makes nodes of such labels again.

use std::collections::BTreeMap;

use compact_str::{CompactString, format_compact};
use hashbrown::HashMap;

use super::edges::{Edge, join_deps, split_deps};
use crate::corpus::Sentence;
use crate::corpus::sentence::EmptyNode;

/// The most arcs that are followed from one word through empty nodes. Those may form cycles.
const MAX_FOLLOWED: usize = 32;

/// The word after which a node stands, and its number there. That of the word itself is 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NodeId(u32, u32);

impl std::fmt::Display for NodeId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.1 == 0 { write!(f, "{}", self.0) } else { write!(f, "{}.{}", self.0, self.1) }
    }
}

impl Sentence {
    /// The arcs of the graph, with one for each path that leads through empty nodes.
    pub(crate) fn collapsed_edges(&self) -> Vec<Edge> {
        let mut edges = Vec::from_iter(self.edges());
        let empty: HashMap<_, _> = self.empty_node_deps().collect();
        for (word, dependent) in self.words.iter().zip(1..).filter(|_| !empty.is_empty()) {
            let through = word.enhanced_arcs().filter(|(head, _)| empty.contains_key(head));
            let mut paths =
                Vec::from_iter(through.map(|(head, label)| (head, CompactString::from(label))));
            for _ in 0..MAX_FOLLOWED {
                let Some((node, label)) = paths.pop() else { break };
                if let Some(deps) = empty.get(node) {
                    let above = split_deps(deps).take(MAX_FOLLOWED);
                    paths.extend(
                        above.map(|(head, first)| (head, format_compact!("{first}>{label}"))),
                    );
                } else if let Some(head) = node
                    .parse()
                    .ok()
                    .filter(|&head| head as usize <= self.words.len() && head != dependent)
                {
                    edges.push(Edge { dependent, head, label });
                }
            }
        }
        edges
    }

    /// Replaces the graph by `edges`. Paths that start alike lead through one empty node, which stands after the first of their words
    /// that is no conjunction or punctuation.
    pub(super) fn set_collapsed_edges(&mut self, mut edges: Vec<Edge>) {
        edges.sort();
        edges.sort_by_key(|edge| {
            [">cc", ">mark", ">punct"].iter().any(|end| edge.label.ends_with(end))
        });
        let mut nodes = BTreeMap::<(NodeId, &str), NodeId>::new();
        let mut arcs = BTreeMap::<NodeId, Vec<(NodeId, &str)>>::new();
        for Edge { dependent, head, label } in &edges {
            let (mut steps, mut head) = (label.split('>'), NodeId(*head, 0));
            let last = steps.next_back().unwrap_or_default();
            for step in steps {
                head = *nodes.entry((head, step)).or_insert_with(|| {
                    let earlier =
                        arcs.range(NodeId(*dependent, 1)..NodeId(dependent + 1, 0)).count();
                    let node = NodeId(*dependent, earlier as u32 + 1);
                    arcs.insert(node, vec![(head, step)]);
                    node
                });
            }
            arcs.entry(NodeId(*dependent, 0)).or_default().push((head, last));
        }
        self.set_edges(Vec::new());
        for (node, mut arcs) in arcs {
            arcs.sort();
            let deps = join_deps(arcs.into_iter());
            if node.1 == 0 {
                self.words[node.0 as usize - 1].deps = deps;
            } else {
                let line = format!("{node}\t_\t_\t_\t_\t_\t_\t_\t{deps}\t_");
                let blanks = |names: &str| vec!["_"; names.split(' ').count()].join("\t").into();
                let extra = self.extra_columns.as_deref().map(blanks);
                self.empty_nodes.push(EmptyNode { after: node.0 as usize, line, extra });
            }
        }
    }
}
