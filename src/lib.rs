//! A trainable pipeline from raw text to Universal Dependencies.
//!
//! ```
//! let sentences = dyparse::Model::english()?.parse("The cat sleeps.")?;
//! let cat = &sentences[0].words()[1];
//! assert_eq!((cat.upos(), cat.head(), cat.deprel()), ("NOUN", Some(3), "nsubj"));
//! # Ok::<(), dyparse::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Annotate text or sentences | [`Model`], [`Annotator`] |
//! | Get a model for another language | [`Installer`], [`Model::installed`], [`Treebank`] |
//! | Train, and choose settings | [`Trainer`], [`Config`], [`Tuner`], [`Experiment`] |
//! | Read, write and score | [`Reader`], [`Writer`], [`evaluate`] |
//! | Check trees against UD's rules, or your own; find annotation errors | [`Constraints`], [`audit`] |
//! | Work on a transition system | [`Grammar`], [`Templates`], [`Query`], [`Scorer`] |
//!
//! The folder `examples/` of the repository has whole programs.

#![warn(missing_docs)]
#![deny(unsafe_code)]

// docs/architecture.md gives the order in which these use each other.
mod annotate;
pub mod audit;
mod config;
mod constraints;
mod corpus;
mod download;
mod error;
mod figures;
mod hash;
mod languages;
mod learn;
mod lexicon;
mod linear;
mod logic;
mod model;
mod neural;
mod orthography;
mod parser;
mod privacy;
mod programs;
mod progress;
mod random;
mod simd;
mod stored;
mod syntax;
mod tagger;
mod template;
mod tokenizer;
mod train;
mod transition;
mod tune;
pub mod validate;

#[cfg(feature = "cli")]
mod server;

#[cfg(feature = "cli")]
mod cli;

// The commands name the library as its users do. They are part of it so that the binary and the
// Python wheel run the same code.
#[cfg(feature = "cli")]
extern crate self as dyparse;

#[cfg(feature = "cli")]
pub use cli::run as run_command;

pub use annotate::{Annotator, ParseOptions, Summary};
pub use config::{Config, Program, Step};
pub use constraints::{Constraints, Severity, Violation};
pub use corpus::{
    Breakdown, Evaluation, Grouping, InputFormat, Metric, Multiword, OutputFormat, Reader, Score,
    Sentence, Word, Writer, evaluate, evaluate_by, parse_conllu, read_conllu,
};
pub use error::{Error, Result, SourceError, SourceSpan};
pub use languages::{Installation, Installer, Treebank};
pub use model::Model;
pub use neural::prepare_for_fork;
pub use parser::beam::{Scorer, Signature, Transition};
pub use programs::{Consumer, Templates};
pub use progress::{Event, Observer, Silent};
pub use train::{Survey, Trainer};
pub use transition::{Binding, Grammar, Query, Report};
pub use tune::{Experiment, ExperimentResults, TableFormat, Trial, Tuner, Tuning};

/// Opening and replacing files as the command line does, and finer control over reading and writing.
pub mod io {
    pub use crate::corpus::{
        Block, Cell, Content, Encoding, Fields, OutputFile, ReadOptions, Rendered, WordTable,
        decode_text, open_text,
    };
    pub use crate::lexicon::lexicon_table;
}

/// Analysing errors, and comparing two analyses of the same text.
pub mod eval {
    pub use crate::corpus::{Analysis, Comparison, Difference, transfer_tags};
}

/// What can be found out about a grammar, its templates and its search.
pub mod inspect {
    pub use crate::constraints::Compliance;
    pub use crate::linear::TemplateWeights;
    pub use crate::parser::beam::Statistics;
    pub use crate::template::Literals;
    pub use crate::transition::{Coverage, Miss, Stage};
    pub use crate::tune::Ablation;
}

/// Reads a file of word vectors, for the fuzzer. Others reach that reader through training.
#[cfg(fuzzing)]
pub fn read_vectors(bytes: &[u8]) -> Result<()> {
    lexicon::Vectors::parse(bytes, "<bytes>", usize::MAX, &|_| false, &Silent).map(drop)
}
