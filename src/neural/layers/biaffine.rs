//! Scores for all the arcs of a sentence, as products of a vector for each end.

use std::ops::Range;

use super::loss::{SMOOTHING, cross_entropy};
use crate::neural::graph::{Graph, Node};
use crate::neural::matrix::{Matrix, add_product};

/// The number of values of [`distance`].
pub(in crate::neural) const DISTANCES: usize = 24;
/// Dependents scored at once, which keeps memory linear in the length of a sentence.
pub(in crate::neural) const BLOCK: usize = 128;

/// The class of an arc by its direction and length. Position 0 is the root.
#[inline]
pub(in crate::neural) fn distance(head: usize, dependent: usize) -> usize {
    let class = match head.abs_diff(dependent) {
        _ if head == 0 => return 1,
        length @ 0..=6 => length,
        7..=8 => 7,
        9..=11 => 8,
        12..=16 => 9,
        17..=25 => 10,
        _ => 11,
    };
    2 * class + usize::from(head > dependent)
}

/// An arc scores the product of its dependent's query and its head's key, plus the dependent's
/// preference for its [`distance`]. Queries come from an affine layer, so this is the biaffine
/// function of Dozat and Manning (2017) with one more term.
#[derive(Clone, Copy, Debug)]
pub(in crate::neural) struct ArcFactors<T> {
    pub(in crate::neural) queries: T,
    pub(in crate::neural) keys: T,
    pub(in crate::neural) distances: T,
}

impl ArcFactors<&Matrix> {
    /// `[dependents, sentence]`, where `sentence` starts with its root and both count rows.
    pub(in crate::neural) fn scores(
        self,
        sentence: Range<usize>,
        dependents: Range<usize>,
    ) -> Matrix {
        let keys = self.keys.block(sentence.clone());
        let mut scores = self.queries.block(dependents.clone()).times(keys.transposed());
        for (index, row) in dependents.enumerate() {
            let (dependent, preferences) = (row - sentence.start, self.distances.row(row));
            for (head, score) in scores.row_mut(index).iter_mut().enumerate() {
                *score += preferences[distance(head, dependent)];
            }
            scores.row_mut(index)[dependent] = f32::NEG_INFINITY;
        }
        scores
    }
}

impl Graph<'_> {
    /// Adds the loss of choosing each row's head, where it is known, within its sentence.
    pub(in crate::neural) fn arc_loss(
        &mut self,
        nodes: ArcFactors<Node>,
        sentences: &[Range<usize>],
        heads: &[Option<usize>],
    ) {
        let all = [nodes.queries, nodes.keys, nodes.distances];
        let [queries, keys, distances] = all.map(|node| &self[node]);
        let mut deltas = all.map(|node| Matrix::zeros(self[node].rows, self[node].columns));
        let [by_queries, by_keys, by_distances] = &mut deltas;
        let mut loss = 0.0;
        for sentence in sentences {
            for first in sentence.clone().skip(1).step_by(BLOCK) {
                let block = first..sentence.end.min(first + BLOCK);
                let factors = ArcFactors { queries, keys, distances };
                let mut scores = factors.scores(sentence.clone(), block.clone());
                for row in block.clone() {
                    let scores = scores.row_mut(row - first);
                    match heads[row] {
                        Some(head) => loss += cross_entropy(scores, head, SMOOTHING / 2.0),
                        None => scores.fill(0.0),
                    }
                    scores[row - sentence.start] = 0.0;
                    for (head, delta) in scores.iter().enumerate() {
                        by_distances.row_mut(row)[distance(head, row - sentence.start)] += delta;
                    }
                }
                let (delta, keys) = (scores.view(), keys.block(sentence.clone()));
                add_product(by_queries.block_mut(block.clone()), delta, keys);
                let by_keys = by_keys.block_mut(sentence.clone());
                add_product(by_keys, delta.transposed(), queries.block(block));
            }
        }
        self.loss += loss;
        all.into_iter().zip(deltas).for_each(|(node, delta)| self.deltas.send(node, delta));
    }
}
