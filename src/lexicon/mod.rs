//! What is known of words from outside the treebank: morphological lexicons, the words of plain text,
//! vectors and clusters.

mod attested;
mod builder;
mod clusters;
mod filter;
mod formats;
mod forms;
mod jackknifed;
mod morphology;
mod neighbours;
mod read;
mod read_stats;
mod respell;
mod skipgram;
mod store;
mod suitability;
#[cfg(test)]
mod tests;
mod translate;
mod vectors;
mod vectors_file;
mod word_list;
mod write;

pub(crate) use attested::Attested;
pub(crate) use clusters::Clusters;
pub(crate) use jackknifed::Jackknifed;
pub(crate) use morphology::{Lexicon, Reading, sorted_feats};
pub(crate) use skipgram::SkipGram;
pub(crate) use vectors::{MAX_DIMENSION, Vectors};
pub(crate) use word_list::{Usage, WordCounts, WordList};
pub use write::lexicon_table;
