//! Trains a graph-based parser: first the network if the templates have one (DyALog-MSTNN), and
//! then the perceptron.

use super::passes::Passes;
use super::perceptron::{PerceptronTraining, freeze};
use super::prune::arc_scores;
use super::{Parser, Settings};
use crate::corpus::{Label, Labels, Sentence};
use crate::error::{Error, Result};
use crate::learn::{DevScore, TrainContext};
use crate::linear::Perceptron;
use crate::neural::{Network, NetworkSpec, NetworkUse, OutputLayer};
use crate::parser::dev_eval::{DEV_LAS, choose_network_weight, dev_las};
use crate::syntax::Sources;
use crate::template::Constants;

/// A head stays a candidate if it trails the network's best by at most this many nats more than the lead
/// that settles a word.
const CANDIDATE_SLACK: f32 = 1.0;

#[derive(Clone)]
pub(crate) struct MstSpec<'a> {
    pub(crate) templates: Sources,
    pub(crate) settings: &'a Settings,
    /// A parser whose weights and labels training starts from.
    pub(crate) from: Option<&'a Parser>,
}

impl MstSpec<'_> {
    /// Finds the mistakes in the templates without training, and returns how they use a network.
    pub(crate) fn check(&self) -> Result<Option<NetworkUse>> {
        Ok(Passes::check(self.templates.clone())?.network)
    }

    /// Trains on trees or parts of trees. It returns the network too, if the templates ask for one.
    pub(crate) fn train(
        &self,
        context: &TrainContext,
        spec: &NetworkSpec,
    ) -> Result<(Parser, Option<Network>)> {
        context.train.iter().try_for_each(|sentence| sentence.check_tree(true))?;
        let untrained = self.untrained(context)?;
        let Some(NetworkUse { is_alone, is_read_by_templates }) = self.check()? else {
            return Ok((self.perceptron_training(context).run(untrained)?, None));
        };

        let labels = &untrained.labels;
        let label_ids = |sentence: &Sentence| {
            sentence.words.iter().map(|word| labels.id(&word.deprel).map(u32::from)).collect()
        };
        let gold = context.train.iter().map(label_ids).collect();
        let layer = OutputLayer::Arcs { labels: labels.len(), gold };
        let score = &mut |network: &Network| greedy_las(network, labels, context);
        let mut network = spec.train(context, &layer, DevScore { metric: DEV_LAS, score })?;
        if is_alone {
            return Ok((untrained, Some(network)));
        }

        // Unless templates read its predictions, the perceptron is trained without the network.
        let on_train =
            &if is_read_by_templates { spec.jackknife(context, &layer)? } else { Vec::new() };
        let on_dev = &network.parser_outputs(context.dev, context)?;
        // Beside a network, the perceptron learns from the treebank alone.
        let treebank = context.without_model_labelled();
        let training = self.perceptron_training(&treebank);
        let mut parser = PerceptronTraining { on_train, on_dev, ..training }.run(untrained)?;
        if self.settings.settle > 0.0 {
            parser.defer_to_network(self.settings.settle);
            network.narrow_heads(self.settings.settle + CANDIDATE_SLACK);
        }
        if !self.settings.keeps_network_weight && !context.dev.is_empty() {
            let on_dev = &network.parser_outputs(context.dev, context)?;
            parser.network_weight = choose_network_weight(context.observer, |weight| {
                parser.network_weight = weight;
                dev_las(context, on_dev, |_, sentence, request, worker| {
                    parser.parse(sentence, request, worker)
                })
            })?;
        }
        Ok((parser, Some(network)))
    }

    /// The training of the perceptron, as yet without the output of a network.
    pub(super) fn perceptron_training<'a>(
        &'a self,
        context: &'a TrainContext<'a>,
    ) -> PerceptronTraining<'a> {
        let Self { settings, from, .. } = *self;
        PerceptronTraining { context, settings, from, on_train: &[], on_dev: &[] }
    }

    /// The parser whose weights are all zero.
    pub(super) fn untrained(&self, context: &TrainContext) -> Result<Parser> {
        let (TrainContext { train, clusters, .. }, settings) = (*context, self.settings);
        if train.iter().flat_map(Sentence::words).all(|word| word.head.is_none()) {
            return Err(Error::Invalid("no word of the training data has a HEAD".into()));
        }
        let constants = match self.from {
            Some(old) => Constants::stored(old.passes.constants.clone()),
            None => Constants::of(train, clusters),
        };
        let labels = Labels::for_training(self.from.map(Parser::labels), train)?;
        let empty = |width| freeze(&Perceptron::new(width), 0.0);
        Ok(Parser {
            passes: Passes::compile(self.templates.clone(), constants, &labels)?,
            pruner: empty(1),
            weights: empty(labels.len() + 1),
            labels,
            candidates: settings.candidates,
            threshold: settings.threshold,
            network_weight: settings.trust,
            settling_lead: None,
            many_roots: false,
        })
    }
}

impl Parser {
    /// Leaves the pruning to the network, and the words whose best arc leads by `lead` nats.
    pub(super) fn defer_to_network(&mut self, lead: f32) {
        self.pruner = freeze(&Perceptron::new(1), 0.0);
        self.threshold = self.threshold.max((-lead - CANDIDATE_SLACK).exp());
        self.settling_lead = Some(lead);
    }
}

/// The dev LAS of `network` when each word takes its likeliest arc, even if these form no tree.
fn greedy_las(network: &Network, labels: &Labels, context: &TrainContext) -> Result<f64> {
    let outputs = network.parser_outputs(context.dev, context)?;
    dev_las(context, &outputs, |_, sentence, request, (): &mut ()| {
        let arcs = arc_scores(request);
        for (word, position) in sentence.words.iter_mut().zip(1..) {
            let best = arcs.and_then(|arcs| arcs.best(position));
            word.head = best.map(|(head, _)| head);
            word.deprel = best.map_or("_", |(_, label)| labels.name(label as Label)).into();
        }
        Ok(())
    })
}
