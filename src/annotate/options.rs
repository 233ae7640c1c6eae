//! The options of annotation.

use crate::config::Step;
use crate::corpus::Fields;
use crate::error::{Error, Result};
use crate::parser::beam::{MAX_TREES, MAX_WIDTH};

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
    /// Fill each column that is `_`, in every word, and keep all that is given. It implies `keep_arcs`.
    pub fill: bool,
    /// Give up to this many distinct trees for each sentence, with the comments `rank` and `score`.
    pub k_best: Option<usize>,
    /// Give each word the probability that its head is right, as `Confidence` in MISC.
    pub confidence: bool,
    /// The width of the beam, instead of the model's own.
    pub beam: Option<usize>,
    /// How far, in updates, a beam entry may score below the best and stay, instead of the model's own.
    pub threshold: Option<f32>,
    /// Do not merge beam entries that the templates cannot tell apart, to measure what merging gains.
    pub no_merge: bool,
    /// Keep the tokenizer's sentences, although the model segments jointly with parsing.
    pub no_joint: bool,
    /// Leave the trees and tags as they are predicted, although they break the model's constraints.
    pub no_constraints: bool,
    /// Give each token of raw text its offsets, as `TokenRange` in MISC.
    pub ranges: bool,
    /// Record only `SpaceAfter=No` of raw text's spacing.
    pub normalized_spaces: bool,
    /// Leave out DEPS and empty nodes, even where the given tree stays or the model predicts them.
    pub drop_enhanced: bool,
    /// Keep the given DEPS and empty nodes beside a new tree, which they may contradict.
    pub keep_enhanced: bool,
    /// Refuse input whose opening is plainly not in the model's language. Set it when the user has
    /// not chosen the model.
    pub check_language: bool,
    /// Report faulty sentences as warnings and pass over them.
    pub skip_errors: bool,
    /// The fields that are read from JSON Lines, CSV and TSV.
    pub fields: Fields,
    /// Pass on each paragraph of text, and each line of `lines` or JSON Lines, before more of the stream
    /// has arrived. Set it for a pipe or a terminal. Further blank lines at the very end are then not recorded.
    pub interactive: bool,
    /// The threads of a stream, instead of one for each core.
    pub threads: Option<usize>,
}

impl ParseOptions {
    /// Fails if an option is out of its range or contradicts another, whatever the model.
    pub(super) fn check(&self) -> Result<()> {
        for (is_needed, step) in [(self.retag, Step::Tagger), (self.keep_arcs, Step::Parser)] {
            if is_needed && !self.runs(step) {
                let problem = format!("leaves out the {step}, which another option needs");
                return Err(Error::option("only", problem));
            }
        }
        if self.fill && self.retag {
            return Err(Error::option(
                "fill",
                "keeps the given tags, so they cannot be predicted anew",
            ));
        } else if self.keep_enhanced && self.drop_enhanced {
            let message = "DEPS and empty nodes cannot be both kept and dropped";
            return Err(Error::Invalid(message.into()));
        } else if self.threshold.is_some_and(|threshold| threshold.is_nan() || threshold < 0.0) {
            return Err(Error::option("threshold", "cannot be negative"));
        }
        self.fields.check()?;
        check_count("beam", self.beam, MAX_WIDTH)?;
        check_count("k_best", self.k_best, MAX_TREES)
    }

    /// Whether `step` is to run, provided that the model has it.
    pub(super) fn runs(&self, step: Step) -> bool {
        self.only.as_ref().is_none_or(|steps| steps.contains(&step))
    }
}

/// The number of threads that was asked for, or else the number of cores.
pub(crate) fn thread_count(asked: Option<usize>) -> Result<usize> {
    check_count("threads", asked, MAX_THREADS)?;
    Ok(asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)))
}

fn check_count(name: &'static str, count: Option<usize>, most: usize) -> Result<()> {
    let is_valid = count.is_none_or(|count| (1..=most).contains(&count));
    if is_valid { Ok(()) } else { Err(Error::option(name, format!("must be from 1 to {most}"))) }
}
