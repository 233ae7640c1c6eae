//! The tuner, which runs trials and keeps the best.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::distinct::DistinctTrials;
use super::journal::Journal;
use super::space::{self, Dimension};
use super::{Trial, Tuning, fingerprint};
use crate::config::{Config, Step};
use crate::corpus::{Metric, Sentence, count_words};
use crate::error::{Error, Result};
use crate::learn::Fold;
use crate::model::Model;
use crate::progress::{Event, Filter, Observer};
use crate::train::{Trainer, Treebanks, keep_trees, supports};

/// Speed comes from the quickest run over dev. Runs repeat until both of these minimums are reached.
const MIN_TIMED_RUNS: usize = 3;
const MIN_TIMING: Duration = Duration::from_millis(100);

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

/// How some settings did on held-out sentences.
pub(super) struct Measurement {
    pub(super) las: f64,
    pub(super) words_per_second: f64,
    /// It is `None` after a cross-validation, which trains a model for each fold.
    model: Option<Model>,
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
        let data = fingerprint::of_data(&self.trainer, self.folds)?;
        let journal = self.journal.as_deref().map(Journal::open).transpose()?;
        let (mut trials, mut best): (Vec<Trial>, Option<Model>) = (Vec::new(), None);
        let mut distinct = DistinctTrials::new(&self.trainer);
        let planned = space::trials(dimensions).filter(|changes| {
            self.config(changes).map_or(true, |config| distinct.is_new(&config, changes))
        });
        for (number, changes) in planned.enumerate().take(self.trials.end).skip(self.trials.start) {
            let fingerprint = fingerprint::of_trial(data, &self.config(&changes)?)?;
            let known =
                journal.as_ref().map_or(Ok(None), |folder| folder.find(number, &fingerprint))?;
            let (is_new, is_first) = (known.is_none(), trials.is_empty());
            let trial_observer = quiet(observer, is_first).until(deadline.filter(|_| !is_first));
            let (trial, model) = match known {
                Some(trial) => (trial, None),
                None => match self.run(number, changes, &trial_observer) {
                    Err(Error::Cancelled) if !observer.cancelled() => break,
                    Err(Error::Invalid(cause)) if !is_first => {
                        observer.warn(format!("trial {number} is left out: {cause}"));
                        continue;
                    }
                    result => result?,
                },
            };
            let rank = trials.partition_point(|other| other.las >= trial.las);
            if let Some(journal) = journal.as_ref().filter(|_| is_new) {
                if let Some(model) = model.as_ref().filter(|_| rank == 0) {
                    journal.keep(number, model, trials.first().map(|beaten| beaten.number))?;
                }
                journal.record(&trial, fingerprint)?;
            }
            let when = if is_new { "" } else { " (run before)" };
            let line =
                format!("trial {number}{when}: LAS {:.2}  {}", trial.las, trial.changes.join(" "));
            observer.note(line.trim_end());
            best = if rank == 0 { model } else { best };
            trials.insert(rank, trial);
        }
        if !self.dimensions.is_empty() {
            distinct.warn_of_unused_settings(observer);
        }
        let Some(winner) = trials.first() else {
            return Err(Error::Invalid(format!("there is no trial {}", self.trials.start)));
        };
        let config = self.config(&winner.changes)?;
        if let (None, Some(journal)) = (&best, &journal) {
            best = journal.model(winner.number)?;
        }
        let trainer = || Trainer { config: config.clone(), ..self.trainer.clone() };
        let model = best.map_or_else(|| trainer().train(&quiet(observer, false)), Ok)?;
        Ok(Tuning { model, trials, config })
    }

    pub(super) fn check(&self) -> Result<()> {
        let Trainer { config, treebanks: Treebanks { train, dev, .. }, .. } = &self.trainer;
        let (sentences, folds) = (train.len(), self.folds);
        supports(train, Step::Parser)?;
        if config.only.as_ref().is_some_and(|steps| !steps.contains(&Step::Parser)) {
            Err(Error::Invalid("tuning selects on LAS, so it must train the parser".to_owned()))
        } else if dev.is_none() && !(2..=sentences).contains(&folds) {
            Err(Error::Invalid(format!("{sentences} sentences cannot be split into {folds} folds")))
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
        let Measurement { las, words_per_second, model, .. } =
            self.measure(&self.config(&changes)?, observer)?;
        let seconds = start.elapsed().as_secs_f64();
        Ok((Trial { number, changes, las, words_per_second, seconds }, model))
    }

    /// Trains with `config`, and scores on dev or else on each fold in turn.
    pub(super) fn measure(&self, config: &Config, observer: &dyn Observer) -> Result<Measurement> {
        let (mut las, mut words, mut seconds) = (0.0, 0.0, 0.0);
        let mut groups_in_use = Vec::new();
        let mut train_and_score = |train: Vec<Sentence>, mut held: Vec<Sentence>| {
            keep_trees(&mut held, config.skip_invalid, observer)?;
            let treebanks = Treebanks { train, ..self.trainer.treebanks.clone() };
            let model = Trainer { config: config.clone(), treebanks, ..self.trainer.clone() }
                .train(observer)?;
            groups_in_use.extend(model.0.parser.iter().flat_map(|parser| parser.groups_in_use()));
            let (score, quickest) = score_and_time(&model, &held)?;
            let count = count_words(&held) as f64;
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
        let (las, words_per_second) = (las / words.max(1.0), words / seconds.max(1e-9));
        Ok(Measurement { las, words_per_second, model, groups_in_use })
    }
}

/// The LAS of `model` on `gold`, and the seconds that the quickest of several runs took.
fn score_and_time(model: &Model, gold: &[Sentence]) -> Result<(f64, f64)> {
    // The clock is this thread's CPU time, so other work on the machine is not counted.
    let (mut las, mut quickest, mut runs, clock) = (0.0, f64::INFINITY, 0, ThreadTime::now());
    while runs < MIN_TIMED_RUNS || clock.elapsed() < MIN_TIMING {
        let start = ThreadTime::now();
        las = model.evaluate_whole(gold)?.score(Metric::Las).f1();
        quickest = quickest.min(start.elapsed().as_secs_f64());
        runs += 1;
    }
    Ok((las, quickest))
}

/// Passes on the progress of a trial, but not its notes. Only the first trial passes on warnings,
/// because all trials would give the same ones.
pub(super) fn quiet(observer: &dyn Observer, is_first: bool) -> Filter<'_> {
    let progress: fn(&Event) -> bool = |event| matches!(event, Event::Advance { .. });
    let warnings_too = |event: &Event| matches!(event, Event::Advance { .. } | Event::Warning(_));
    Filter::new(observer, if is_first { warnings_too } else { progress })
}
