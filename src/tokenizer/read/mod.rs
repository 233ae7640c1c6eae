//! Applies a tokenizer to a stream of raw text. `reader` is the entry point.

mod assemble;
mod reader;
mod tokenized;

pub(crate) use assemble::Options;
pub(crate) use reader::TextReader;
pub(crate) use tokenized::Tokenized;
