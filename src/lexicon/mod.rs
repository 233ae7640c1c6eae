//! Morphological lexicons, word vectors and clusters.

mod clusters;
mod jackknifed;
mod morphology;
mod skipgram;
mod table;
mod vectors;
mod vectors_file;

pub(crate) use clusters::Clusters;
pub(crate) use jackknifed::Jackknifed;
pub(crate) use morphology::{Lexicon, Reading, sorted_feats};
pub(crate) use skipgram::SkipGram;
pub(crate) use vectors::Vectors;
