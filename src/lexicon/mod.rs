//! Morphological lexicons, word vectors and clusters.

mod clusters;
mod skipgram;
mod vectors;
mod vectors_file;

pub(crate) use clusters::Clusters;
pub(crate) use skipgram::SkipGram;
pub(crate) use vectors::Vectors;
