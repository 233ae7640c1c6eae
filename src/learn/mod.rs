//! What the training of every step has in common: its data, the loop over epochs, folds for
//! cross-validation, and the check of its settings.

mod context;
mod epochs;
mod folds;
mod ranges;

pub(crate) use context::TrainContext;
pub(crate) use epochs::{DevScore, Epochs, ScoredEpochs};
pub(crate) use folds::{Fold, fold_ranges};
pub(crate) use ranges::check_range;
