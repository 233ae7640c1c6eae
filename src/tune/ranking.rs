//! The results of a tuning.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::model::Model;

/// One training with some settings changed, and how it did on dev.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// Trial 0 changes nothing.
    pub number: usize,
    /// Each as `key=value`.
    pub changes: Vec<String>,
    /// LAS, in percent, of all trained steps together.
    pub las: f64,
    /// The words annotated in a second of CPU time, on one thread.
    pub words_per_second: f64,
    /// The wall-clock time of training and scoring.
    pub seconds: f64,
}

/// What a [`Tuner`](crate::Tuner) found. It displays as a ranked table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The trials, best first.
    pub trials: Vec<Trial>,
    /// The best trial's settings, with which a training on the same data gives `model` again.
    pub config: Config,
    /// The best trial's model.
    pub model: Model,
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Rank  Trial     LAS   Words/s  Seconds  Changes")?;
        self.trials.iter().zip(1..).try_for_each(|(trial, rank): (_, usize)| {
            let Trial { number, changes, las, words_per_second: speed, seconds } = trial;
            let changes = if changes.is_empty() { "(none)".to_owned() } else { changes.join(" ") };
            writeln!(f, "{rank:4} {number:6} {las:7.2} {speed:9.0} {seconds:8.0}  {changes}")
        })
    }
}
