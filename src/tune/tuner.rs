//! The tuner, which runs trials and keeps the best.

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::distinct::DistinctTrials;
use super::journal::Journal;
use super::measure::{TrialData, quiet};
use super::space::{self, Dimension};
use super::{Trial, Tuning, fingerprint};
use crate::config::Step;
use crate::corpus::Metric;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::progress::Observer;
use crate::train::{Trainer, supports};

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
    pub(super) data: TrialData,
    dimensions: Vec<Dimension>,
    budget: Duration,
    trials: Range<usize>,
    journal: Option<PathBuf>,
}

impl Tuner {
    /// A tuning that starts from the data and settings of `trainer`.
    pub fn new(trainer: Trainer) -> Self {
        let (budget, trials) = (Duration::from_secs(3600), 0..usize::MAX);
        Self {
            data: TrialData::new(trainer),
            dimensions: Vec::new(),
            budget,
            trials,
            journal: None,
        }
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
        Self { data: TrialData { folds, ..self.data }, ..self }
    }

    /// Keeps finished trials in this folder, and does not run those that it holds.
    pub fn journal(self, folder: impl Into<PathBuf>) -> Self {
        Self { journal: Some(folder.into()), ..self }
    }

    /// Tries the values of `key=one,other`, in place of the standard search. It can be repeated,
    /// and each combination is tried once.
    pub fn vary(mut self, values: &str) -> Result<Self> {
        self.dimensions.push(Dimension::parse(values, &self.data.trainer.config)?);
        Ok(self)
    }

    /// Runs trials until the budget or the settings are used up.
    pub fn tune(&self, observer: &dyn Observer) -> Result<Tuning> {
        self.check()?;
        let deadline = Instant::now().checked_add(self.budget);
        let dimensions = if self.dimensions.is_empty() {
            &space::standard(&self.data.trainer)?
        } else {
            &self.dimensions
        };
        let data = fingerprint::of_data(&self.data)?;
        let journal = self.journal.as_deref().map(Journal::open).transpose()?;
        let (mut trials, mut best): (Vec<Trial>, Option<Model>) = (Vec::new(), None);
        let mut distinct = DistinctTrials::new(&self.data.trainer);
        let planned = space::trials(dimensions).filter(|changes| {
            self.data.config(changes).map_or(true, |config| distinct.is_new(&config, changes))
        });
        for (number, changes) in planned.enumerate().take(self.trials.end).skip(self.trials.start) {
            let fingerprint = fingerprint::of_trial(data, &self.data.config(&changes)?)?;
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
        let config = self.data.config(&winner.changes)?;
        if let (None, Some(journal)) = (&best, &journal) {
            best = journal.model(winner.number)?;
        }
        let trainer = || Trainer { config: config.clone(), ..self.data.trainer.clone() };
        let model = best.map_or_else(|| trainer().train(&quiet(observer, false)), Ok)?;
        Ok(Tuning { model, trials, config })
    }

    pub(super) fn check(&self) -> Result<()> {
        let Trainer { config, treebanks, .. } = &self.data.trainer;
        supports(&treebanks.train, Step::Parser)?;
        if config.only.as_ref().is_some_and(|steps| !steps.contains(&Step::Parser)) {
            return Err(Error::Invalid(
                "tuning selects on LAS, so it must train the parser".to_owned(),
            ));
        }
        self.data.check()
    }

    fn run(
        &self,
        number: usize,
        changes: Vec<String>,
        observer: &dyn Observer,
    ) -> Result<(Trial, Option<Model>)> {
        let start = Instant::now();
        let (found, model) = self.data.measure(&self.data.config(&changes)?, observer)?;
        let (las, words_per_second) = (found.score(Metric::Las), found.words_per_second);
        let seconds = start.elapsed().as_secs_f64();
        Ok((Trial { number, changes, las, words_per_second, seconds }, model))
    }
}
