//! What every step is given for its training.

use std::sync::Arc;

use super::tradeoff::Tradeoff;
use crate::corpus::Sentence;
use crate::lexicon::{Clusters, Lexicon, Vectors, WordList};
use crate::progress::Observer;

/// The data of a training. A step's templates and settings are in its own spec, such as `TaggerSpec`.
#[derive(Clone, Copy)]
pub(crate) struct TrainContext<'a> {
    pub(crate) train: &'a [Sentence],
    /// The sentences on which epochs and thresholds are chosen. If there are none, a step keeps its
    /// last epoch.
    pub(crate) dev: &'a [Sentence],
    /// Plain text in the treebank's language, with a blank line after each file. It may be empty.
    pub(crate) text: &'a str,
    /// The words of that text, as the tagger reads them.
    pub(crate) words: Option<&'a Arc<WordList>>,
    pub(crate) clusters: &'a Clusters,
    pub(crate) lexicon: Option<&'a Lexicon>,
    pub(crate) vectors: Option<&'a Arc<Vectors>>,
    /// If this is `None`, all templates are kept and scored, and the beam keeps its threshold.
    pub(crate) tradeoff: Option<Tradeoff>,
    /// How many times a step learns each model-labelled sentence of `train`, over all its epochs.
    pub(crate) model_labelled_passes: f64,
    pub(crate) seed: u64,
    pub(crate) observer: &'a dyn Observer,
}

#[cfg(test)]
impl<'a> TrainContext<'a> {
    /// A silent training on `train` alone.
    pub(crate) fn of(train: &'a [Sentence]) -> Self {
        let (clusters, observer) = (Clusters::none(), &crate::progress::Silent);
        Self {
            train,
            dev: &[],
            text: "",
            words: None,
            clusters,
            lexicon: None,
            vectors: None,
            tradeoff: None,
            model_labelled_passes: 1.0,
            seed: 1,
            observer,
        }
    }
}
