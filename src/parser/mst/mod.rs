//! Graph-based parsing: every arc gets a score, and the maximum spanning tree (MST) is the parse.
//!
//! A sentence is scored three times. The pruner (`prune`) keeps a few candidate heads for each
//! word. The first pass (`search`) scores these arcs with every label, and `decode` finds the best
//! tree. The second pass scores each word's best arcs again, with templates that can read the
//! siblings and grandparents in that tree. The manual calls these two passes the draft and the
//! revision. If there is a network, it can replace the pruner, and the templates skip the words that it
//! is sure of.
//!
//! `vocabulary` says what templates may read, `passes` sorts the templates by pass, and `context`
//! holds their values in one sentence. `joint` parses running text to find its sentences.

mod context;
mod decode;
mod explain;
mod first_pass;
mod joint;
mod parser;
mod passes;
mod perceptron;
mod prune;
mod score;
mod search;
mod settings;
mod store;
#[cfg(test)]
mod tests;
mod train;
mod vocabulary;

pub(crate) use decode::Decoder;
pub(crate) use joint::{Splitter, SplitterSpec};
pub(crate) use parser::Parser;
pub(crate) use search::Worker;
pub(crate) use settings::Settings;
pub(crate) use train::MstSpec;
