//! Trains a beam parser: oracles first, then epochs of the perceptron, of which dev picks one.

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::engine::Engine;
use super::learn::Learner;
use super::linear::{Bundles, Model};
use super::parser::{Parser, Request, Worker};
use super::settings::Settings;
use crate::corpus::Labels;
use crate::linear::{Perceptron, Table};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Constants;
use crate::transition::{Action, Failure, Grammar, Oracle};
use crate::{Error, Event, Observer, Result, Sentence};

const STEP: &str = "parser";

/// What a training starts from.
pub(crate) struct Recipe<'a> {
    pub(crate) grammar: Grammar,
    pub(crate) features: Sources,
    pub(crate) settings: &'a Settings,
    pub(crate) seed: u64,
    /// A parser with the same rules, whose weights and labels are the starting point.
    pub(crate) from: Option<&'a Parser>,
}

/// A training sentence with the oracle's derivation, or without one if its tree is partial.
type Example<'a> = (&'a Sentence, Option<Vec<Action>>);

impl Parser {
    /// The sentences of `train` are trees, or parts of trees.
    pub(crate) fn train(
        train: &[Sentence],
        dev: &[Sentence],
        recipe: Recipe,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (settings, mut random) = (recipe.settings, Random::new(recipe.seed));
        settings.check()?;
        let (engine, model) = begin(train, recipe)?;
        let oracle = Oracle::new(&engine.grammar, &engine.machine, &engine.labels);
        let mut examples = examples(&engine, &oracle, train, observer)?;
        let explores = oracle.is_dynamic() && settings.width == 1;
        if oracle.is_dynamic() && !explores {
            observer.warn("the grammar's dynamic oracle is not used: it needs `--beam 1`");
        }
        let bundles = Bundles::new(&engine);
        let mut learner = Learner::new(&engine, &bundles, settings, model);
        let mut best: Option<(f64, Self)> = None;
        for epoch in 1..=settings.epochs {
            random.shuffle(&mut examples);
            let mut unfinished = 0;
            for (done, (sentence, actions)) in examples.iter().enumerate() {
                observer.advance(STEP, done, examples.len())?;
                learner
                    .model
                    .iter_mut()
                    .for_each(|part| part.drop_out(settings.dropout, random.next()));
                match actions {
                    Some(actions) if explores => {
                        match learner.explore(&oracle, sentence, actions, epoch > 1) {
                            Err(Failure::Error(error)) => return Err(error),
                            result => unfinished += usize::from(result.is_err()),
                        }
                    }
                    Some(actions) => learner.learn(sentence, actions),
                    None => learner.learn_partial(sentence),
                }
                learner.model.iter_mut().for_each(Perceptron::tick);
            }
            if unfinished > 0 {
                observer.warn(format!(
                    "the dynamic oracle reached its limit in {unfinished} sentences"
                ));
            }
            let model = freeze(&learner.model, settings.prune);
            let parser = Self {
                engine: engine.clone(),
                bundles: bundles.clone(),
                model,
                pruning: settings.pruning(),
            };
            let score = parser.accuracy(dev);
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
        Ok(best.expect("there is at least one epoch").1)
    }

    /// The share of the given arcs of `dev` that it finds, in percent. Label subtypes do not count.
    fn accuracy(&self, dev: &[Sentence]) -> f64 {
        let count = |worker: &mut Worker, gold: &Sentence| {
            let mut parsed = gold.clone();
            self.parse(&mut parsed, &Request::default(), worker);
            let pairs =
                gold.words.iter().zip(&parsed.words).filter(|(gold, _)| gold.head.is_some());
            pairs.fold((0, 0), |(right, all), (gold, parsed)| {
                let label = gold.deprel == "_"
                    || gold.deprel.split(':').next() == parsed.deprel.split(':').next();
                (right + usize::from(label && gold.head == parsed.head), all + 1)
            })
        };
        let counts = dev.par_iter().map_init(Worker::default, count);
        let (right, all) = counts.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        100.0 * right as f64 / all.max(1) as f64
    }
}

fn begin(train: &[Sentence], recipe: Recipe) -> Result<(Engine, Model<Perceptron>)> {
    let Recipe { grammar, features, from, .. } = recipe;
    let Some(from) = from else {
        let engine =
            Engine::compile(grammar, features, Labels::collect(train)?, Constants::of(train))?;
        let model = [engine.moves.len(), engine.labels.len()].map(Perceptron::new);
        return Ok((engine, model));
    };
    let mut labels = from.engine.labels.clone();
    labels.extend(train)?;
    let engine = Engine::compile(grammar, features, labels, Constants::of(train))?;
    let names = |engine: &Engine| {
        engine.machine.rules.iter().map(|rule| rule.name.clone()).collect::<Vec<_>>()
    };
    if names(&engine) != names(&from.engine) {
        let (old, new) = (from.grammar().name(0), engine.grammar.sources().name(0));
        return Err(Error::Invalid(format!(
            "a parser trained with {old} cannot go on with the rules of {new}"
        )));
    }
    let widths = [engine.moves.len(), engine.labels.len()];
    let model = [0, 1].map(|part| Perceptron::resume(&from.model[part], widths[part]));
    Ok((engine, model))
}

/// Derives each whole tree, lifting arcs where the grammar cannot build them, and reports the counts.
fn examples<'a>(
    engine: &Engine,
    oracle: &Oracle,
    train: &'a [Sentence],
    observer: &dyn Observer,
) -> Result<Vec<Example<'a>>> {
    let derive = |sentence: &'a Sentence| {
        if observer.cancelled() {
            return Err(Error::Cancelled);
        } else if sentence.words.iter().any(|word| word.head.is_none() || word.deprel == "_") {
            return Ok(Some(((sentence, None), 0)));
        }
        let derived = oracle.derive_lifting(sentence)?;
        Ok(derived.map(|(actions, lifts)| ((sentence, Some(actions)), lifts)))
    };
    // Collecting every result first makes the error that is reported the earliest one.
    let derived: Vec<Result<_>> = train.par_iter().map(derive).collect();
    let derived = derived.into_iter().collect::<Result<Vec<_>>>()?;
    let (examples, lifts): (Vec<Example>, Vec<usize>) = derived.into_iter().flatten().unzip();
    let name = engine.grammar.sources().name(0);
    if examples.is_empty() {
        return Err(Error::Invalid(format!("{name} derives none of the training trees")));
    }
    if let trees @ 1.. = lifts.iter().filter(|&&arcs| arcs > 0).count() {
        let (arcs, all) = (lifts.iter().sum::<usize>(), train.len());
        observer.note(format!(
            "{STEP}: {trees} of {all} trees were lifted ({arcs} arcs) for {name} to derive them"
        ));
    }
    if let lost @ 1.. = train.len() - examples.len() {
        observer.warn(format!(
            "{name} cannot derive {lost} training trees even when lifted; they are left out"
        ));
    }
    Ok(examples)
}

fn freeze(model: &Model<Perceptron>, prune: f32) -> Model<Table> {
    let unit = model.iter().map(Perceptron::finest_unit).fold(f32::INFINITY, f32::min);
    let (moves, labels) =
        rayon::join(|| model[0].freeze(unit, prune), || model[1].freeze(unit, prune));
    [moves, labels]
}
