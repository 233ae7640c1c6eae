//! What a [`Network`] learns from, and the joint loss of its heads.

use std::sync::Arc;

use super::actions::{ActionScorer, Decision};
use super::graph::Graph;
use super::inputs::Inputs;
use super::layers::{Embedding, SMOOTHING};
use super::network::{Learned, Network, Shape};
use super::training::{Trainable, Training};
use super::weights::{Layout, Weights};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::learn::{Fold, TrainContext};
use crate::lexicon::{Clusters, Vectors};

/// A class for each word of each sentence, where it is known.
pub(crate) type Column = Vec<Vec<Option<u32>>>;

/// Gives the states to learn from, each time a sentence comes up. It is passed the index of the
/// sentence, the epoch counted from 0, and the network as it stands, dropout included, so it can
/// explore. For training to be repeatable, its answer must depend on nothing else.
pub(crate) type Oracle<'a> =
    &'a (dyn Fn(usize, usize, ActionScorer) -> Result<Vec<Decision>> + Sync);

/// The training data of a network's heads.
pub(super) struct Dataset<'a> {
    /// The arc scorer learns from the heads that these have.
    pub(crate) sentences: &'a [Sentence],
    /// The sentences to leave out, if any.
    pub(crate) held_out: Option<&'a Fold>,
    pub(crate) clusters: &'a Clusters,
    /// A column for each task.
    pub(crate) classes: &'a [Column],
    /// The labels, if there is an arc scorer.
    pub(crate) labels: Option<&'a Column>,
    /// The oracle, if there is an action classifier.
    pub(crate) oracle: Option<Oracle<'a>>,
    /// Pretrained vectors. They stay as they are, and are stored with the network.
    pub(crate) vectors: Option<Arc<Vectors>>,
    /// A network to go on from.
    pub(crate) from: Option<&'a Network>,
}

impl<'a> Dataset<'a> {
    /// The training sentences of `context`, with nothing to predict yet.
    pub(super) fn of(context: &TrainContext<'a>) -> Self {
        Self {
            sentences: context.train,
            held_out: None,
            clusters: context.clusters,
            classes: &[],
            labels: None,
            oracle: None,
            vectors: context.vectors.cloned(),
            from: None,
        }
    }

    fn shows(&self, index: usize) -> bool {
        self.held_out.is_none_or(|fold| !fold.holds_out(index))
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        let fits = |column: &Column, classes: usize| {
            column.iter().map(Vec::len).eq(self.sentences.iter().map(|all| all.words.len()))
                && column.iter().flatten().flatten().all(|&class| (class as usize) < classes)
        };
        let complete = self.classes.len() == shape.tasks.len()
            && self.classes.iter().zip(&shape.tasks).all(|(all, task)| fits(all, task.parts.len()))
            && shape.arc_labels.is_none_or(|count| self.labels.is_some_and(|all| fits(all, count)))
            && shape.actions.is_some() == self.oracle.is_some();
        if !complete {
            return Err(Error::Invalid("the training data does not fit the network".into()));
        }
        for sentence in self.sentences.iter().filter(|_| shape.arc_labels.is_some()) {
            for (index, word) in sentence.words.iter().enumerate() {
                if let Some(head) = word.head
                    && (head > sentence.words.len() || head == index + 1)
                {
                    return Err(sentence.error(index, format!("HEAD {head} is no other word")));
                }
            }
        }
        Ok(())
    }
}

impl Trainable for Network {
    fn parameters(&self) -> (&Layout, &Weights) {
        (&self.layout, &self.learned.weights)
    }

    fn weights_mut(&mut self) -> &mut Weights {
        Arc::make_mut(&mut self.learned.weights)
    }
}

impl Network {
    /// Trains all the heads of `shape` jointly, on the current rayon pool.
    pub(super) fn train(
        shape: Shape,
        dataset: &Dataset<'_>,
        training: Training<'_, Self>,
    ) -> Result<Self> {
        let mut network = Self::untrained(shape, dataset, training.schedule.seed)?;
        let lengths: Vec<usize> = (dataset.sentences.iter().enumerate())
            .map(|(index, all)| if dataset.shows(index) { all.words.len() } else { 0 })
            .collect();
        let dropout = training.schedule.dropout;
        training.run(&mut network, &lengths, |network, graph, shard, epoch| {
            network.loss(graph, dataset, shard, epoch, dropout)
        })?;
        Ok(network)
    }

    pub(super) fn untrained(shape: Shape, dataset: &Dataset<'_>, seed: u64) -> Result<Self> {
        shape.check()?;
        dataset.check(&shape)?;
        let shown = dataset.sentences.iter().enumerate().filter(|&(index, _)| dataset.shows(index));
        let shown: Vec<_> = shown.map(|(_, sentence)| sentence).collect();
        let mut inputs = Inputs::collect(&shape.encoder, &shown, dataset.clusters);
        if let Some(Inputs { keys, characters }) = dataset.from.map(|old| &old.learned.inputs) {
            inputs.keys = inputs.keys.with(keys);
            inputs.characters = inputs.characters.with(characters);
        }
        let (vectors, weights) = (dataset.vectors.clone(), Arc::default());
        let mut network = Self::lay_out(Learned { shape, inputs, vectors, weights });
        network.layout.check_count()?;
        network.learned.weights = network.layout.draw(seed).into();
        dataset.from.inspect(|old| network.inherit(old));
        Ok(network)
    }

    /// Takes the weights of `old` from the bottom up, as far as the layers have the same sizes.
    fn inherit(&mut self, old: &Self) {
        let (new, was) = (&self.learned.inputs, &old.learned.inputs);
        let vocabularies = [(&new.keys, &was.keys), (&new.characters, &was.characters)];
        let (tables, earlier) = (self.encoder.tables(), old.encoder.tables());
        let pairs =
            Arc::make_mut(&mut self.learned.weights).0.iter_mut().zip(&old.learned.weights.0);
        for (index, (matrix, source)) in pairs.enumerate() {
            let find = |tables: [Option<Embedding>; 2]| {
                tables.iter().position(|table| table.is_some_and(|table| table.0.0 == index))
            };
            match find(tables) {
                table if table != find(earlier) || matrix.columns != source.columns => return,
                Some(table) => {
                    let (new, was) = vocabularies[table];
                    for (here, there) in new.common_rows(was) {
                        matrix.row_mut(here).copy_from_slice(source.row(there));
                    }
                }
                None if matrix.rows == source.rows => matrix.clone_from(source),
                None => return,
            }
        }
    }

    pub(super) fn loss(
        &self,
        graph: &mut Graph<'_>,
        dataset: &Dataset<'_>,
        shard: &[usize],
        epoch: usize,
        dropout: f32,
    ) -> Result<()> {
        let batch: Vec<&Sentence> = shard.iter().map(|&index| &dataset.sentences[index]).collect();
        let outputs = self.forward(graph, &batch, dataset.clusters, dropout)?;
        let sentences = &outputs.encoded.sentences;
        let by_row = |column: &Column| -> Vec<Option<u32>> {
            shard
                .iter()
                .flat_map(|&index| [&None].into_iter().chain(&column[index]))
                .copied()
                .collect()
        };
        for (&scores, column) in outputs.classes.iter().zip(dataset.classes) {
            graph.softmax_loss(scores, &by_row(column), SMOOTHING);
        }
        if let (Some(head), Some(nodes), Some(labels)) = (&self.arcs, outputs.arcs, dataset.labels)
        {
            let heads: Vec<Option<usize>> = (batch.iter())
                .flat_map(|all| [None].into_iter().chain(all.words.iter().map(|word| word.head)))
                .collect();
            head.loss(graph, nodes, sentences, &heads, &by_row(labels));
        }
        if let (Some(head), Some(node), Some(oracle)) =
            (&self.actions, outputs.actions, dataset.oracle)
        {
            let (node, mut decisions) = (head.products(graph, node), Vec::new());
            for (&index, rows) in shard.iter().zip(sentences) {
                let (layers, weights) = (head.clone(), self.learned.weights.clone());
                let products = graph[node].select(rows.clone());
                let scorer = ActionScorer { layers, weights, products };
                let states = oracle(index, epoch, scorer)?.into_iter();
                decisions.extend(states.map(|decision| (rows.clone(), decision)));
            }
            head.loss(graph, node, &decisions, dropout)?;
        }
        Ok(())
    }
}
