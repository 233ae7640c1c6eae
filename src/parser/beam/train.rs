//! Trains a beam parser: first the oracle derives each tree, then the network is trained if the
//! templates have one, and last the perceptron.

use super::engine::Engine;
use super::learn::Learner;
use super::linear::{Bundles, Model};
use super::neural::NetworkTraining;
use super::parser::Parser;
use super::settings::{Pruning, Settings};
use crate::corpus::{Labels, Sentence};
use crate::error::{Error, Result};
use crate::learn::{DevScore, Epochs, TrainContext};
use crate::linear::{Perceptron, Table};
use crate::neural::{self, Network, NetworkOutput, NetworkSpec, NetworkUse, OracleKind};
use crate::parser::dev_eval::{DEV_LAS, choose_network_weight, dev_las};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Constants;
use crate::transition::{Action, Failure, Grammar, Oracle};

const STEP: &str = "parser";

/// The index of a training sentence, and the oracle's derivation of its tree unless that is partial.
type Example = (usize, Option<Vec<Action>>);

/// The beam parser that is to be trained.
#[derive(Clone)]
pub(crate) struct BeamSpec<'a> {
    pub(crate) grammar: Grammar,
    pub(crate) templates: Sources,
    pub(crate) settings: &'a Settings,
    /// A parser with the same rules, whose weights and labels training starts from.
    pub(crate) from: Option<&'a Parser>,
}

impl BeamSpec<'_> {
    /// Finds the mistakes in the grammar and the templates, without training. It returns how the
    /// templates use a network, if they have one.
    pub(crate) fn check(
        &self,
        train: &[Sentence],
        neural: &neural::Settings,
    ) -> Result<Option<NetworkUse>> {
        let engine = self.compile(train, Constants::stored(Vec::new()))?;
        let oracle = Oracle::new(&engine.grammar, &engine.machine, &engine.labels);
        if engine.wiring.is_some()
            && neural.oracle == Some(OracleKind::Dynamic)
            && !oracle.is_dynamic()
        {
            let name = engine.grammar.sources().name(0);
            let message =
                format!("{name} has no `cost` or `loss` clauses, so it has no dynamic oracle");
            return Err(Error::Invalid(message));
        }
        self.grammar.check_for_training()?;
        let wiring = engine.wiring.as_ref();
        Ok(wiring
            .map(|wiring| NetworkUse { is_alone: wiring.alone, is_consulted: wiring.consulted }))
    }

    /// Trains on trees or parts of trees. It returns the network too, if the templates ask for one.
    pub(crate) fn train(
        &self,
        context: &TrainContext,
        network: &NetworkSpec,
    ) -> Result<(Parser, Option<Network>)> {
        let untrained = self.untrained(context)?;
        let engine = &untrained.engine;
        let oracle = &Oracle::new(&engine.grammar, &engine.machine, &engine.labels);
        let examples = oracle.derive_treebank(context.train, context.observer)?;
        let mut training =
            PerceptronTraining { spec: self, context, oracle, examples, jackknifed: Vec::new() };
        let Some(wiring) = &engine.wiring else {
            if oracle.is_dynamic() && self.settings.width > 1 {
                context
                    .observer
                    .warn("the grammar's dynamic oracle is not used: it needs a beam of 1");
            }
            return Ok((training.run(&untrained, &[])?, None));
        };

        let mut derivations = vec![None; context.train.len()];
        training
            .examples
            .iter()
            .for_each(|(index, actions)| derivations[*index] = actions.as_deref());
        let score = &mut |network: &Network| {
            untrained.dev_las(context, &network.parser_outputs(context.dev, context)?)
        };
        let (network, jackknifed) = NetworkTraining { engine, wiring, oracle, derivations }.run(
            context,
            network,
            DevScore { metric: DEV_LAS, score },
        )?;
        if wiring.alone {
            return Ok((untrained.clone(), Some(network)));
        }

        training.jackknifed = jackknifed;
        let on_dev = network.parser_outputs(context.dev, context)?;
        let mut parser = training.run(&untrained, &on_dev)?;
        if !context.dev.is_empty() {
            parser.pruning.trust = choose_network_weight(context.observer, |weight| {
                parser.pruning.trust = weight;
                parser.dev_las(context, &on_dev)
            })?;
        }
        Ok((parser, Some(network)))
    }

    /// The parser whose weights are all zero.
    fn untrained(&self, context: &TrainContext) -> Result<Parser> {
        let engine = self.compile(context.train, Constants::of(context.train, context.clusters))?;
        let trust = if engine.wiring.is_some() { self.settings.trust } else { 0.0 };
        Ok(Parser {
            bundles: Bundles::new(&engine),
            model: freeze(&[engine.moves.len(), engine.labels.len()].map(Perceptron::new), 0.0),
            pruning: Pruning { trust, ..self.settings.pruning() },
            calibration: Default::default(),
            engine,
        })
    }

    /// Compiles the engine. If training starts from an earlier parser, the rules must be that one's.
    fn compile(&self, train: &[Sentence], constants: Constants) -> Result<Engine> {
        let labels = Labels::for_training(self.from.map(Parser::labels), train)?;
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

/// What the perceptron learns from.
struct PerceptronTraining<'a> {
    spec: &'a BeamSpec<'a>,
    context: &'a TrainContext<'a>,
    oracle: &'a Oracle<'a>,
    examples: Vec<Example>,
    /// The network's output for each training sentence, if templates read its predictions.
    jackknifed: Vec<NetworkOutput>,
}

impl PerceptronTraining<'_> {
    /// Gives `untrained` the weights of the best epoch. `on_dev` is the network's output for the dev sentences.
    fn run(&mut self, untrained: &Parser, on_dev: &[NetworkOutput]) -> Result<Parser> {
        let (BeamSpec { settings, from, .. }, context) = (self.spec, self.context);
        let Parser { engine, bundles, .. } = untrained;
        let widths = [engine.moves.len(), engine.labels.len()];
        let weights = [0, 1]
            .map(|part| Perceptron::starting_from(from.map(|old| &old.model[part]), widths[part]));
        let mut learner = Learner::new(engine, bundles, settings, context.clusters, weights);
        let mut random = Random::new(context.seed);
        let score = &mut |parser: &Parser| parser.dev_las(context, on_dev);
        Epochs::new(STEP, settings.epochs, context.observer).run(
            &mut learner,
            |learner, epoch| self.epoch(learner, epoch, &mut random),
            |learner| Parser { model: freeze(&learner.model, settings.prune), ..untrained.clone() },
            (!context.dev.is_empty()).then_some(DevScore { metric: DEV_LAS, score }),
        )
    }

    fn epoch(&mut self, learner: &mut Learner, epoch: usize, random: &mut Random) -> Result<()> {
        let (settings, observer) = (self.spec.settings, self.context.observer);
        let explores = self.oracle.is_dynamic() && settings.width == 1;
        random.shuffle(&mut self.examples);
        let mut unfinished = 0;
        for (done, (index, actions)) in self.examples.iter().enumerate() {
            observer.advance(STEP, done, self.examples.len())?;
            learner
                .model
                .iter_mut()
                .for_each(|part| part.drop_out(settings.dropout, random.next()));
            learner.guide(self.jackknifed.get(*index).and_then(|output| output.actions.as_ref()));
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
            learner.model.iter_mut().for_each(Perceptron::tick);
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
        dev_las(context, network, |_, sentence, request, worker| {
            self.parse(sentence, request, worker)
        })
    }
}

fn freeze(model: &Model<Perceptron>, prune: f32) -> Model<Table> {
    let unit = model.iter().map(Perceptron::finest_unit).fold(f32::INFINITY, f32::min);
    let (moves, labels) =
        rayon::join(|| model[0].freeze(unit, prune), || model[1].freeze(unit, prune));
    [moves, labels]
}
