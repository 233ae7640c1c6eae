//! Pretrained encoders: frozen transformers of the BERT family, whose vectors a network can read.
//!
//! A `source` names an encoder and finds its `files`, in a folder or on the `hub`. They are loaded into
//! `pieces`, which cuts words up, and into `layers`. `forward` computes a vector for each word, and `input`
//! scales those for a network and keeps them during a training.

mod checkpoint;
mod files;
mod forward;
mod hub;
mod input;
mod layers;
mod pieces;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use input::{EncoderInput, load_encoders};
pub(crate) use source::EncoderSource;
