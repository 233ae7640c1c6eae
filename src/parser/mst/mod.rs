//! Graph-based parsing: every arc gets a score, and the best spanning tree is the parse.
//!
//! `prune` keeps a few heads for each word, `search` drafts a labelled tree from them and revises
//! it, and `decode` finds each tree. `vocabulary` says what templates may read, `program` sorts
//! them into those passes, and `context` holds their values in one sentence. `splitter` runs
//! the same passes over running text to find its sentences.

mod context;
mod decode;
mod explain;
mod first_pass;
mod parser;
mod perceptron;
mod program;
mod prune;
mod score;
mod search;
mod settings;
mod spans;
mod splitter;
mod store;
#[cfg(test)]
mod tests;
mod train;
mod vocabulary;

pub(crate) use decode::Decoder;
pub(crate) use parser::Parser;
pub(crate) use search::Worker;
pub(crate) use settings::Settings;
pub(crate) use splitter::{Splitter, SplitterSpec};
pub(crate) use train::MstSpec;
