//! The biaffine scorer of arcs and labels (Dozat and Manning 2017).

use std::ops::Range;

use crate::error::Result;
use crate::neural::layers::{ArcFactors, BLOCK, DISTANCES, Linear, SMOOTHING, distance_bucket};
use crate::neural::tensor::{Graph, Matrix, Tensor, WeightLayout, best, highest, log_softmax};

/// The size of the vectors of heads and of dependents.
const ARC_SIZE: usize = 128;
const LABEL_SIZE: usize = 96;
const LABEL_INPUTS: usize = 3 * LABEL_SIZE + DISTANCES;
/// A word keeps at most `MAX_HEADS` heads, and none beyond `MAX_GAP` nats of its best one.
const MAX_HEADS: usize = 8;
pub(crate) const MAX_GAP: f32 = 6.0;

#[derive(Clone, Debug)]
pub(crate) struct ArcLayers {
    /// For arcs and then for labels: a word as a head, and as a dependent.
    roles: [Linear; 4],
    query: Linear,
    distance: Linear,
    /// Reads a head, a dependent, their element-wise product and their distance. That product
    /// replaces the paper's matrix for each label, at a small part of the cost.
    label: Linear,
}

/// The vectors of each word from which the scores of its arcs and labels are computed.
#[derive(Clone, Copy)]
pub(crate) struct ArcTensors {
    factors: ArcFactors<Tensor>,
    heads: Tensor,
    dependents: Tensor,
}

/// The one-hot encoding of an arc's [`distance_bucket`], as an input of the label layer.
fn one_hot(head: usize, dependent: usize) -> [f32; DISTANCES] {
    let class = distance_bucket(head, dependent);
    std::array::from_fn(|other| f32::from(other == class))
}

impl ArcLayers {
    pub(crate) fn new(layout: &mut WeightLayout, width: usize, labels: usize) -> Self {
        let sizes = [ARC_SIZE, ARC_SIZE, LABEL_SIZE, LABEL_SIZE];
        Self {
            roles: sizes.map(|size| Linear::new(layout, width, size)),
            query: Linear::zeroed(layout, ARC_SIZE, ARC_SIZE),
            distance: Linear::zeroed(layout, ARC_SIZE, DISTANCES),
            label: Linear::zeroed(layout, LABEL_INPUTS, labels),
        }
    }

    pub(crate) fn apply(&self, graph: &mut Graph, words: Tensor) -> ArcTensors {
        let [keys, as_dependent, heads, dependents] =
            self.roles.map(|layer| layer.hidden(graph, words, 1.0));
        let (queries, distances) =
            (self.query.apply(graph, as_dependent), self.distance.apply(graph, as_dependent));
        ArcTensors { factors: ArcFactors { queries, keys, distances }, heads, dependents }
    }

    /// Adds the loss of the heads and labels that are known. Both are indexed by batch row, while a head
    /// is a position in its own sentence.
    pub(crate) fn loss(
        &self,
        graph: &mut Graph,
        tensors: ArcTensors,
        sentences: &[Range<usize>],
        heads: &[Option<usize>],
        labels: &[Option<u32>],
    ) {
        graph.arc_loss(tensors.factors, sentences, heads);
        let arcs: Vec<(usize, usize, usize)> = (sentences.iter())
            .flat_map(|rows| rows.clone().filter_map(|row| Some((rows.start, heads[row]?, row))))
            .collect();
        let gold_heads =
            graph.select(tensors.heads, arcs.iter().map(|(root, head, _)| root + head));
        let dependents = graph.select(tensors.dependents, arcs.iter().map(|arc| arc.2));
        let products = graph.multiply(gold_heads, dependents);
        let data = arcs.iter().flat_map(|&(root, head, row)| one_hot(head, row - root)).collect();
        let distances = graph.constant(Matrix { rows: arcs.len(), columns: DISTANCES, data });
        let pairs = graph.concatenate(&[gold_heads, dependents, products, distances]);
        let scores = self.label.apply(graph, pairs);
        let labels: Vec<_> = arcs.iter().map(|arc| labels[arc.2]).collect();
        graph.softmax_loss(scores, &labels, SMOOTHING);
    }

    /// The likely arcs of the sentence that has these `rows` of the batch, from its root on. A word
    /// keeps the heads within `gap` nats of its best one.
    pub(crate) fn predict(
        &self,
        graph: &Graph,
        tensors: ArcTensors,
        rows: Range<usize>,
        gap: f32,
    ) -> Result<ArcScores> {
        let ArcFactors { queries, keys, distances } = tensors.factors;
        let [queries, keys, distances] = [queries, keys, distances].map(|tensor| &graph[tensor]);
        let (factors, mut arcs) = (ArcFactors { queries, keys, distances }, ArcScores::default());
        for first in rows.clone().skip(1).step_by(BLOCK) {
            graph.observer.poll()?;
            let (mut scores, window) =
                factors.scores(rows.clone(), first..rows.end.min(first + BLOCK));
            for scores in scores.data.chunks_exact_mut(window.columns) {
                log_softmax(scores);
                arcs.push_word(scores, gap, |column| window.position(column));
            }
        }
        arcs.labels = self.label.compute(graph, &label_inputs(graph, tensors, rows.start, &arcs));
        arcs.labels.data.chunks_exact_mut(arcs.labels.columns).for_each(log_softmax);
        Ok(arcs)
    }
}

/// The input of the label layer for each of `arcs`, whose sentence starts at the row `root`.
fn label_inputs(graph: &Graph, tensors: ArcTensors, root: usize, arcs: &ArcScores) -> Vec<f32> {
    let mut inputs = Vec::with_capacity(arcs.heads.len() * LABEL_INPUTS);
    for dependent in 1..=arcs.words.len() {
        let as_dependent = graph[tensors.dependents].row(root + dependent);
        for &(head, _) in arcs.likely_heads(dependent) {
            let as_head = graph[tensors.heads].row(root + head);
            inputs.extend_from_slice(as_head);
            inputs.extend_from_slice(as_dependent);
            inputs.extend(as_head.iter().zip(as_dependent).map(|(left, right)| left * right));
            inputs.extend(one_hot(head, dependent));
        }
    }
    inputs
}

/// The likely heads of each word of a sentence, in memory linear in its length. Position 0 is the
/// root, and 1 the first word.
#[derive(Default)]
pub(crate) struct ArcScores {
    /// For each word, its part of `heads`, and the log-probability that stands for any other head.
    words: Vec<(Range<usize>, f32)>,
    heads: Vec<(usize, f32)>,
    /// A row for each of `heads`.
    labels: Matrix,
}

impl ArcScores {
    /// The scores of a network that is sure of these heads and labels, out of so many `labels`.
    #[cfg(test)]
    pub(crate) fn sure_of(arcs: &[(usize, usize)], labels: usize) -> Self {
        let row = |&(_, right): &(usize, usize)| {
            (0..labels).map(move |label| if label == right { 0.0 } else { -5.0 })
        };
        let data = arcs.iter().flat_map(row).collect();
        Self {
            words: (0..arcs.len()).map(|word| (word..word + 1, -5.0)).collect(),
            heads: arcs.iter().map(|&(head, _)| (head, 0.0)).collect(),
            labels: Matrix { rows: arcs.len(), columns: labels, data },
        }
    }

    /// Adds a word with its likely heads, given the log-probability and the `position` of each possible one.
    fn push_word(&mut self, scores: &[f32], gap: f32, position: impl Fn(usize) -> usize) {
        let (start, mut floor) = (self.heads.len(), highest(scores) - gap);
        let likely = scores.iter().enumerate().filter(|&(_, &score)| score > floor);
        self.heads.extend(likely.map(|(column, &score)| (position(column), score)));
        if self.heads.len() - start > MAX_HEADS {
            let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1);
            floor = self.heads[start..].select_nth_unstable_by(MAX_HEADS, order).1.1;
            self.heads.truncate(start + MAX_HEADS);
        }
        self.words.push((start..self.heads.len(), floor - 1.0));
    }

    fn find(&self, head: usize, dependent: usize) -> Option<usize> {
        self.words[dependent - 1].0.clone().find(|&arc| self.heads[arc].0 == head)
    }

    /// The log-probability that the word at `dependent` has this head.
    pub(crate) fn head(&self, head: usize, dependent: usize) -> f32 {
        self.find(head, dependent).map_or(self.words[dependent - 1].1, |arc| self.heads[arc].1)
    }

    /// The heads that were kept for the word at `dependent`, with their log-probabilities.
    pub(crate) fn likely_heads(&self, dependent: usize) -> &[(usize, f32)] {
        &self.heads[self.words[dependent - 1].0.clone()]
    }

    /// Whether `head` is among the [`Self::likely_heads`].
    pub(crate) fn is_likely(&self, head: usize, dependent: usize) -> bool {
        self.find(head, dependent).is_some()
    }

    /// The log-probability of each head that was not kept.
    pub(crate) fn unlikely_head(&self, dependent: usize) -> f32 {
        self.words[dependent - 1].1
    }

    /// The log-probabilities of the labels given the arc, and a penalty to take off each. For a head that
    /// was not kept, they are those under the likeliest head, less one nat.
    pub(crate) fn labels(&self, head: usize, dependent: usize) -> (&[f32], f32) {
        match self.find(head, dependent) {
            Some(arc) => (self.labels.row(arc), 0.0),
            None => (self.likeliest(dependent).map_or(&[], |arc| self.labels.row(arc)), 1.0),
        }
    }

    /// The log-probability of a label, given the arc.
    pub(crate) fn label(&self, head: usize, dependent: usize, label: usize) -> f32 {
        let (labels, penalty) = self.labels(head, dependent);
        labels.get(label).unwrap_or(&0.0) - penalty
    }

    /// Whether the likeliest head of a word leads all others by so many `nats`, and so does the likeliest
    /// label under that head.
    pub(crate) fn leads_by(&self, dependent: usize, nats: f32) -> bool {
        let Some(arc) = self.likeliest(dependent) else { return false };
        let (floor, labels) = (self.heads[arc].1 - nats, self.labels.row(arc));
        let heads = self.likely_heads(dependent).iter().map(|&(_, score)| score);
        let heads = heads.chain([self.unlikely_head(dependent)]);
        heads.filter(|&score| score > floor).count() == 1 && {
            let floor = highest(labels) - nats;
            labels.iter().filter(|&&score| score > floor).count() == 1
        }
    }

    /// The likeliest head of a word.
    pub(crate) fn best_head(&self, dependent: usize) -> Option<usize> {
        self.likeliest(dependent).map(|arc| self.heads[arc].0)
    }

    fn likeliest(&self, dependent: usize) -> Option<usize> {
        let arcs = self.words[dependent - 1].0.clone();
        arcs.max_by(|&a, &b| self.heads[a].1.total_cmp(&self.heads[b].1))
    }

    /// The likeliest head and label of a word, whether or not the words' arcs then form a tree.
    pub(crate) fn best(&self, dependent: usize) -> Option<(usize, usize)> {
        self.likeliest(dependent).map(|arc| (self.heads[arc].0, best(self.labels.row(arc))))
    }
}
