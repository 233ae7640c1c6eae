//! A network over sentences: one encoder under word classifiers, an arc scorer and an action
//! classifier, any of which may be absent.

use std::sync::Arc;

use super::actions::{ActionLayers, ActionShape, ActionWords};
use super::arcs::{ArcLayers, ArcNodes, ArcScores};
use super::encoder::{Encoded, Encoder, EncoderShape, Lookups, MAX_SIZE};
use super::graph::{Graph, Node};
use super::inputs::Inputs;
use super::layers::Linear;
use super::math::log_softmax;
use super::matrix::Matrix;
use super::weights::{Layout, Weights};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::check_range;
use crate::lexicon::{Clusters, Vectors};
use crate::progress::Observer;

const MAX_CLASSES: usize = 1 << 17;

/// A choice of one class for each word.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// For each class, its parts, numbered from 0. Classes share the weights of their parts, so a
    /// rare bundle of features learns from the frequent ones.
    pub(crate) parts: Vec<Vec<u32>>,
}

impl Task {
    fn outputs(&self) -> usize {
        let parts = self.parts.iter().flatten().map(|&part| part as usize + 1).max();
        self.parts.len() + parts.unwrap_or(0)
    }
}

/// The parts of a network.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub(super) encoder: EncoderShape,
    pub(crate) tasks: Vec<Task>,
    /// The number of labels of the arc scorer, if there is one.
    pub(crate) arc_labels: Option<usize>,
    pub(crate) actions: Option<ActionShape>,
}

impl Shape {
    pub(super) fn check(&self) -> Result<()> {
        self.encoder.check()?;
        check_range("number of word classifiers", self.tasks.len(), 0..=64)?;
        for task in &self.tasks {
            check_range("number of classes", task.parts.len(), 1..=MAX_CLASSES)?;
            check_range("number of classes and parts", task.outputs(), 1..=2 * MAX_CLASSES)?;
            let most = task.parts.iter().map(Vec::len).max().unwrap_or(0);
            check_range("number of parts of a class", most, 0..=256)?;
        }
        check_range("number of labels", self.arc_labels.unwrap_or(1), 1..=MAX_SIZE)?;
        self.actions.as_ref().map_or(Ok(()), ActionShape::check)
    }
}

/// All that is learned for a network. Its layers are laid out from this.
#[derive(Clone, Debug)]
pub(super) struct Learned {
    pub(super) shape: Shape,
    pub(super) inputs: Inputs,
    pub(super) vectors: Option<Arc<Vectors>>,
    pub(super) weights: Arc<Weights>,
}

/// A trained network.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub(super) learned: Learned,
    pub(super) layout: Layout,
    pub(super) encoder: Encoder,
    classifiers: Vec<Linear>,
    pub(super) arcs: Option<ArcLayers>,
    pub(super) actions: Option<Arc<ActionLayers>>,
}

/// What the heads have computed for a batch.
pub(super) struct Outputs {
    pub(super) encoded: Encoded,
    pub(super) classes: Vec<Node>,
    pub(super) arcs: Option<ArcNodes>,
    pub(super) actions: Option<Node>,
}

/// What a network says of one sentence.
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
    pub(super) fn lay_out(learned: Learned) -> Self {
        let Learned { shape, inputs, vectors, .. } = &learned;
        let mut layout = Layout::default();
        let uses = (!shape.tasks.is_empty(), shape.arc_labels.is_some() || shape.actions.is_some());
        let encoder = Encoder::new(&mut layout, shape.encoder, inputs, vectors.as_deref(), uses);
        let classifier =
            |task: &Task| Linear::zeroed(&mut layout, shape.encoder.tagging, task.outputs());
        let classifiers = shape.tasks.iter().map(classifier).collect();
        let width = encoder.width;
        let arcs = shape.arc_labels.map(|labels| ArcLayers::new(&mut layout, width, labels));
        let actions =
            shape.actions.as_ref().map(|form| ActionLayers::new(&mut layout, width, form).into());
        Self { learned, layout, encoder, classifiers, arcs, actions }
    }

    /// To be compared, after loading, with the classes and states that the caller will use.
    pub(crate) fn shape(&self) -> &Shape {
        &self.learned.shape
    }

    pub(super) fn forward(
        &self,
        graph: &mut Graph<'_>,
        batch: &[&Sentence],
        clusters: &Clusters,
        dropout: f32,
    ) -> Result<Outputs> {
        let Learned { shape, inputs, vectors, .. } = &self.learned;
        let encoded = self.encoder.apply(
            graph,
            Lookups { inputs, vectors: vectors.as_deref(), clusters },
            batch,
            dropout,
        )?;
        let classify = |(layer, task): (&Linear, &Task)| {
            let scores = layer.apply(graph, encoded.tagging?);
            let shared = graph[scores].columns > task.parts.len();
            Some(if shared { graph.add_parts(scores, &task.parts) } else { scores })
        };
        let classes = self.classifiers.iter().zip(&shape.tasks).filter_map(classify).collect();
        let arcs = self.arcs.as_ref().map(|head| head.apply(graph, encoded.parsing, dropout));
        let actions = self.actions.as_ref().map(|head| head.apply(graph, encoded.parsing, dropout));
        Ok(Outputs { encoded, classes, arcs, actions })
    }

    /// Whether it reads the tags that words have.
    pub(crate) fn reads_tags(&self) -> bool {
        self.shape().encoder.given_tags
    }

    /// The number of its weights.
    pub(crate) fn size(&self) -> usize {
        self.learned.weights.0.iter().map(|matrix| matrix.data.len()).sum()
    }

    /// Runs the encoder and every head, on the calling thread.
    pub(crate) fn run(
        &self,
        sentence: &Sentence,
        clusters: &Clusters,
        observer: &dyn Observer,
    ) -> Result<NetworkOutput> {
        let weights = &self.learned.weights;
        let mut graph = Graph::new(weights, None, observer);
        let outputs = self.forward(&mut graph, &[sentence], clusters, 0.0)?;
        let classes = |&node: &Node| {
            let mut scores = graph[node].select(1..graph[node].rows);
            scores.data.chunks_exact_mut(scores.columns).for_each(log_softmax);
            scores
        };
        let words = |(layers, node): (_, Node)| ActionWords {
            layers,
            weights: weights.clone(),
            narrow: graph[node].clone(),
        };
        let arcs = self.arcs.as_ref().zip(outputs.arcs);
        Ok(NetworkOutput {
            classes: outputs.classes.iter().map(classes).collect(),
            arcs: arcs.map(|(head, nodes)| head.predict(&graph, nodes)).transpose()?,
            actions: self.actions.clone().zip(outputs.actions).map(words),
        })
    }
}
