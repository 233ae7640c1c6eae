//! The tokenizer's templates: the names that they can read, the values of those, and the feature keys.

mod context;
mod extractor;
mod matches;
mod vocabulary;

pub(super) use extractor::KeyExtractor;
pub(super) use vocabulary::{Question, TokenizerTemplates};
