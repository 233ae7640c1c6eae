//! Sentences, the formats that hold them, and their scoring.

mod fold;
mod labels;
mod sentence;

pub(crate) use fold::fold;
pub(crate) use labels::{Label, Labels, NO_LABEL};
pub use sentence::{Multiword, Sentence, Word};
