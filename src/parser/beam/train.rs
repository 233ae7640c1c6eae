//! Trains a beam parser: oracles first, then epochs of the perceptron, of which dev picks one.

use std::sync::Arc;

use super::engine::Engine;
use super::learn::Learner;
use super::linear::{Bundles, Model};
use super::neural::teach;
use super::parser::{Parser, Request, Worker};
use super::settings::{Pruning, Settings};
use crate::corpus::{Labels, Sentence};
use crate::error::{Error, Result};
use crate::linear::{Perceptron, Table};
use crate::neural::{self, Course, Network, NetworkUse, OracleKind, attachment_score};
use crate::progress::{Event, Observer};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Constants;
use crate::transition::{Failure, Grammar, Oracle};

const STEP: &str = "parser";

/// What a training starts from.
pub(crate) struct Recipe<'a> {
    pub(crate) grammar: Grammar,
    pub(crate) features: Sources,
    pub(crate) settings: &'a Settings,
    /// A parser with the same rules, whose weights and labels are the starting point.
    pub(crate) from: Option<&'a Parser>,
}

impl Parser {
    /// Finds the mistakes in a recipe without training, and tells how it uses a network, if it has one.
    pub(crate) fn check(
        train: &[Sentence],
        recipe: Recipe,
        neural: &neural::Settings,
    ) -> Result<Option<NetworkUse>> {
        let engine = compile(train, recipe, Constants::stored(Vec::new()))?;
        let Some(wiring) = &engine.wiring else { return Ok(None) };
        let oracle = Oracle::new(&engine.grammar, &engine.machine, &engine.labels);
        if neural.oracle == Some(OracleKind::Dynamic) && !oracle.is_dynamic() {
            let name = engine.grammar.sources().name(0);
            let message =
                format!("{name} has no `cost` or `loss` clauses, so it has no dynamic oracle");
            return Err(Error::Invalid(message));
        }
        Ok(Some(NetworkUse { is_alone: wiring.alone, is_consulted: wiring.consulted }))
    }

    /// Trains on the sentences of `course`, which are trees or parts of trees, with a network if
    /// the templates ask for one. It keeps the epoch that is best on `dev`, or the last if that is empty.
    pub(crate) fn train(course: &Course, dev: &[Sentence], recipe: Recipe) -> Result<Self> {
        let Course { train, seed, observer, .. } = *course;
        let (settings, mut random) = (recipe.settings, Random::new(seed));
        settings.check()?;
        let (engine, model) = begin(train, recipe)?;
        let oracle = Oracle::new(&engine.grammar, &engine.machine, &engine.labels);
        let mut examples = oracle.derive_treebank(train, observer)?;
        let explores = oracle.is_dynamic() && settings.width == 1;
        if oracle.is_dynamic() && !explores && engine.wiring.is_none() {
            observer.warn("the grammar's dynamic oracle is not used: it needs `--beam 1`");
        }
        let bundles = Bundles::new(&engine);
        let trust = if engine.wiring.is_some() { settings.trust } else { 0.0 };
        let assemble = |model, network| Self {
            engine: engine.clone(),
            bundles: bundles.clone(),
            model,
            pruning: Pruning { trust, ..settings.pruning() },
            calibration: Default::default(),
            network,
        };
        let (mut network, mut unseen) = (None, Vec::new());
        if let Some(wiring) = &engine.wiring {
            let empty = [engine.moves.len(), engine.labels.len()].map(Perceptron::new);
            let alone = |network: Network| assemble(freeze(&empty, 0.0), Some(network.into()));
            let mut derivations = vec![None; train.len()];
            examples.iter().for_each(|(index, actions)| derivations[*index] = actions.as_deref());
            let judge = &mut |network: &Network| alone(network.clone()).accuracy(dev, observer);
            let taught = teach((&engine, wiring), &oracle, &derivations, course, judge)?;
            if wiring.alone {
                return Ok(alone(taught.0));
            }
            (network, unseen) = (Some(Arc::new(taught.0)), taught.1);
        }
        let mut learner = Learner::new(&engine, &bundles, settings, model);
        let mut best: Option<(f64, Self)> = None;
        for epoch in 1..=settings.epochs {
            random.shuffle(&mut examples);
            let mut unfinished = 0;
            for (done, (index, actions)) in examples.iter().enumerate() {
                observer.advance(STEP, done, examples.len())?;
                learner
                    .model
                    .iter_mut()
                    .for_each(|part| part.drop_out(settings.dropout, random.next()));
                learner.guide(unseen.get(*index));
                let sentence = &train[*index];
                match actions {
                    Some(actions) if explores => {
                        match learner.explore(&oracle, sentence, actions, epoch > 1) {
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
                observer.warn(format!(
                    "the dynamic oracle reached its limit in {unfinished} sentences"
                ));
            }
            if dev.is_empty() && epoch < settings.epochs {
                continue;
            }
            let parser = assemble(freeze(&learner.model, settings.prune), network.clone());
            let score = parser.accuracy(dev, observer)?;
            observer.event(Event::Epoch {
                step: STEP,
                epoch,
                epochs: settings.epochs,
                metric: "dev LAS",
                score,
            });
            if best.as_ref().is_none_or(|(best, _)| score >= *best) {
                best = Some((score, parser));
            }
        }
        let (_, mut parser) = best.expect("there is at least one epoch");
        if network.is_some() && !dev.is_empty() {
            parser.pruning.trust = course.choose_trust(|trust| {
                parser.pruning.trust = trust;
                parser.accuracy(dev, observer)
            })?;
        }
        Ok(parser)
    }

    /// The share of the given arcs of `dev` that it finds, in percent. Label subtypes do not count.
    fn accuracy(&self, dev: &[Sentence], observer: &dyn Observer) -> Result<f64> {
        attachment_score(dev, Worker::default, |worker, _, sentence| {
            self.parse(sentence, &Request::default(), worker, observer)
        })
    }
}

/// Compiles the engine. One that goes on from an earlier parser must have that one's rules.
fn compile(train: &[Sentence], recipe: Recipe, constants: Constants) -> Result<Engine> {
    let Recipe { grammar, features, from, .. } = recipe;
    let Some(from) = from else {
        return Engine::compile(grammar, features, Labels::collect(train)?, constants);
    };
    let mut labels = from.engine.labels.clone();
    labels.extend(train)?;
    let engine = Engine::compile(grammar, features, labels, constants)?;
    let names = |engine: &Engine| {
        engine.machine.rules.iter().map(|rule| rule.name.clone()).collect::<Vec<_>>()
    };
    if names(&engine) != names(&from.engine) {
        let (old, new) = (from.grammar().name(0), engine.grammar.sources().name(0));
        return Err(Error::Invalid(format!(
            "a parser trained with {old} cannot go on with the rules of {new}"
        )));
    }
    Ok(engine)
}

/// The engine, and the weights that training starts with.
fn begin(train: &[Sentence], recipe: Recipe) -> Result<(Engine, Model<Perceptron>)> {
    let from = recipe.from;
    let engine = compile(train, recipe, Constants::of(train))?;
    let widths = [engine.moves.len(), engine.labels.len()];
    let start = |part: usize| match from {
        Some(from) => Perceptron::resume(&from.model[part], widths[part]),
        None => Perceptron::new(widths[part]),
    };
    Ok((engine, [0, 1].map(start)))
}

fn freeze(model: &Model<Perceptron>, prune: f32) -> Model<Table> {
    let unit = model.iter().map(Perceptron::finest_unit).fold(f32::INFINITY, f32::min);
    let (moves, labels) =
        rayon::join(|| model[0].freeze(unit, prune), || model[1].freeze(unit, prune));
    [moves, labels]
}
