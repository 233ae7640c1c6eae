//! The action classifier of transition parsers (Chen and Manning 2014).
//!
//! A parser's state is given as a word for each slot, such as the top of the stack, and a bag of
//! feature keys. The hidden layer's product with each word in each slot is computed once for a
//! sentence (Devlin et al. 2014), in training too.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::learn::check_range;
use crate::neural::layers::{Bags, Embedding, KeyRows, Linear, MarginalTarget, SMOOTHING};
use crate::neural::tensor::{
    ByteRows, Graph, MAX_SIZE, Matrix, Prepared, Tensor, WeightLayout, Weights, add_scaled,
    rectify, vectorised,
};

/// The dimension to which a word's vector is reduced before it is projected for each slot.
const WORD_SIZE: usize = 96;
/// The most words in a state.
pub(crate) const MAX_SLOTS: usize = 32;

/// The sizes of the states and actions of a transition system.
#[derive(Clone, Debug)]
pub(crate) struct ActionShape {
    /// The number of words in a state.
    pub(crate) slots: usize,
    /// The keys that have an embedding.
    pub(in crate::neural) keys: KeyRows,
    pub(crate) moves: usize,
    /// The number of labels. Each move scores them in its own way.
    pub(crate) labels: usize,
    pub(in crate::neural) hidden: usize,
}

impl ActionShape {
    /// `keys` are those of the training states.
    pub(crate) fn new(
        slots: usize,
        keys: impl IntoIterator<Item = u64>,
        [moves, labels]: [usize; 2],
        hidden: usize,
    ) -> Self {
        Self { slots, keys: KeyRows::count(keys), moves, labels, hidden }
    }

    pub(in crate::neural) fn check(&self) -> Result<()> {
        check_range("number of state words", self.slots, 1..=MAX_SLOTS)?;
        check_range("number of moves", self.moves, 1..=256)?;
        check_range("number of labels", self.labels, 1..=MAX_SIZE)?;
        check_hidden(self.hidden)
    }
}

pub(crate) fn check_hidden(size: usize) -> Result<()> {
    check_range("neural.hidden", size, 1..=MAX_SIZE / 4)
}

/// A training example: a state, and the right moves in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ActionExample {
    /// The word in each slot: 0 for the root, 1 for the first word, and `None` for an empty slot.
    pub(crate) words: Vec<Option<u32>>,
    pub(crate) keys: Vec<u64>,
    pub(crate) legal: Vec<u32>,
    /// The legal moves that are right. With none, the choice of a move is not trained.
    pub(crate) correct: Vec<u32>,
    /// A move and its right label.
    pub(crate) label: Option<(u32, u32)>,
}

#[derive(Clone, Debug)]
pub(crate) struct ActionLayers {
    shape: ActionShape,
    narrow: Linear,
    slots: Linear,
    /// A row for each slot left empty, then those of the keys.
    table: Embedding,
    moves: Linear,
    labels: Vec<Linear>,
}

impl ActionLayers {
    pub(crate) fn new(layout: &mut WeightLayout, width: usize, shape: &ActionShape) -> Self {
        let labels = |_| Linear::zeroed(layout, shape.hidden, shape.labels);
        Self {
            labels: (0..shape.moves).map(labels).collect(),
            narrow: Linear::new(layout, width, WORD_SIZE),
            slots: Linear::new(layout, WORD_SIZE, shape.slots * shape.hidden),
            table: Embedding::new(layout, shape.slots + shape.keys.rows(), shape.hidden, 0.05),
            moves: Linear::zeroed(layout, shape.hidden, shape.moves),
            shape: shape.clone(),
        }
    }

    /// `[rows, WORD_SIZE]`
    pub(crate) fn apply(&self, graph: &mut Graph, words: Tensor) -> Tensor {
        self.narrow.hidden(graph, words, 0.5)
    }

    /// Projects each word for each slot: `[rows, WORD_SIZE]` to `[rows, slots * hidden]`.
    pub(crate) fn products(&self, graph: &mut Graph, narrow: Tensor) -> Tensor {
        self.slots.apply(graph, narrow)
    }

    /// For each filled slot, the index of its word's product, in chunks of `hidden` values.
    fn filled_slots(&self, words: &[Option<u32>]) -> impl Iterator<Item = usize> {
        let slots = words.iter().enumerate();
        slots.filter_map(|(slot, word)| Some((*word)? as usize * self.shape.slots + slot))
    }

    /// The rows of `table` for a state's empty slots and keys.
    fn rows(&self, words: &[Option<u32>], keys: &[u64]) -> impl Iterator<Item = usize> {
        let known = keys.iter().filter_map(|&key| self.shape.keys.row(key));
        let empty = (0..words.len()).filter(|&slot| words[slot].is_none());
        empty.chain(known.map(|row| self.shape.slots + row))
    }

    fn fits(&self, example: &ActionExample, positions: usize) -> bool {
        let (ActionExample { words, legal, correct, label, .. }, shape) = (example, &self.shape);
        let below = |value: u32, bound: usize| (value as usize) < bound;
        words.len() == shape.slots
            && words.iter().flatten().all(|&word| below(word, positions))
            && legal.iter().all(|&action| below(action, shape.moves))
            && correct.iter().all(|action| legal.contains(action))
            && label.is_none_or(|(action, label)| {
                below(action, shape.moves) && below(label, shape.labels)
            })
    }

    /// Adds the loss of some examples, each of which comes with the rows of its sentence.
    pub(crate) fn loss(
        &self,
        graph: &mut Graph,
        products: Tensor,
        examples: &[(Range<usize>, ActionExample)],
    ) -> Result<()> {
        let (mut slots, mut rows, mut targets) = (Bags::default(), Bags::default(), Vec::new());
        let mut labelled = vec![(Vec::new(), Vec::new()); self.shape.moves];
        for (row, (sentence, example)) in examples.iter().enumerate() {
            if !self.fits(example, sentence.len()) {
                return Err(Error::Invalid(format!("{example:?} does not fit {:?}", self.shape)));
            }
            let first = sentence.start * self.shape.slots;
            slots.push(self.filled_slots(&example.words).map(|product| (first + product, 1.0)));
            rows.push(self.rows(&example.words, &example.keys).map(|row| (row, 1.0)));
            if !example.correct.is_empty() {
                let [legal, correct] = [&example.legal, &example.correct]
                    .map(|moves| moves.iter().map(|&action| action as usize).collect());
                targets.push(MarginalTarget { row, legal, correct });
            }
            if let Some((action, label)) = example.label {
                labelled[action as usize].0.push(row);
                labelled[action as usize].1.push(Some(label));
            }
        }
        let words = graph.pool(products, self.shape.hidden, slots);
        let keys = self.table.apply(graph, rows);
        let sum = graph.add(words, keys);
        let hidden = graph.rectify(sum);
        let hidden = graph.dropout(hidden, 1.0);
        let scores = self.moves.apply(graph, hidden);
        graph.marginal_loss(scores, &targets);
        for (layer, (rows, labels)) in self.labels.iter().zip(labelled) {
            let states = graph.select(hidden, rows);
            let scores = layer.apply(graph, states);
            graph.softmax_loss(scores, &labels, SMOOTHING);
        }
        Ok(())
    }
}

/// The reduced word vectors of one sentence, which take less memory than an [`ActionScorer`].
#[derive(Clone)]
pub(crate) struct ActionWords {
    pub(in crate::neural) layers: Arc<ActionLayers>,
    pub(in crate::neural) weights: Arc<Weights>,
    pub(in crate::neural) prepared: Arc<Prepared>,
    pub(in crate::neural) narrow: Matrix,
}

impl ActionWords {
    /// Computes each word's product with each slot.
    pub(crate) fn scorer(&self) -> ActionScorer {
        let slots = self.layers.slots.quantised(&self.weights, &self.prepared);
        let products = slots.apply(&ByteRows::new(&self.narrow.data, WORD_SIZE));
        ActionScorer::new(
            self.layers.clone(),
            (self.weights.clone(), self.prepared.clone()),
            products,
        )
    }
}

/// Scores the states of one sentence. The scores are logits, to be normalised over the legal choices.
pub(crate) struct ActionScorer {
    layers: Arc<ActionLayers>,
    weights: Arc<Weights>,
    products: Matrix,
    prepared: Arc<Prepared>,
}

impl ActionScorer {
    /// `products` are those of the sentence's root and words with each slot.
    pub(in crate::neural) fn new(
        layers: Arc<ActionLayers>,
        (weights, prepared): (Arc<Weights>, Arc<Prepared>),
        products: Matrix,
    ) -> Self {
        Self { layers, weights, products, prepared }
    }

    /// Writes the hidden layer of a state, which is given as in an [`ActionExample`].
    pub(crate) fn state(&self, words: &[Option<u32>], keys: &[u64], hidden: &mut Vec<f32>) {
        let (size, table) = (self.layers.shape.hidden, &self.weights[self.layers.table.0]);
        hidden.clear();
        hidden.resize(size, 0.0);
        vectorised!({
            for product in self.layers.filled_slots(words) {
                add_scaled(hidden, &self.products.data[product * size..][..size], 1.0);
            }
            for row in self.layers.rows(words, keys) {
                add_scaled(hidden, table.row(row), 1.0);
            }
            for value in hidden.iter_mut() {
                *value = rectify(*value);
            }
        });
    }

    /// Writes the score of each move, from a state's hidden layer.
    pub(crate) fn moves(&self, hidden: &[f32], scores: &mut Vec<f32>) {
        self.layers.moves.compute_row(&self.weights, &self.prepared, hidden, scores);
    }

    /// Writes the score of each label of the move with index `action`.
    pub(crate) fn labels(&self, hidden: &[f32], action: usize, scores: &mut Vec<f32>) {
        self.layers.labels[action].compute_row(&self.weights, &self.prepared, hidden, scores);
    }
}
