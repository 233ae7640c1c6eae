//! Trains a tokenizer on a treebank. `spec` is the entry point.

mod detokenize;
mod dev_eval;
mod gold;
mod learner;
mod spec;

#[cfg(test)]
pub(super) use detokenize::Detokenizer;
pub(crate) use spec::TokenizerSpec;
