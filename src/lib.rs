//! A trainable pipeline from raw text to Universal Dependencies.

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod error;
mod hash;
mod progress;
mod random;

mod corpus;

mod lexicon;

mod syntax;

mod logic;

mod template;

mod linear;

mod neural;

mod segment;

mod morph;
mod transition;

mod mst;

pub use corpus::{Block, InputFormat, Reader, decompress, open_input, parse_conllu, read_conllu};
pub use corpus::{Breakdown, Comparison, Difference, Evaluation, Grouping, Metric, Score};
pub use corpus::{Multiword, Sentence, Word};
pub use corpus::{OutputFile, OutputFormat, Rendered, Writer};
pub use corpus::{evaluate, evaluate_by, transfer_tags};

pub use error::{Error, Result};
pub use progress::{Event, Observer, Silent};
