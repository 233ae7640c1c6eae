//! A network over sentences: one encoder, whose vectors feed word classifiers, an arc scorer and an
//! action classifier. Any of these output layers may be absent.

use std::sync::Arc;

use super::encoder::{Encoded, Encoder, EncoderShape, EncoderUse, Inputs, MAX_SIZE};
use super::layers::Linear;
use super::outputs::{
    ActionLayers, ActionShape, ActionWords, ArcLayers, ArcScores, ArcTensors, Task,
};
use super::tensor::{Graph, Matrix, Tensor, WeightLayout, Weights, log_softmax};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::check_range;
use crate::lexicon::Clusters;
use crate::progress::Observer;

/// The layers that a network has, and their sizes.
#[derive(Clone, Debug, Default)]
pub(crate) struct NetworkShape {
    pub(super) encoder: EncoderShape,
    pub(crate) tasks: Vec<Task>,
    /// The number of labels of the arc scorer, if there is one.
    pub(crate) arc_labels: Option<usize>,
    pub(crate) actions: Option<ActionShape>,
}

impl NetworkShape {
    pub(super) fn check(&self) -> Result<()> {
        self.encoder.check()?;
        check_range("number of word classifiers", self.tasks.len(), 0..=64)?;
        self.tasks.iter().try_for_each(Task::check)?;
        check_range("number of labels", self.arc_labels.unwrap_or(1), 1..=MAX_SIZE)?;
        self.actions.as_ref().map_or(Ok(()), ActionShape::check)
    }
}

/// A trained network. A model stores its shape, inputs and weights, from which the rest is rebuilt.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub(super) shape: NetworkShape,
    pub(super) inputs: Inputs,
    pub(super) weights: Arc<Weights>,
    pub(super) layout: WeightLayout,
    pub(super) encoder: Encoder,
    classifiers: Vec<Linear>,
    pub(super) arcs: Option<ArcLayers>,
    pub(super) actions: Option<Arc<ActionLayers>>,
}

/// What the output layers have computed for a batch.
pub(super) struct OutputTensors {
    pub(super) encoded: Encoded,
    pub(super) classes: Vec<Tensor>,
    pub(super) arcs: Option<ArcTensors>,
    pub(super) actions: Option<Tensor>,
}

/// What a network predicts for one sentence.
#[derive(Default)]
pub(crate) struct NetworkOutput {
    pub(super) classes: Vec<Matrix>,
    pub(crate) arcs: Option<ArcScores>,
    pub(crate) actions: Option<ActionWords>,
}

impl NetworkOutput {
    /// The log-probability of each class of a task, for the word at an index counted from 0.
    pub(crate) fn classes(&self, task: usize, word: usize) -> &[f32] {
        self.classes[task].row(word)
    }
}

impl Network {
    /// Declares the layers of a shape that has been checked, without looking at the weights.
    pub(super) fn lay_out(shape: NetworkShape, inputs: Inputs, weights: Weights) -> Self {
        let mut layout = WeightLayout::default();
        let parses = shape.arc_labels.is_some() || shape.actions.is_some();
        let uses = EncoderUse { tags: !shape.tasks.is_empty(), parses };
        let encoder = Encoder::new(&mut layout, shape.encoder, &inputs, uses);
        let classifier =
            |task: &Task| Linear::zeroed(&mut layout, shape.encoder.tagging, task.outputs());
        let classifiers = shape.tasks.iter().map(classifier).collect();
        let width = encoder.width;
        let arcs = shape.arc_labels.map(|labels| ArcLayers::new(&mut layout, width, labels));
        let actions =
            shape.actions.as_ref().map(|shape| ActionLayers::new(&mut layout, width, shape).into());
        Self { shape, inputs, weights: weights.into(), layout, encoder, classifiers, arcs, actions }
    }

    /// The shape, which callers check against their own classes and slots after loading a model.
    pub(crate) fn shape(&self) -> &NetworkShape {
        &self.shape
    }

    pub(super) fn forward(
        &self,
        graph: &mut Graph,
        batch: &[&Sentence],
        clusters: &Clusters,
    ) -> Result<OutputTensors> {
        let encoded = self.encoder.apply(graph, &self.inputs, batch, clusters)?;
        let classify = |(layer, task): (&Linear, &Task)| {
            let scores = layer.apply(graph, encoded.tagging?);
            let shared = graph[scores].columns > task.parts.len();
            Some(if shared { graph.add_parts(scores, &task.parts) } else { scores })
        };
        let classes = self.classifiers.iter().zip(&self.shape.tasks).filter_map(classify).collect();
        let arcs = self.arcs.as_ref().map(|layer| layer.apply(graph, encoded.parsing));
        let actions = self.actions.as_ref().map(|layer| layer.apply(graph, encoded.parsing));
        Ok(OutputTensors { encoded, classes, arcs, actions })
    }

    /// Whether the encoder takes the words' tags as input.
    pub(crate) fn reads_tags(&self) -> bool {
        self.shape.encoder.given_tags
    }

    /// The total number of scalar weights.
    pub(crate) fn size(&self) -> usize {
        self.weights.0.iter().map(|matrix| matrix.data.len()).sum()
    }

    /// Runs the encoder and every output layer, on the calling thread.
    pub(crate) fn run(
        &self,
        sentence: &Sentence,
        clusters: &Clusters,
        observer: &dyn Observer,
    ) -> Result<NetworkOutput> {
        let weights = &self.weights;
        let mut graph = Graph::new(weights, observer);
        let outputs = self.forward(&mut graph, &[sentence], clusters)?;
        let classes = |&tensor: &Tensor| {
            let mut scores = graph[tensor].select(1..graph[tensor].rows);
            scores.data.chunks_exact_mut(scores.columns).for_each(log_softmax);
            scores
        };
        let words = |(layers, tensor): (_, Tensor)| ActionWords {
            layers,
            weights: weights.clone(),
            narrow: graph[tensor].clone(),
        };
        let arcs = self.arcs.as_ref().zip(outputs.arcs);
        Ok(NetworkOutput {
            classes: outputs.classes.iter().map(classes).collect(),
            arcs: arcs.map(|(layer, tensors)| layer.predict(&graph, tensors)).transpose()?,
            actions: self.actions.clone().zip(outputs.actions).map(words),
        })
    }
}
