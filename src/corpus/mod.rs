//! Sentences, the formats that hold them, and their scoring.

mod conllu;
mod fold;
mod input;
mod labels;
pub(crate) mod limits;
mod names;
mod plain;
mod reader;
mod sentence;
pub(crate) mod spaces;
pub(crate) mod tree;

pub(crate) use fold::fold;
pub use input::{InputFormat, decompress, open_input};
pub(crate) use labels::{Label, Labels, NO_LABEL};
pub use reader::{Block, Reader, parse_conllu, read_conllu};
pub use sentence::{Multiword, Sentence, Word};
