//! The tests of the enhanced graph, and that a treebank annotates it in the same way throughout.

use super::finding::{Finding, Findings, Place, list_ids, quote};
use super::graph::{ROOT, reached};
use super::row::Row;
use crate::corpus::ud::label_type;

/// What the treebank has had so far. Each place is the first of its kind.
#[derive(Default)]
pub(super) struct Enhanced {
    graph: Option<Place>,
    sentence_without_graph: Option<Place>,
    empty_node: Option<Place>,
    orphan: Option<Place>,
    /// Whether any node so far has DEPS.
    pub(super) has_deps: bool,
    /// Whether the DEPS of any node so far is more than a copy of its HEAD and DEPREL.
    differs_from_tree: bool,
}

impl Enhanced {
    pub(super) fn observe(&mut self, node: &Row) {
        if node.deps() != "_" {
            self.has_deps = true;
            self.differs_from_tree |=
                node.deps().split_once(':') != Some((node.head(), node.deprel()));
        }
    }

    /// Checks that all sentences have a graph or none has. Only the first that differs is reported.
    pub(super) fn check_presence(&mut self, rows: &[Row], found: &mut Findings) {
        let (same, other, contrast) = if has_graph(rows) {
            (&mut self.graph, &self.sentence_without_graph, "has an enhanced graph, unlike")
        } else {
            (&mut self.sentence_without_graph, &self.graph, "has no enhanced graph, unlike")
        };
        if let (None, Some(other)) = (&same, other) {
            let reason = format!(
                "the sentence {contrast} that at {other}; DEPS must be filled in all or in none"
            );
            found.error(rows[0].line, "edeps-only-sometimes", reason);
        }
        same.get_or_insert_with(|| found.place(rows[0].line));
    }

    pub(super) fn check_graph(&mut self, rows: &[Row], found: &mut Findings) {
        if !has_graph(rows) {
            return;
        }
        for node in rows.iter().filter(|row| row.is_node()) {
            check_roots(node, found);
            check_goeswith(node, found);
            self.check_gapping(node, found);
        }
        check_connected(rows, found);
    }

    /// A graph shows an elided predicate by an empty node or by `orphan`, and a treebank keeps to one way.
    fn check_gapping(&mut self, node: &Row, found: &mut Findings) {
        if node.is_empty_node() && self.empty_node.is_none() {
            self.empty_node = Some(found.place(node.line));
            if let Some(orphan) = &self.orphan {
                let reason = format!(
                    "empty nodes take the place of `orphan` in DEPS, but {orphan} has that relation"
                );
                found.error(node.line, "empty-node-after-eorphan", reason);
            }
        }
        if node.edges().any(|(_, label)| label_type(label) == "orphan") {
            self.orphan.get_or_insert_with(|| found.place(node.line));
            if let Some(empty) = &self.empty_node {
                let reason = format!(
                    "DEPS cannot have `orphan` in a treebank with empty nodes, such as that at {empty}"
                );
                found.error(node.line, "eorphan-after-empty-node", reason);
            }
        }
    }

    /// The one test that needs the whole treebank.
    pub(super) fn finish(self) -> Option<Finding> {
        let reason = "from here on, DEPS only ever repeats HEAD and DEPREL; without enhancements it must be `_`";
        Some(
            self.graph
                .filter(|_| !self.differs_from_tree)?
                .error("edeps-identical-to-basic-trees", reason),
        )
    }
}

fn has_graph(rows: &[Row]) -> bool {
    rows.iter().any(|row| row.is_empty_node() || row.is_word() && row.deps() != "_")
}

fn check_roots(node: &Row, found: &mut Findings) {
    for (head, label) in node.edges() {
        if head == ROOT && label_type(label) != "root" {
            let reason =
                format!("the head 0 in DEPS needs the relation `root`, not {}", quote(label));
            found.error(node.line, "enhanced-0-is-not-root", reason);
        } else if head != ROOT && label_type(label) == "root" {
            let reason = format!("the relation `root` in DEPS needs the head 0, not {head}");
            found.error(node.line, "enhanced-root-is-not-0", reason);
        }
    }
}

fn check_goeswith(node: &Row, found: &mut Findings) {
    let is_later_part = node.is_word() && label_type(node.deprel()) == "goeswith";
    if is_later_part && node.edges().any(|edge| edge != (node.head(), node.deprel())) {
        found.error(
            node.line,
            "goeswith-edeps",
            "DEPS of a word with `goeswith` may only repeat its HEAD and DEPREL",
        );
    }
}

fn check_connected(rows: &[Row], found: &mut Findings) {
    let nodes = || rows.iter().filter(|row| row.is_node());
    let reached = reached(nodes().flat_map(|node| node.edges().map(|(head, _)| (head, node.id()))));
    let lost = || nodes().filter(|node| !reached.contains(node.id()));
    // The validator gives the line of the ID that comes first as a text.
    if let Some(node) = lost().min_by_key(|node| node.id()) {
        let ids = list_ids(&Vec::from_iter(lost().map(Row::id)));
        found.error(
            node.line,
            "unconnected-egraph",
            format!("no path in DEPS leads from the root to {ids}"),
        );
    }
}
