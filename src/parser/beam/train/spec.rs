//! Trains a beam parser: first the oracle derives each tree, then the network is trained if the
//! templates have one, and last the perceptron.

use super::learner::Learner;
use super::network::NetworkTraining;
use super::select::select_templates;
use super::weights::TrainingWeights;
use super::word_dropout::WordDropout;
use crate::corpus::{Labels, Sentence};
use crate::error::{Error, Result};
use crate::learn::{DevScore, Epochs, ScoredEpochs, TrainContext, inherit_selections};
use crate::linear::{Perceptron, WeightTable};
use crate::neural::{self, Network, NetworkOutput, NetworkSpec, NetworkUse, OracleKind};
use crate::parser::Request;
use crate::parser::beam::compile::{Engine, LABELS, LabelGroups, MOVES, NetworkInputs};
use crate::parser::beam::parser::Parser;
use crate::parser::beam::score::{BeamTemplates, BeamWeights};
use crate::parser::beam::settings::{SearchSettings, Settings};
use crate::parser::dev_eval::{DEV_LAS, choose_network_weight, dev_elas, dev_las};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::{Constants, Selection};
use crate::transition::{Action, Failure, Grammar, Oracle};

/// This share of the sentences is learned with the first stage of templates alone, so that it needs the
/// later stages less often.
const FIRST_STAGE_PERCENT: u64 = 15;

/// The index of a training sentence, and the oracle's derivation of its tree unless the tree is partial.
type Example = (usize, Option<Vec<Action>>);

#[derive(Clone)]
pub(crate) struct BeamSpec<'a> {
    pub(crate) grammar: Grammar,
    pub(crate) templates: Sources,
    pub(crate) settings: &'a Settings,
    /// A parser with the same rules, whose weights and labels training starts from.
    pub(crate) from: Option<&'a Parser>,
}

impl BeamSpec<'_> {
    /// What reports of progress call it.
    fn step(&self) -> &'static str {
        if self.grammar.is_graph() { "graph" } else { "parser" }
    }

    /// Finds the mistakes in the grammar and the templates, without training. It returns how the
    /// templates use a network, if they have one.
    pub(crate) fn check(
        &self,
        train: &[Sentence],
        neural: &neural::Settings,
    ) -> Result<Option<NetworkUse>> {
        let engine = self.compile(train, Constants::stored(Vec::new()))?;
        let oracle = engine.oracle();
        if engine.network_inputs.is_some()
            && neural.oracle == Some(OracleKind::Dynamic)
            && !oracle.is_dynamic()
        {
            let name = engine.grammar.sources().name(0);
            let message =
                format!("{name} has no `cost` or `loss` clauses, so it has no dynamic oracle");
            return Err(Error::Invalid(message));
        }
        let is_static = neural.oracle.is_none_or(|kind| kind == OracleKind::Static);
        if engine.network_inputs.is_some() && engine.is_general() && !is_static {
            let message =
                "a network learns a grammar of the general engine from the static oracle only";
            return Err(Error::Invalid(message.to_owned()));
        }
        self.grammar.check_for_training()?;
        let usage = |NetworkInputs { is_alone, is_read_by_templates, .. }| NetworkUse {
            is_alone,
            is_read_by_templates,
        };
        Ok(engine.network_inputs.map(usage))
    }

    /// Trains on trees or parts of trees. It returns the network too, if the templates ask for one.
    pub(crate) fn train(
        &self,
        context: &TrainContext,
        network: &NetworkSpec,
    ) -> Result<(Parser, Option<Network>)> {
        let engine =
            &self.compile(context.train, Constants::of(context.train, context.clusters))?;
        let oracle = &engine.oracle();
        let examples = oracle.derive_treebank(context.train, context.observer)?;
        let untrained = self.untrained(engine.clone(), &examples, context);
        let mut training =
            PerceptronTraining { spec: self, context, oracle, examples, jackknifed: Vec::new() };
        let Some(inputs) = &engine.network_inputs else {
            if oracle.is_dynamic() && self.settings.width > 1 {
                let warning = "the grammar's dynamic oracle is not used: it needs `--beam 1`";
                context.observer.warn(warning);
            }
            return Ok((training.run_without_network(untrained)?, None));
        };

        let mut derivations = vec![None; context.train.len()];
        for (index, actions) in &training.examples {
            derivations[*index] = actions.as_deref();
        }
        let score = &mut |network: &Network| {
            untrained.dev_las(context, &network.parser_outputs(context.dev, context)?)
        };
        let network_training = NetworkTraining { engine, inputs, oracle, derivations };
        let (network, jackknifed) =
            network_training.run(context, network, DevScore { metric: DEV_LAS, score })?;
        if inputs.is_alone {
            return Ok((untrained, Some(network)));
        }

        // Beside a network, the perceptron learns from the treebank alone.
        let treebank = context.without_model_labelled();
        training.examples.retain(|&(index, _)| index < treebank.train.len());
        let mut training = PerceptronTraining { context: &treebank, jackknifed, ..training };
        let on_dev = network.parser_outputs(context.dev, context)?;
        let mut parser = training.run(&untrained, &on_dev)?;
        if !context.dev.is_empty() {
            parser.search_settings.network_weight =
                choose_network_weight(context.observer, |weight| {
                    parser.search_settings.network_weight = weight;
                    parser.dev_las(context, &on_dev)
                })?;
        }
        Ok((parser, Some(network)))
    }

    /// The parser whose weights are all zero.
    fn untrained(
        &self,
        mut engine: Engine,
        examples: &[Example],
        context: &TrainContext,
    ) -> Parser {
        if let Some(from) = self.from {
            engine.label_groups = from.engine.label_groups.clone();
        } else if engine.network_inputs.is_none() {
            // A network knows more about the kind of an arc than groups of labels could add.
            let taken = examples.iter().flat_map(|(_, actions)| actions.iter().flatten().copied());
            engine.label_groups =
                LabelGroups::learn(taken, &engine.machine.rules, engine.labels.len());
        }
        let network_weight =
            if engine.network_inputs.is_some() { self.settings.trust } else { 0.0 };
        let earlier = self.from.map(|from| &from.templates.selections);
        let selections = inherit_selections(earlier, self.step(), context);
        Parser {
            templates: BeamTemplates::new(&engine, selections),
            weights: freeze(&engine.class_counts().map(Perceptron::new), 0.0),
            search_settings: SearchSettings {
                network_weight,
                ..self.settings.search_settings(context.tradeoff)
            },
            calibration: Default::default(),
            engine,
        }
    }

    /// Compiles the engine, and fails if `self.from` has other rule names or another order of rules.
    fn compile(&self, train: &[Sentence], constants: Constants) -> Result<Engine> {
        let mut labels = Labels::for_training(self.from.map(Parser::labels), train)?;
        if self.grammar.is_graph() {
            labels.extend_with_graphs(train)?;
        }
        let engine =
            Engine::compile(self.grammar.clone(), self.templates.clone(), labels, constants)?;
        let names = |engine: &Engine| {
            Vec::from_iter(engine.machine.rules.iter().map(|rule| rule.name.clone()))
        };
        if let Some(from) = self.from.filter(|from| names(&from.engine) != names(&engine)) {
            let (old, new) = (from.grammar().name(0), engine.grammar.sources().name(0));
            let message =
                format!("a parser trained with {old} cannot go on with the rules of {new}");
            return Err(Error::Invalid(message));
        }
        Ok(engine)
    }
}

struct PerceptronTraining<'a> {
    spec: &'a BeamSpec<'a>,
    context: &'a TrainContext<'a>,
    oracle: &'a Oracle<'a>,
    examples: Vec<Example>,
    /// The network's output for each training sentence, if templates read its predictions.
    jackknifed: Vec<NetworkOutput>,
}

impl PerceptronTraining<'_> {
    /// As [`Self::run`], but it also saves the work that the context's trade-off allows.
    fn run_without_network(&mut self, mut untrained: Parser) -> Result<Parser> {
        let (BeamSpec { settings, from, .. }, context) = (self.spec, self.context);
        let Some(tradeoff) = context.tradeoff else { return self.run(&untrained, &[]) };
        if from.is_none() {
            let derived = |(index, actions): &'_ Example| Some((*index, actions.clone()?));
            let mut derived = Vec::from_iter(self.examples.iter().filter_map(derived));
            Random::new(context.seed).shuffle(&mut derived);
            let derived =
                Vec::from_iter(derived.iter().map(|(at, it)| (&context.train[*at], &it[..])));
            let selections = select_templates(&untrained.engine, &derived, tradeoff, context)?;
            untrained.engine.select(&selections);
            untrained.templates = BeamTemplates::new(&untrained.engine, selections);
        }
        let mut parser = self.run(&untrained, &[])?;
        if settings.threshold.is_none() {
            parser.fit_threshold(
                parser.search_settings.threshold * settings.slack.max(1.25),
                tradeoff,
                context,
            )?;
        }
        parser.fit_margins(untrained.templates, tradeoff, context)?;
        Ok(parser)
    }

    /// Gives `untrained` the best epoch's weights, and all its templates in one stage. `on_dev` is the network's output by dev sentence.
    fn run(&mut self, untrained: &Parser, on_dev: &[NetworkOutput]) -> Result<Parser> {
        let (BeamSpec { settings, from, .. }, context) = (self.spec, self.context);
        let (engine, selections) = (&untrained.engine, untrained.templates.selections.each_ref());
        let [templates, first_stage] = &[Selection::unstaged, Selection::first_stage]
            .map(|part| BeamTemplates::new(engine, selections.map(part)));
        let widths = engine.class_counts();
        let perceptrons = [MOVES, LABELS].map(|part| {
            Perceptron::starting_from(from.map(|old| &old.weights[part]), widths[part])
        });
        let (weights, clusters) = (TrainingWeights::new(templates, perceptrons), context.clusters);
        let word_dropout = WordDropout::new(engine, context.train, context.seed);
        let (search, buffers, attributes) = Default::default();
        let mut learner = Learner {
            engine,
            settings,
            search_settings: untrained.search_settings,
            clusters,
            weights,
            word_dropout,
            search,
            buffers,
            attributes,
        };
        let mut random = Random::new(context.seed);
        let score = &mut |parser: &Parser| parser.dev_las(context, on_dev);
        let frozen = |learner: &Learner| freeze(&learner.weights.perceptrons, settings.prune);
        let metric =
            if self.spec.grammar.is_graph() { "dev arcs from gold trees" } else { DEV_LAS };
        let epochs = Epochs::new(self.spec.step(), settings.epochs, context.observer);
        Epochs { scored: ScoredEpochs::SecondHalf, ..epochs }.run(
            &mut learner,
            |learner, epoch| self.epoch(learner, epoch, [templates, first_stage], &mut random),
            |learner| Parser {
                weights: frozen(learner),
                templates: templates.clone(),
                ..untrained.clone()
            },
            (!context.dev.is_empty()).then_some(DevScore { metric, score }),
        )
    }

    /// Most sentences are scored with `all` templates, and the others with the `first_stage` alone.
    fn epoch<'a>(
        &mut self,
        learner: &mut Learner<'a>,
        epoch: usize,
        [all, first_stage]: [&'a BeamTemplates; 2],
        random: &mut Random,
    ) -> Result<()> {
        let (settings, observer) = (self.spec.settings, self.context.observer);
        let explores = self.oracle.is_dynamic() && settings.width == 1;
        random.shuffle(&mut self.examples);
        // The weights of the first epochs are still far too small, and would only drag the average down.
        if epoch > 1 && epoch == settings.epochs / 4 {
            learner.weights.perceptrons.iter_mut().for_each(Perceptron::restart_average);
        }
        let mut unfinished = 0;
        for (done, (index, actions)) in self.examples.iter().enumerate() {
            observer.advance(self.spec.step(), done, self.examples.len())?;
            if !self.context.is_in_epoch(*index, epoch, settings.epochs) {
                continue;
            }
            for perceptron in &mut learner.weights.perceptrons {
                perceptron.drop_out(settings.dropout, random.next());
            }
            let is_cut =
                crate::hash::combine(epoch as u64, *index as u64) % 100 < FIRST_STAGE_PERCENT;
            learner.weights.templates = if is_cut { first_stage } else { all };
            let output = self.jackknifed.get(*index);
            learner.load_network(output.and_then(|output| output.actions.as_ref()));
            let sentence = &self.context.train[*index];
            match actions {
                Some(actions) if explores => {
                    match learner.explore(self.oracle, sentence, actions, epoch > 1) {
                        Err(Failure::Error(error)) => return Err(error),
                        result => unfinished += usize::from(result.is_err()),
                    }
                }
                Some(actions) => learner.learn(sentence, actions, observer)?,
                None => learner.learn_partial(sentence, observer)?,
            }
            learner.weights.perceptrons.iter_mut().for_each(Perceptron::tick);
        }
        if unfinished > 0 {
            observer
                .warn(format!("the dynamic oracle reached its limit in {unfinished} sentences"));
        }
        Ok(())
    }
}

impl Parser {
    fn dev_las(&self, context: &TrainContext, network: &[NetworkOutput]) -> Result<f64> {
        let parse = |_, sentence: &mut _, request: &Request, worker: &mut _| {
            self.parse(sentence, request, worker)
        };
        if self.is_graph() { dev_elas(context, parse) } else { dev_las(context, network, parse) }
    }
}

/// Averages and quantises the weights. Moves and labels share one unit, as their scores are added.
fn freeze(weights: &BeamWeights<Perceptron>, prune: f32) -> BeamWeights<WeightTable> {
    let unit = weights.iter().map(Perceptron::largest_scale).fold(f32::INFINITY, f32::min);
    let (moves, labels) =
        rayon::join(|| weights[MOVES].freeze(unit, prune), || weights[LABELS].freeze(unit, prune));
    [moves, labels]
}
