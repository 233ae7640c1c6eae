//! Sentences, the formats that hold them, and their scoring.

mod conllu;
mod draw;
mod eval;
mod fold;
mod input;
mod json;
mod labels;
pub(crate) mod limits;
pub(crate) mod names;
mod output_file;
mod plain;
mod reader;
mod sentence;
pub(crate) mod spaces;
mod tidy;
pub(crate) mod tree;
mod writer;

pub use eval::{Breakdown, Comparison, Difference, Evaluation, Grouping, Metric, Score};
pub use eval::{evaluate, evaluate_by, transfer_tags};
pub(crate) use fold::{fold, is_invisible, plain};
pub use input::{InputFormat, decompress, open_input};
pub(crate) use labels::{Label, Labels, NO_LABEL};
pub use output_file::OutputFile;
pub use reader::{Block, Reader, parse_conllu, read_conllu};
pub use sentence::{Multiword, Sentence, Word};
pub use writer::{OutputFormat, Rendered, Writer};
