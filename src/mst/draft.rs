//! The tree of the first labelled pass, laid out for the templates of the second.

use crate::corpus::{Label, NO_LABEL};

/// The position of a word that does not exist.
pub(super) const NOWHERE: u32 = u32::MAX;
/// Crossing arcs are counted up to this number.
const MAX_CROSSINGS: usize = 8;
/// They are sought among this many words next to the dependent.
const CROSSING_REACH: u32 = 40;

/// All lists are indexed by position, and have an entry for the root.
#[derive(Clone, Default)]
pub(super) struct Draft {
    heads: Vec<u32>,
    labels: Vec<Label>,
    /// The dependents of word `w`, in order, are `children[starts[w]..starts[w + 1]]`.
    children: Vec<u32>,
    starts: Vec<usize>,
    /// Each word's number in preorder, and the size of its subtree.
    subtrees: Vec<(u32, u32)>,
    /// The first and the last word of each subtree.
    edges: Vec<(u32, u32)>,
    /// The words, each after its head.
    order: Vec<u32>,
}

impl Draft {
    /// `arcs` are the head and label of each word, and form a tree.
    pub(super) fn fill(&mut self, arcs: impl Iterator<Item = (u32, Label)>) {
        let Self { heads, labels, children, starts, subtrees, edges, order } = self;
        heads.clear();
        labels.clear();
        for (head, label) in [(NOWHERE, NO_LABEL)].into_iter().chain(arcs) {
            heads.push(head);
            labels.push(label);
        }
        starts.clear();
        starts.resize(heads.len() + 1, 0);
        heads[1..].iter().for_each(|&head| starts[head as usize] += 1);
        (1..starts.len()).for_each(|word| starts[word] += starts[word - 1]);
        children.resize(heads.len() - 1, 0);
        for (word, &head) in heads.iter().enumerate().skip(1).rev() {
            starts[head as usize] -= 1;
            children[starts[head as usize]] = word as u32;
        }

        let below = |word: u32| &children[starts[word as usize]..starts[word as usize + 1]];
        order.clear();
        order.push(0);
        for next in 0..heads.len() {
            order.extend(below(order[next]));
        }
        subtrees.clear();
        subtrees.resize(heads.len(), (0, 1));
        edges.clear();
        edges.extend((0..heads.len() as u32).map(|word| (word, word)));
        for word in order[1..].iter().rev().map(|&word| word as usize) {
            let head = heads[word] as usize;
            subtrees[head].1 += subtrees[word].1;
            edges[head] = (edges[head].0.min(edges[word].0), edges[head].1.max(edges[word].1));
        }
        for &word in order.iter() {
            let mut number = subtrees[word as usize].0 + 1;
            for &child in below(word) {
                subtrees[child as usize].0 = number;
                number += subtrees[child as usize].1;
            }
        }
    }

    pub(super) fn head(&self, word: u32) -> u32 {
        self.heads.get(word as usize).copied().unwrap_or(NOWHERE)
    }

    pub(super) fn label(&self, word: u32) -> Label {
        self.labels.get(word as usize).copied().unwrap_or(NO_LABEL)
    }

    pub(super) fn children(&self, word: u32) -> &[u32] {
        match self.starts.get(word as usize..) {
            Some(&[start, end, ..]) => &self.children[start..end],
            _ => &[],
        }
    }

    /// The dependents on the left and on the right of `word`.
    pub(super) fn sides(&self, word: u32) -> (&[u32], &[u32]) {
        let children = self.children(word);
        children.split_at(children.partition_point(|&child| child < word))
    }

    /// The dependents of `head` that would stand next to `dep`: towards the head, and away from it.
    pub(super) fn siblings(&self, head: u32, dep: u32) -> [u32; 2] {
        let (left, right) = self.sides(head);
        let side = if dep < head { left } else { right };
        let before = side[..side.partition_point(|&child| child < dep)].last();
        let after = side.get(side.partition_point(|&child| child <= dep));
        (if dep < head { [after, before] } else { [before, after] })
            .map(|word| word.copied().unwrap_or(NOWHERE))
    }

    pub(super) fn edges(&self, word: u32) -> (u32, u32) {
        if word == 0 { (NOWHERE, NOWHERE) } else { self.edges[word as usize] }
    }

    pub(super) fn dominates(&self, upper: u32, lower: u32) -> bool {
        let (number, size) = self.subtrees[upper as usize];
        (number..number + size).contains(&self.subtrees[lower as usize].0)
    }

    /// How many arcs an arc from `head` to `dep` would cross.
    pub(super) fn crossings(&self, head: u32, dep: u32) -> u32 {
        let span = head.min(dep)..=head.max(dep);
        let near = dep.saturating_sub(CROSSING_REACH)..dep + CROSSING_REACH;
        let inside = near.start.max(span.start() + 1)..near.end.min(*span.end());
        let ends =
            inside.flat_map(|word| self.children(word).iter().copied().chain([self.head(word)]));
        ends.filter(|end| !span.contains(end)).take(MAX_CROSSINGS).count() as u32
    }
}
