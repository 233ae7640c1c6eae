//! What is known of words from outside the treebank: morphological lexicons, vectors and clusters.

mod builder;
mod clusters;
mod formats;
mod forms;
mod jackknifed;
mod morphology;
mod neighbours;
mod read;
mod read_stats;
mod skipgram;
mod store;
mod suitability;
#[cfg(test)]
mod tests;
mod translate;
mod vectors;
mod vectors_file;
mod write;

pub(crate) use clusters::Clusters;
pub(crate) use jackknifed::Jackknifed;
pub(crate) use morphology::{Lexicon, Reading, sorted_feats};
pub(crate) use skipgram::SkipGram;
pub(crate) use vectors::{MAX_DIMENSION, Vectors};
pub use write::lexicon_table;
