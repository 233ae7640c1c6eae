//! Morphological lexicons, word vectors and clusters.

mod clusters;
mod jackknifed;
mod morphology;
mod neighbours;
mod skipgram;
mod table;
#[cfg(test)]
mod tests;
mod translate;
mod vectors;
mod vectors_file;

pub(crate) use clusters::Clusters;
pub(crate) use jackknifed::Jackknifed;
pub(crate) use morphology::{Lexicon, Reading, sorted_feats};
pub(crate) use skipgram::SkipGram;
pub use table::lexicon_table;
pub(crate) use vectors::{MAX_DIMENSION, Vectors};
