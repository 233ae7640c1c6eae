//! Sentences, the formats that hold them, and their scoring.

mod fold;
mod sentence;

pub(crate) use fold::fold;
pub use sentence::{Multiword, Sentence, Word};
