//! A network over sentences: one encoder, whose vectors feed word classifiers, an arc scorer and an
//! action classifier. Any of these output layers may be absent.

use std::sync::Arc;

use super::encoder::{Encoded, Encoder, EncoderShape, EncoderUse, Inputs, WordCache};
use super::layers::Linear;
use super::outputs::{ActionLayers, ActionShape, ArcLayers, ArcTensors, MAX_GAP, Task};
use super::tensor::{Graph, MAX_SIZE, Prepared, Tensor, WeightLayout, Weights};
use super::transformer::EncoderInput;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::check_range;
use crate::lexicon::Clusters;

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
    pub(super) prepared: Arc<Prepared>,
    pub(super) layout: WeightLayout,
    pub(super) encoder: Encoder,
    classifiers: Vec<Linear>,
    pub(super) arcs: Option<ArcLayers>,
    pub(super) actions: Option<Arc<ActionLayers>>,
    /// Labels are scored for the heads within this many nats of a word's best one.
    pub(super) head_gap: f32,
}

/// What the output layers have computed for a batch.
pub(super) struct OutputTensors {
    pub(super) encoded: Encoded,
    pub(super) classes: Vec<Tensor>,
    pub(super) arcs: Option<ArcTensors>,
    pub(super) actions: Option<Tensor>,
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
        let (weights, prepared) = (weights.into(), Prepared::new(&layout).into());
        Self {
            shape,
            inputs,
            weights,
            prepared,
            layout,
            encoder,
            classifiers,
            arcs,
            actions,
            head_gap: MAX_GAP,
        }
    }

    /// Saves scoring the labels of heads that trail a word's best one by more than `gap` nats.
    pub(crate) fn narrow_heads(&mut self, gap: f32) {
        self.head_gap = self.head_gap.min(gap);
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
        cache: Option<&mut WordCache>,
    ) -> Result<OutputTensors> {
        let encoded = self.encoder.apply(graph, &self.inputs, batch, clusters, cache)?;
        let classify = |(layer, task): (&Linear, &Task)| {
            Some(layer.classify(graph, encoded.tagging?, &task.parts))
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

    /// The pretrained encoder whose vectors it reads, if there is one.
    pub(crate) fn encoder_input(&self) -> Option<&EncoderInput> {
        self.inputs.transformer.as_ref()
    }

    /// The total number of scalar weights.
    pub(crate) fn size(&self) -> usize {
        self.weights.0.iter().map(|matrix| matrix.data.len()).sum()
    }
}
