//! The encoder, which turns each word of a sentence into a vector that depends on its context.

mod cache;
mod inputs;
mod lstm;
mod shape;

pub(super) use cache::WordCache;
pub(super) use inputs::Inputs;
pub(super) use lstm::{Encoded, Encoder, EncoderUse};
pub(super) use shape::EncoderShape;
