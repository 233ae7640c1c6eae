//! The tuner, which runs trials and keeps the best.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::distinct::DistinctTrials;
use super::journal::Journal;
use super::space::{self, Dimension};
use super::{Trial, Tuning, task};
use crate::config::{Config, Step};
use crate::corpus::{Metric, Sentence};
use crate::error::{Error, Result};
use crate::learn::Fold;
use crate::model::Model;
use crate::progress::{Event, Filter, Observer};
use crate::train::{Trainer, Treebanks, keep_trees, supports};

/// Speed is that of the quickest of several runs over dev: at least so many, for at least so long.
const MIN_TIMINGS: (usize, Duration) = (3, Duration::from_millis(100));

/// Searches for the settings that suit a treebank.
///
/// ```
/// use dyparse::{Config, Silent, Trainer, Tuner, read_conllu};
///
/// let treebank = read_conllu("data/sample-train.conllu", &Silent)?;
/// let config = Config::from_toml("only = ['parser']\nepochs = 2")?;
/// let tuner = Tuner::new(Trainer::new(config, treebank)).folds(2);
/// let tuning = tuner.vary("grammar=arc-eager,attardi")?.tune(&Silent)?;
/// assert_eq!(tuning.trials.len(), 3);
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone)]
pub struct Tuner {
    pub(super) trainer: Trainer,
    dimensions: Vec<Dimension>,
    budget: Duration,
    trials: Range<usize>,
    folds: usize,
    journal: Option<PathBuf>,
}

/// How some settings did. There is no one model of a cross-validation.
pub(super) struct Outcome {
    pub(super) las: f64,
    pub(super) words_per_second: f64,
    pub(super) model: Option<Model>,
    /// The groups of templates that made a difference to the parser, in any fold.
    pub(super) groups_in_use: Vec<String>,
}

impl Tuner {
    /// A tuning that starts from the data and settings of `trainer`.
    pub fn new(trainer: Trainer) -> Self {
        let (budget, trials) = (Duration::from_secs(3600), 0..usize::MAX);
        Self { trainer, dimensions: Vec::new(), budget, trials, folds: 5, journal: None }
    }

    /// Stops after this long, instead of an hour. The first trial is always finished.
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// Runs only the trials with these numbers.
    pub fn trials(self, trials: Range<usize>) -> Self {
        Self { trials, ..self }
    }

    /// Without dev sentences, cross-validates in this many parts instead of 5.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// Keeps finished trials in this folder, and does not run those that it holds.
    pub fn journal(self, folder: impl Into<PathBuf>) -> Self {
        Self { journal: Some(folder.into()), ..self }
    }

    /// Tries the values of `key=one,other`, in place of the standard search. It can be repeated,
    /// and each combination is tried once.
    pub fn vary(mut self, values: &str) -> Result<Self> {
        self.dimensions.push(Dimension::parse(values, &self.trainer.config)?);
        Ok(self)
    }

    /// Runs trials until the budget or the settings are used up.
    pub fn tune(&self, observer: &dyn Observer) -> Result<Tuning> {
        self.check()?;
        let deadline = Instant::now().checked_add(self.budget);
        let dimensions = if self.dimensions.is_empty() {
            &space::standard(&self.trainer)?
        } else {
            &self.dimensions
        };
        let data = task::data(&self.trainer, self.folds)?;
        let journal = self.journal.as_deref().map(Journal::open).transpose()?;
        let (mut trials, mut best): (Vec<Trial>, Option<Model>) = (Vec::new(), None);
        let mut distinct = DistinctTrials::new(&self.trainer);
        let planned = space::trials(dimensions).filter(|changes| {
            self.config(changes).map_or(true, |config| distinct.is_new(&config, changes))
        });
        for (number, changes) in planned.enumerate().take(self.trials.end).skip(self.trials.start) {
            let task = task::name(data, &self.config(&changes)?)?;
            let known =
                journal.as_ref().map(|journal| journal.find(number, &task)).transpose()?.flatten();
            let (fresh, first) = (known.is_none(), trials.is_empty());
            let (trial, model) = match known {
                Some(trial) => (trial, None),
                None => match self.run(
                    number,
                    changes,
                    &quiet(observer, first).until(deadline.filter(|_| !first)),
                ) {
                    Err(Error::Cancelled) if !observer.cancelled() => break,
                    Err(Error::Invalid(cause)) if !first => {
                        observer.warn(format!("trial {number} is left out: {cause}"));
                        continue;
                    }
                    result => result?,
                },
            };
            let place = trials.partition_point(|other| other.las >= trial.las);
            if let Some(journal) = journal.as_ref().filter(|_| fresh) {
                if let Some(model) = model.as_ref().filter(|_| place == 0) {
                    journal.keep(number, model, trials.first().map(|beaten| beaten.number))?;
                }
                journal.record(&trial, task)?;
            }
            let when = if fresh { "" } else { " (run before)" };
            observer.note(
                format!("trial {number}{when}: LAS {:.2}  {}", trial.las, trial.changes.join(" "))
                    .trim_end(),
            );
            best = if place == 0 { model } else { best };
            trials.insert(place, trial);
        }
        if !self.dimensions.is_empty() {
            distinct.warn_of_unused_settings(observer);
        }
        let winner = trials
            .first()
            .ok_or_else(|| Error::Invalid(format!("there is no trial {}", self.trials.start)))?;
        let config = self.config(&winner.changes)?;
        if let (None, Some(journal)) = (&best, &journal) {
            best = journal.model(winner.number)?;
        }
        let train = || {
            Trainer { config: config.clone(), ..self.trainer.clone() }
                .train(&quiet(observer, false))
        };
        Ok(Tuning { model: best.map_or_else(train, Ok)?, trials, config })
    }

    pub(super) fn check(&self) -> Result<()> {
        let Trainer { config, treebanks: Treebanks { train, dev, .. }, .. } = &self.trainer;
        supports(train, Step::Parser)?;
        if config.only.as_ref().is_some_and(|steps| !steps.contains(&Step::Parser)) {
            Err(Error::Invalid("tuning selects on LAS, so it must train the parser".to_owned()))
        } else if dev.is_none() && !(2..=train.len()).contains(&self.folds) {
            Err(Error::Invalid(format!(
                "{} sentences cannot be split into {} folds",
                train.len(),
                self.folds
            )))
        } else {
            Ok(())
        }
    }

    fn config(&self, changes: &[String]) -> Result<Config> {
        let mut config = self.trainer.config.clone();
        changes.iter().try_for_each(|change| config.assign(change).map(drop)).map(|()| config)
    }

    fn run(
        &self,
        number: usize,
        changes: Vec<String>,
        observer: &dyn Observer,
    ) -> Result<(Trial, Option<Model>)> {
        let start = Instant::now();
        let Outcome { las, words_per_second, model, .. } =
            self.assess(&self.config(&changes)?, observer)?;
        Ok((
            Trial {
                number,
                changes,
                las,
                words_per_second,
                seconds: start.elapsed().as_secs_f64(),
            },
            model,
        ))
    }

    /// Trains with `config`, and scores on dev or else on each fold in turn.
    pub(super) fn assess(&self, config: &Config, observer: &dyn Observer) -> Result<Outcome> {
        let (mut las, mut words, mut seconds) = (0.0, 0.0, 0.0);
        let mut groups_in_use = Vec::new();
        let mut train_and_score = |train: Vec<Sentence>, mut held: Vec<Sentence>| {
            keep_trees(&mut held, config.skip_invalid, observer)?;
            let treebanks = Treebanks { train, ..self.trainer.treebanks.clone() };
            let model = Trainer { config: config.clone(), treebanks, ..self.trainer.clone() }
                .train(observer)?;
            groups_in_use.extend(model.0.parser.iter().flat_map(|parser| parser.groups_in_use()));
            let (mut quickest, count) =
                (f64::INFINITY, held.iter().flat_map(Sentence::words).count() as f64);
            let (mut score, mut rounds, timing) = (0.0, 0, ThreadTime::now());
            while rounds < MIN_TIMINGS.0 || timing.elapsed() < MIN_TIMINGS.1 {
                rounds += 1;
                // Evaluation runs on this thread, so other work on the machine is not counted.
                let start = ThreadTime::now();
                score = model.evaluate_whole(&held)?.score(Metric::Las).f1();
                quickest = quickest.min(start.elapsed().as_secs_f64());
            }
            (las, words, seconds) = (las + score * count, words + count, seconds + quickest);
            Ok::<_, Error>(model)
        };
        let Treebanks { train, dev, .. } = &self.trainer.treebanks;
        let model =
            dev.as_ref().map(|dev| train_and_score(train.clone(), dev.clone())).transpose()?;
        for fold in Fold::contiguous(train.len(), self.folds).iter().filter(|_| dev.is_none()) {
            let (rest, held) = fold.split(train);
            train_and_score(rest, held)?;
        }
        Ok(Outcome {
            las: las / words.max(1.0),
            words_per_second: words / seconds.max(1e-9),
            model,
            groups_in_use,
        })
    }
}

/// Passes on the progress of a trial, but not its notes. Only the first trial passes on warnings,
/// because all trials would give the same ones.
pub(super) fn quiet(observer: &dyn Observer, is_first: bool) -> Filter<'_> {
    Filter::new(
        observer,
        if is_first {
            |event| matches!(event, Event::Advance { .. } | Event::Warning(_))
        } else {
            |event| matches!(event, Event::Advance { .. })
        },
    )
}
