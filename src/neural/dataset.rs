//! Trains a [`Network`]: its data, its initial weights, and the joint loss of its output layers.

use std::sync::Arc;

use super::encoder::Inputs;
use super::layers::{Embedding, SMOOTHING};
use super::network::{Network, NetworkShape};
use super::outputs::{ActionExample, ActionScorer};
use super::tensor::{Graph, Prepared, WeightLayout, Weights};
use super::training::{Trainable, Training};
use super::transformer::EncoderInput;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::learn::{Fold, TrainContext};

/// A class for each word of each sentence, where it is known.
pub(crate) type GoldClasses = Vec<Vec<Option<u32>>>;

/// Gives the action classifier's examples each time a sentence comes up. Its arguments are the index of
/// the sentence, the epoch counted from 0, and the current network with dropout, with which it can
/// explore. For training to be repeatable, the result must depend on these alone.
pub(crate) type ExampleSource<'a> =
    &'a (dyn Fn(usize, usize, ActionScorer) -> Result<Vec<ActionExample>> + Sync);

/// The training data of a network's output layers.
pub(super) struct Dataset<'a> {
    /// The arc scorer learns the heads of the words in its training sentences.
    pub(super) context: TrainContext<'a>,
    /// The fold that jackknifing leaves out of training.
    pub(super) held_out: Option<&'a Fold>,
    pub(super) classes: &'a [GoldClasses],
    /// The gold dependency labels, if there is an arc scorer.
    pub(super) labels: Option<&'a GoldClasses>,
    pub(super) examples: Option<ExampleSource<'a>>,
    /// A network whose weights training starts from.
    pub(super) from: Option<&'a Network>,
    pub(super) transformer: Option<&'a EncoderInput>,
    /// The most keys that get an embedding.
    pub(super) vocabulary: Option<usize>,
}

impl<'a> Dataset<'a> {
    /// The training sentences of `context`, with nothing to predict yet.
    pub(super) fn of(&context: &TrainContext<'a>) -> Self {
        Self {
            context,
            held_out: None,
            classes: &[],
            labels: None,
            examples: None,
            from: None,
            transformer: None,
            vocabulary: None,
        }
    }

    fn trains_on(&self, index: usize) -> bool {
        self.held_out.is_none_or(|fold| !fold.holds_out(index))
    }

    fn check(&self, shape: &NetworkShape) -> Result<()> {
        let fits = |gold: &GoldClasses, classes: usize| {
            gold.iter().map(Vec::len).eq(self.context.train.iter().map(|s| s.words.len()))
                && gold.iter().flatten().flatten().all(|&class| (class as usize) < classes)
        };
        let mut tasks = self.classes.iter().zip(&shape.tasks);
        let labels_fit = |count| self.labels.is_some_and(|gold| fits(gold, count));
        let complete = self.classes.len() == shape.tasks.len()
            && tasks.all(|(gold, task)| fits(gold, task.parts.len()))
            && shape.arc_labels.is_none_or(labels_fit)
            && shape.actions.is_some() == self.examples.is_some();
        if !complete {
            return Err(Error::Invalid("the training data does not fit the network".into()));
        }
        for sentence in self.context.train.iter().filter(|_| shape.arc_labels.is_some()) {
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
    fn parameters(&self) -> (&WeightLayout, &Weights) {
        (&self.layout, &self.weights)
    }

    fn weights_mut(&mut self) -> &mut Weights {
        self.prepared = Prepared::new(&self.layout).into();
        Arc::make_mut(&mut self.weights)
    }
}

impl Network {
    /// Trains all the output layers of `shape` jointly, on the current rayon pool.
    pub(super) fn train(
        shape: NetworkShape,
        dataset: &Dataset,
        training: Training<Self>,
    ) -> Result<Self> {
        let mut network = Self::untrained(shape, dataset, training.schedule.seed)?;
        let (context, epochs) = (&dataset.context, training.schedule.epochs);
        let lengths = |epoch: usize| {
            let length = |(index, sentence): (usize, &Sentence)| {
                let is_due = dataset.trains_on(index) && context.is_in_epoch(index, epoch, epochs);
                if is_due { sentence.words.len() } else { 0 }
            };
            context.train.iter().enumerate().map(length).collect()
        };
        training.run(&mut network, lengths, |network, graph, shard, epoch| {
            network.loss(graph, dataset, shard, epoch)
        })?;
        Ok(network)
    }

    pub(super) fn untrained(shape: NetworkShape, dataset: &Dataset, seed: u64) -> Result<Self> {
        shape.check()?;
        dataset.check(&shape)?;
        let TrainContext { train, clusters, vectors, .. } = dataset.context;
        let kept = (0..train.len()).filter(|&index| dataset.trains_on(index));
        let sentences: Vec<_> = kept.map(|index| &train[index]).collect();
        let mut inputs = Inputs::collect(&shape.encoder, &sentences, clusters, dataset.vocabulary);
        (inputs.vectors, inputs.transformer) = (vectors.cloned(), dataset.transformer.cloned());
        if let Some(old) = dataset.from {
            inputs.keys = inputs.keys.union(&old.inputs.keys);
            inputs.characters = inputs.characters.union(&old.inputs.characters);
        }
        let mut network = Self::lay_out(shape, inputs, Weights::default());
        network.layout.check_count()?;
        network.weights = network.layout.draw(seed).into();
        dataset.from.inspect(|old| network.inherit(old));
        Ok(network)
    }

    /// Takes the weights of `old` from the bottom up, as far as the layers have the same sizes.
    fn inherit(&mut self, old: &Self) {
        let (new, previous) = (&self.inputs, &old.inputs);
        let vocabularies = [(&new.keys, &previous.keys), (&new.characters, &previous.characters)];
        let (tables, earlier) = (self.encoder.tables(), old.encoder.tables());
        let pairs = Arc::make_mut(&mut self.weights).0.iter_mut().zip(&old.weights.0);
        for (index, (matrix, source)) in pairs.enumerate() {
            let find = |tables: [Option<Embedding>; 2]| {
                tables.iter().position(|table| table.is_some_and(|table| table.0.0 == index))
            };
            match find(tables) {
                table if table != find(earlier) || matrix.columns != source.columns => return,
                Some(table) => {
                    let (new, previous) = vocabularies[table];
                    for (here, there) in new.common_rows(previous) {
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
        graph: &mut Graph,
        dataset: &Dataset,
        shard: &[usize],
        epoch: usize,
    ) -> Result<()> {
        let batch: Vec<_> = shard.iter().map(|&index| &dataset.context.train[index]).collect();
        let outputs = self.forward(graph, &batch, dataset.context.clusters, None)?;
        let sentences = &outputs.encoded.sentences;
        let by_row = |gold: &GoldClasses| -> Vec<Option<u32>> {
            let rows = |&index: &usize| [&None].into_iter().chain(&gold[index]);
            shard.iter().flat_map(rows).copied().collect()
        };
        for (&scores, gold) in outputs.classes.iter().zip(dataset.classes) {
            graph.softmax_loss(scores, &by_row(gold), SMOOTHING);
        }
        if let (Some(layer), Some(arcs), Some(gold)) = (&self.arcs, outputs.arcs, dataset.labels) {
            let heads: Vec<Option<usize>> = (batch.iter())
                .flat_map(|s| [None].into_iter().chain(s.words.iter().map(|word| word.head)))
                .collect();
            layer.loss(graph, arcs, sentences, &heads, &by_row(gold));
        }
        if let (Some(layer), Some(tensor), Some(source)) =
            (&self.actions, outputs.actions, dataset.examples)
        {
            let (tensor, mut examples) = (layer.products(graph, tensor), Vec::new());
            for (&index, rows) in shard.iter().zip(sentences) {
                let (layers, weights) = (layer.clone(), self.weights.clone());
                let products = graph[tensor].select(rows.clone());
                let scorer = ActionScorer::new(layers, (weights, self.prepared.clone()), products);
                let given = source(index, epoch, scorer)?.into_iter();
                examples.extend(given.map(|example| (rows.clone(), example)));
            }
            layer.loss(graph, tensor, &examples)?;
        }
        Ok(())
    }
}
