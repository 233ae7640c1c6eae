//! Trains a network for the tagger, for a parser, or for both. A parser gives its output layer.

use super::dataset::{Dataset, ExampleSource, GoldClasses};
use super::encoder::EncoderShape;
use super::network::NetworkShape;
use super::training::{Trainable, Training};
use super::{ActionShape, EncoderInput, Network, NetworkOutput, Settings, Task};
use crate::corpus::count_words;
use crate::error::Result;
use crate::learn::{DevScore, Fold, TrainContext};

/// How a parser's templates use its network.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NetworkUse {
    /// Whether no template is left for the perceptron, so that the network's scores decide alone.
    pub(crate) is_alone: bool,
    /// Whether templates read the network's predictions.
    pub(crate) is_read_by_templates: bool,
}

/// What a network predicts for a parser.
pub(crate) enum OutputLayer<'a> {
    /// Nothing: the network only predicts tags and lemmas.
    None,
    /// The head and the label of each word. `labels` is the number of distinct labels.
    Arcs { labels: usize, gold: GoldClasses },
    /// The next action. A `plain` network computes it from embeddings alone, without LSTMs.
    Actions { shape: ActionShape, plain: bool, examples: ExampleSource<'a> },
}

/// The classifiers that predict tags and lemmas, and the right class of each training word in each.
pub(crate) struct TagTargets {
    pub(crate) tasks: Vec<Task>,
    pub(crate) classes: Vec<GoldClasses>,
}

/// How the networks of a training are built.
#[derive(Clone, Copy)]
pub(crate) struct NetworkSpec<'a> {
    pub(crate) settings: &'a Settings,
    /// The tags and lemmas to learn, if a tagger is trained too.
    pub(crate) tags: Option<&'a TagTargets>,
    /// A network whose weights training starts from.
    pub(crate) from: Option<&'a Network>,
    /// The pretrained encoder whose vectors the networks read.
    pub(crate) transformer: Option<&'a EncoderInput>,
}

impl NetworkSpec<'_> {
    pub(crate) fn epochs(&self, context: &TrainContext) -> usize {
        self.settings.epochs(count_words(context.train))
    }

    /// Trains on all the training sentences. If there are dev sentences, `dev` chooses the epoch.
    pub(crate) fn train(
        &self,
        context: &TrainContext,
        layer: &OutputLayer,
        dev: DevScore<Network>,
    ) -> Result<Network> {
        let DevScore { metric, score } = dev;
        let dev = (!context.dev.is_empty()).then_some(DevScore { metric, score });
        let training = Training { dev, ..self.training("network", context) };
        self.train_without(None, context, layer, training)
    }

    /// For each training sentence, the scores for the parser from a network that has not seen it.
    ///
    /// A network is almost always right on its own training data, so templates that learned from
    /// its predictions there would follow them blindly.
    pub(crate) fn jackknife(
        &self,
        context: &TrainContext,
        layer: &OutputLayer,
    ) -> Result<Vec<NetworkOutput>> {
        let (folds, mut outputs) = (self.settings.folds, Vec::new());
        for (fold, number) in Fold::contiguous(context.train.len(), folds).iter().zip(1..) {
            let step = format!("network {number}/{folds}");
            let network =
                self.train_without(Some(fold), context, layer, self.training(&step, context))?;
            outputs.extend(network.parser_outputs(&fold.split(context.train).1, context)?);
        }
        Ok(outputs)
    }

    fn training<'a>(&self, step: &'a str, context: &TrainContext<'a>) -> Training<'a, Network> {
        let schedule = self.settings.schedule(count_words(context.train), context.seed);
        Training { schedule, step, observer: context.observer, dev: None }
    }

    fn train_without(
        &self,
        held_out: Option<&Fold>,
        context: &TrainContext,
        layer: &OutputLayer,
        training: Training<Network>,
    ) -> Result<Network> {
        let plain = matches!(layer, OutputLayer::Actions { plain: true, .. });
        let treebanks = context.train.iter().any(|sentence| sentence.treebank != 0);
        let encoder = if plain { self.settings.plain_encoder() } else { self.settings.encoder() };
        let encoder = EncoderShape { treebanks, ..encoder };
        let mut shape = NetworkShape { encoder, ..NetworkShape::default() };
        let (Self { from, transformer, .. }, vocabulary) = (*self, self.settings.vocabulary);
        let mut dataset =
            Dataset { held_out, from, transformer, vocabulary, ..Dataset::of(context) };
        // A plain network reads no context, so it could not improve on the linear tagger.
        if let Some(tags) = self.tags.filter(|_| !plain) {
            (shape.tasks, dataset.classes) = (tags.tasks.clone(), &tags.classes);
        }
        match layer {
            OutputLayer::None => {}
            OutputLayer::Arcs { labels, gold } => {
                (shape.arc_labels, dataset.labels) = (Some(*labels), Some(gold));
            }
            OutputLayer::Actions { shape: actions, examples, .. } => {
                (shape.actions, dataset.examples) = (Some(actions.clone()), Some(*examples));
            }
        }
        let mut network = Network::train(shape, &dataset, training)?;
        if self.settings.compact {
            network.weights_mut().round_to_bytes();
        }
        Ok(network)
    }
}
