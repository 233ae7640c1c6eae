//! The options of annotation.

use super::Step;
use crate::error::{Error, Result};

const MAX_THREADS: usize = 1024;

/// How an [`Annotator`](crate::Annotator) works. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The steps to run, instead of all that the model has. Raw text is always tokenized.
    pub only: Option<Vec<Step>>,
    /// Predict all tags and lemmas anew, not only those of words whose UPOS is `_`.
    pub retag: bool,
    /// Keep the given heads and labels, and complete the tree around them.
    pub keep_arcs: bool,
    /// Give up to this many distinct trees for each sentence, with the comments `rank` and `score`.
    pub k_best: Option<usize>,
    /// Give each word the probability that its head is right, as `Confidence` in MISC.
    pub confidence: bool,
    /// The width of the beam, instead of the model's own.
    pub beam: Option<usize>,
    /// How far behind the best one an item may stay in the beam, instead of the model's own.
    pub threshold: Option<f32>,
    /// Turn the merging of equal items off, to measure what it gains.
    pub no_merge: bool,
    /// Keep the tokenizer's sentences, although the model segments jointly with parsing.
    pub no_joint: bool,
    /// Give each token of raw text its offsets, as `TokenRange` in MISC.
    pub ranges: bool,
    /// Record only `SpaceAfter=No` of raw text's spacing.
    pub normalized_spaces: bool,
    /// Leave out DEPS and empty nodes, even where the given tree stays.
    pub drop_enhanced: bool,
    /// Keep DEPS and empty nodes beside a new tree. They are not predicted, so they may contradict it.
    pub keep_enhanced: bool,
    /// Refuse input whose opening is plainly not in the model's language. Set it when the user has
    /// not chosen the model.
    pub check_language: bool,
    /// Report faulty sentences as warnings and pass over them.
    pub skip_errors: bool,
    /// The threads of a stream, instead of one for each core.
    pub threads: Option<usize>,
}

impl ParseOptions {
    /// The name of an option that needs the beam engine's forest.
    pub(super) fn reads_forest(&self) -> Option<&'static str> {
        self.k_best.map(|_| "--k-best").or(self.confidence.then_some("--confidence"))
    }
}

/// The number of threads that was asked for, or else that of the cores.
pub(super) fn thread_count(asked: Option<usize>) -> Result<usize> {
    match asked {
        None => Ok(std::thread::available_parallelism().map_or(1, usize::from)),
        Some(threads @ 1..=MAX_THREADS) => Ok(threads),
        Some(_) => Err(Error::Invalid(format!("threads must be from 1 to {MAX_THREADS}"))),
    }
}

pub(super) fn too_many_threads(threads: usize, cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("{threads} threads cannot be started: {cause}"))
}
