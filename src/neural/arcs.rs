//! The biaffine scorer of arcs and labels (Dozat and Manning 2017).

use std::ops::Range;

use super::graph::{Graph, Node};
use super::layers::{ArcFactors, DISTANCES, Linear, SMOOTHING, distance};
use super::math::log_softmax;
use super::matrix::Matrix;
use super::weights::{Layout, Weights};

/// The size of the vectors of heads and of dependents.
const ARC_SIZE: usize = 128;
const LABEL_SIZE: usize = 96;

#[derive(Clone, Debug)]
pub(super) struct ArcLayers {
    /// For arcs and then for labels: a word as a head, and as a dependent.
    roles: [Linear; 4],
    query: Linear,
    distance: Linear,
    /// Reads a head, a dependent, their product and their distance. The product stands for a
    /// matrix for each label, at a small part of the cost.
    label: Linear,
}

/// Each word's share in the scores of its arcs.
#[derive(Clone, Copy)]
pub(super) struct ArcNodes {
    factors: ArcFactors<Node>,
    heads: Node,
    dependents: Node,
}

fn one_hot(arcs: impl ExactSizeIterator<Item = (usize, usize)>) -> Matrix {
    let mut classes = Matrix::zeros(arcs.len(), DISTANCES);
    for (row, (head, dependent)) in arcs.enumerate() {
        classes.row_mut(row)[distance(head, dependent)] = 1.0;
    }
    classes
}

impl ArcLayers {
    pub(super) fn new(layout: &mut Layout, width: usize, labels: usize) -> Self {
        let sizes = [ARC_SIZE, ARC_SIZE, LABEL_SIZE, LABEL_SIZE];
        Self {
            roles: sizes.map(|size| Linear::new(layout, width, size)),
            query: Linear::zeroed(layout, ARC_SIZE, ARC_SIZE),
            distance: Linear::zeroed(layout, ARC_SIZE, DISTANCES),
            label: Linear::zeroed(layout, 3 * LABEL_SIZE + DISTANCES, labels),
        }
    }

    pub(super) fn apply(&self, graph: &mut Graph<'_>, words: Node, dropout: f32) -> ArcNodes {
        let [keys, askers, heads, dependents] =
            self.roles.map(|layer| layer.hidden(graph, words, dropout));
        let (queries, distances) =
            (self.query.apply(graph, askers), self.distance.apply(graph, askers));
        ArcNodes { factors: ArcFactors { queries, keys, distances }, heads, dependents }
    }

    /// Adds the loss of the heads and labels that are known. Both have an entry for each row.
    pub(super) fn loss(
        &self,
        graph: &mut Graph<'_>,
        nodes: ArcNodes,
        sentences: &[Range<usize>],
        heads: &[Option<usize>],
        labels: &[Option<u32>],
    ) {
        graph.arc_loss(nodes.factors, sentences, heads);
        let arcs: Vec<(usize, usize, usize)> = (sentences.iter())
            .flat_map(|all| all.clone().filter_map(|row| Some((all.start, heads[row]?, row))))
            .collect();
        let governors = graph.select(nodes.heads, arcs.iter().map(|(root, head, _)| root + head));
        let dependents = graph.select(nodes.dependents, arcs.iter().map(|arc| arc.2));
        let products = graph.multiply(governors, dependents);
        let distances =
            graph.constant(one_hot(arcs.iter().map(|&(root, head, row)| (head, row - root))));
        let pairs = graph.concatenate(&[governors, dependents, products, distances]);
        let scores = self.label.apply(graph, pairs);
        let labels: Vec<_> = arcs.iter().map(|arc| labels[arc.2]).collect();
        graph.softmax_loss(scores, &labels, SMOOTHING);
    }

    pub(super) fn scorer<'a>(
        &self,
        weights: &'a Weights,
        graph: &Graph<'_>,
        nodes: ArcNodes,
        sentence: &Range<usize>,
    ) -> ArcScorer<'a> {
        let ArcNodes { factors: ArcFactors { queries, keys, distances }, heads, dependents } =
            nodes;
        let [queries, keys, distances, heads, dependents] =
            [queries, keys, distances, heads, dependents]
                .map(|node| graph[node].select(sentence.clone()));
        let factors = ArcFactors { queries, keys, distances };
        ArcScorer { weights, label: self.label, factors, heads, dependents }
    }
}

/// Scores the arcs of one sentence, in memory linear in its length. Position 0 is the root, and 1
/// the first word.
pub(crate) struct ArcScorer<'a> {
    weights: &'a Weights,
    label: Linear,
    factors: ArcFactors<Matrix>,
    heads: Matrix,
    dependents: Matrix,
}

impl ArcScorer<'_> {
    /// The log-probability of each position as the head of the word at `dependent`. Its own is
    /// minus infinity.
    pub(crate) fn heads(&self, dependent: usize) -> Vec<f32> {
        let ArcFactors { queries, keys, distances } = &self.factors;
        let factors = ArcFactors { queries, keys, distances };
        let mut scores = factors.scores(0..keys.rows, dependent..dependent + 1).data;
        log_softmax(&mut scores);
        scores
    }

    /// The log-probability of each label, given the arc.
    pub(crate) fn labels(&self, head: usize, dependent: usize) -> Vec<f32> {
        let (above, below) = (self.heads.row(head), self.dependents.row(dependent));
        let mut pair = [above, below].concat();
        pair.extend(above.iter().zip(below).map(|(above, below)| above * below));
        pair.extend(one_hot([(head, dependent)].into_iter()).data);
        let mut scores = self.label.compute(self.weights, &pair).data;
        log_softmax(&mut scores);
        scores
    }
}
