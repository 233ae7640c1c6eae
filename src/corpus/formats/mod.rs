//! The formats in which sentences are read and written. Start at [`Reader`] and [`Writer`].

mod block;
mod columns;
mod conllu_input;
mod conllu_output;
mod forms_only;
mod input_format;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
pub(crate) mod spreadsheet;
mod table_output;
mod treebank;
mod word_table;
mod writer;

pub use block::Block;
pub(super) use columns::declared_names;
pub use input_format::InputFormat;
pub(crate) use input_format::{SkippedComments, detect_conllu};
pub use reader::Reader;
#[cfg(feature = "cli")]
pub(crate) use treebank::check_any_read;
pub use treebank::{ReadOptions, parse_conllu, read_conllu};
pub use word_table::{Cell, WordTable};
pub use writer::{OutputFormat, Rendered, Writer};
