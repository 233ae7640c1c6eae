//! The stored types of neural networks.
//!
//! A list of keys holds the sorted hashes that have an embedding. The matrices stand in the order in
//! which the layers declare them, so that order is part of the format.

use serde::{Deserialize, Serialize};

use super::Vectors;

#[derive(Serialize, Deserialize)]
pub(crate) struct Network {
    pub encoder: EncoderShape,
    /// For each word classifier and each of its classes, the parts whose weights the class shares.
    pub tasks: Vec<Vec<Vec<u32>>>,
    /// The number of labels of the arc scorer, if there is one.
    pub arc_labels: Option<usize>,
    pub actions: Option<ActionShape>,
    pub keys: Vec<u64>,
    pub characters: Vec<u64>,
    pub vectors: Option<Vectors>,
    pub weights: Vec<Matrix>,
    /// The nats by which a head may trail a word's best one and still be scored. Format 1 lacks it.
    pub head_gap: Option<f32>,
    /// Format 1 lacks it.
    pub transformer: Option<EncoderInput>,
}

/// The pretrained encoder that a network reads, without its weights.
#[derive(Serialize, Deserialize)]
pub(crate) struct EncoderInput {
    pub source: EncoderSource,
    pub layers: usize,
    /// The mean and the standard deviation of each coordinate of its vectors.
    pub means: Vec<f32>,
    pub deviations: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EncoderSource {
    pub name: String,
    /// Its commit on the Hugging Face Hub. An encoder from a folder has none.
    pub revision: Option<String>,
    pub checksum: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EncoderShape {
    pub embedding: usize,
    /// Whether the encoder reads affixes and character n-grams.
    pub pieces: bool,
    pub given_tags: bool,
    pub treebanks: bool,
    pub characters: usize,
    pub layers: usize,
    pub size: usize,
    /// The size of the word classifiers' hidden layer.
    pub tagging: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ActionShape {
    pub slots: usize,
    pub keys: Vec<u64>,
    pub moves: usize,
    pub labels: usize,
    pub hidden: usize,
}

/// The tokenizer's GRU.
#[derive(Serialize, Deserialize)]
pub(crate) struct BoundaryNetwork {
    pub size: usize,
    pub characters: Vec<u64>,
    pub weights: Vec<Matrix>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// The values row by row, in half precision and with the low byte first. Since format 2, a matrix of more
    /// than two columns may be shorter: each row is then a step in `bf16`, and a signed byte of steps for each value.
    #[serde(with = "serde_bytes")]
    pub values: Vec<u8>,
}
