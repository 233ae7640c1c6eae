//! Trains a tokenizer on a treebank. `spec` is the entry point.

mod abbreviations;
mod detokenize;
mod dev_eval;
mod epochs;
mod examples;
mod gold;
mod known;
mod layouts;
mod learner;
mod select;
mod spec;
mod text;
mod written;

#[cfg(test)]
pub(super) use detokenize::Detokenizer;
pub(crate) use spec::TokenizerSpec;
