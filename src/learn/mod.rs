//! What the training of every step has in common: its data, the loop over epochs, folds for
//! cross-validation, the selection of templates, and the check of its settings.

mod adagrad;
mod context;
mod elimination;
mod epochs;
mod exp;
mod folds;
mod model_labelled;
mod probe;
mod ranges;
mod selection;
#[cfg(test)]
mod tests;
mod tradeoff;

pub(crate) use adagrad::{HashedWeights, softmax};
pub(crate) use context::TrainContext;
pub(crate) use epochs::{DevScore, Epochs, ScoredEpochs};
pub(crate) use exp::odds;
pub(crate) use folds::{Fold, fold_ranges};
pub(crate) use probe::Probe;
pub(crate) use ranges::check_range;
pub(crate) use selection::{Selector, inherit_selections};
pub(crate) use tradeoff::Tradeoff;
