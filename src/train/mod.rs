//! Trains a model.
//!
//! The [`Trainer`] first makes a `plan`, which checks all settings, programs and data. It then prepares
//! the `treebanks`, the lexicon and the word `vectors`, and trains the `steps` in order. Without dev
//! sentences, a `pilot` model is trained first to make the choices that dev would. For
//! distillation, `labelling` lets a teacher write a `labelled_file`, which a student's training reads.

mod data;
mod encoder;
mod joint;
mod labelled_file;
mod labelling;
mod mask;
mod pilot;
mod plan;
mod sampling;
mod scheme;
mod spelling;
mod steps;
#[cfg(test)]
mod tests;
mod text;
mod trainer;
mod treebank_report;
mod treebanks;
mod unused_settings;
mod vectors;

pub(crate) use data::{keep_trees, lacks_forms, supports};
pub(crate) use plan::TrainingPlan;
pub use trainer::Trainer;
pub use treebank_report::Survey;
pub(crate) use treebanks::Treebanks;
