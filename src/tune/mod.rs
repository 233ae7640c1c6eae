//! Trains with many settings: to keep those whose whole pipeline is best on dev, or to compare variants.

mod ablate;
mod distinct;
mod experiment;
mod fingerprint;
mod journal;
mod measure;
mod ranking;
mod results;
mod space;
mod statistics;
mod tuner;

pub use ablate::Ablation;
pub use experiment::Experiment;
pub use ranking::{Trial, Tuning};
pub use results::{ExperimentResults, TableFormat};
pub use tuner::Tuner;
