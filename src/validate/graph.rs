//! The tests that HEAD and DEPS name nodes of the sentence, and that the root reaches all nodes through them.

use hashbrown::{HashMap, HashSet};

use super::finding::{Findings, list_ids, quote};
use super::row::{Id, Row, entries, number};

pub(super) const ROOT: &str = "0";

/// Says whether all heads exist, and those of the words form one tree.
pub(super) fn check(rows: &[Row], found: &mut Findings) -> bool {
    found.passes(|found| check_references(rows, found))
        && found.passes(|found| check_tree(rows, found))
}

fn check_references(rows: &[Row], found: &mut Findings) {
    let nodes = || rows.iter().filter(|row| row.is_node());
    let ids: HashSet<_> = nodes().map(Row::id).chain([ROOT]).collect();
    for row in nodes() {
        let head = row.head();
        if row.is_word() && number(head).is_none() {
            found.error(
                row.line,
                "invalid-head",
                format!("HEAD must be a whole number, not {}", quote(head)),
            );
        }
        if row.is_word() && !ids.contains(head) {
            found.error(
                row.line,
                "unknown-head",
                format!("HEAD {} is no word of this sentence", quote(head)),
            );
        }
        check_enhanced_heads(row, &ids, found);
    }
}

fn check_enhanced_heads(row: &Row, ids: &HashSet<&str>, found: &mut Findings) {
    if let Some(entry) = entries(row.deps()).find(|entry| !entry.contains(':')) {
        let reason = format!("an entry of DEPS looks like `2:nsubj`, not {}", quote(entry));
        return found.error(row.line, "invalid-deps", reason);
    }
    for (head, _) in row.edges().filter(|(head, _)| !ids.contains(head)) {
        if !matches!(Id::parse(head), Id::Word(_) | Id::Empty(..)) {
            found.error(
                row.line,
                "invalid-ehead",
                format!("a head in DEPS looks like `2` or `2.1`, not {}", quote(head)),
            );
        }
        found.error(
            row.line,
            "unknown-ehead",
            format!("the head {} in DEPS is no node of this sentence", quote(head)),
        );
    }
}

fn check_tree(rows: &[Row], found: &mut Findings) {
    let words = || rows.iter().filter(|row| row.is_word());
    if let Some(row) = words().find(|row| row.head() == row.id()) {
        return found.error(
            row.line,
            "head-self-loop",
            format!("word {} is its own head", row.id()),
        );
    }
    let roots = Vec::from_iter(words().filter(|row| row.head() == ROOT).map(Row::id));
    if roots.len() > 1 {
        let reason = format!("the words {} have HEAD 0, but a tree has one root", list_ids(&roots));
        return found.error(rows[0].line, "multiple-roots", reason);
    }
    let reached = reached(words().map(|row| (row.head(), row.id())));
    let lost = Vec::from_iter(words().map(Row::id).filter(|id| !reached.contains(id)));
    if !lost.is_empty() {
        let reason = format!(
            "the heads of the words {} lead into a cycle, and not to the root",
            list_ids(&lost)
        );
        found.error(rows[0].line, "non-tree", reason);
    }
}

/// The IDs to which a path leads from the root. An edge is the ID of a head and that of its dependent.
pub(super) fn reached<'a>(edges: impl Iterator<Item = (&'a str, &'a str)>) -> HashSet<&'a str> {
    let mut dependents = HashMap::<_, Vec<_>>::new();
    edges.for_each(|(head, dependent)| dependents.entry(head).or_default().push(dependent));
    let (mut reached, mut waiting) = (HashSet::new(), vec![ROOT]);
    while let Some(node) = waiting.pop() {
        reached.insert(node);
        waiting.extend(dependents.remove(node).unwrap_or_default());
    }
    reached
}
