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
//! | Train, and choose settings | [`Trainer`], [`Config`], [`Tuner`] |
//! | Read, write and score | [`Reader`], [`Writer`], [`evaluate`] |
//! | Work on a transition system | [`Grammar`], [`Templates`], [`Query`], [`Literals`], [`Scorer`] |

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod error;
mod hash;
mod privacy;
mod progress;
mod random;
mod stored;

// docs/architecture.md gives the order in which these use each other.
mod annotate;
mod config;
mod corpus;
mod learn;
mod lexicon;
mod linear;
mod logic;
mod model;
mod neural;
mod parser;
mod programs;
mod syntax;
mod tagger;
mod template;
mod tokenizer;
mod train;
mod transition;
mod tune;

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
pub use corpus::{
    Block, Breakdown, Comparison, Content, Difference, Encoding, Evaluation, Grouping, InputFormat,
    Metric, Multiword, OutputFile, OutputFormat, ReadOptions, Reader, Rendered, Score, Sentence,
    Word, Writer, decode_text, evaluate, evaluate_by, open_text, parse_conllu, read_conllu,
    transfer_tags,
};
pub use error::{Error, Result, SourceError, SourceSpan};
pub use lexicon::lexicon_table;
pub use model::Model;
pub use neural::prepare_for_fork;
pub use parser::beam::{Scorer, Signature, Statistics, Transition};
pub use programs::{Consumer, Templates};
pub use progress::{Event, Observer, Silent};
pub use template::Literals;
pub use train::{Survey, Trainer};
pub use transition::{Binding, Coverage, Grammar, Miss, Query, Report, Stage};
pub use tune::{Ablation, Trial, Tuner, Tuning};

/// Reads a file of word vectors, for the fuzzer. Others reach that reader through training.
#[cfg(fuzzing)]
pub fn read_vectors(bytes: &[u8]) -> Result<()> {
    lexicon::Vectors::parse(bytes, "<bytes>", usize::MAX, &|_| false, &Silent).map(drop)
}
