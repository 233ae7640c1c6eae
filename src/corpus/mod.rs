//! Sentences, the formats that hold them, and their scoring.

mod columns;
mod conllu;
mod draw;
mod eval;
pub(crate) mod files;
mod fold;
pub(crate) mod indexed_tree;
mod input_format;
mod json;
mod labels;
pub(crate) mod limits;
mod paragraphs;
mod plain;
mod reader;
pub(crate) mod roots;
mod sentence;
pub(crate) mod spaces;
pub(crate) mod spreadsheet;
mod tidy;
pub(crate) mod tree;
mod treebank;
mod writer;

pub(crate) use eval::same_relation;
pub use eval::{
    Breakdown, Comparison, Difference, Evaluation, Grouping, Metric, Score, evaluate, evaluate_by,
    transfer_tags,
};
pub use files::{Content, Encoding, OutputFile, decode_text, open_text};
pub(crate) use files::{check_input, open_input, open_model, read_text};
pub(crate) use fold::{fold, is_invisible, plain};
pub use input_format::InputFormat;
pub(crate) use input_format::detect_conllu;
pub(crate) use labels::{Label, Labels, NO_LABEL};
pub(crate) use paragraphs::PendingStarts;
pub use reader::{Block, Reader};
pub use sentence::{Multiword, Sentence, Word};
#[cfg(feature = "cli")]
pub(crate) use treebank::check_any_read;
pub use treebank::{ReadOptions, parse_conllu, read_conllu};
pub use writer::{OutputFormat, Rendered, Writer};
