//! From raw text to tokens, words and sentences.
//!
//! `scan` cuts the text into pre-tokens, `boundary` labels the boundary after each, `multiword`
//! splits tokens into words, and `assemble` records offsets and spacing. `reader` streams a text
//! through them. `gold` runs a treebank through the first step, for `train`.

mod assemble;
mod boundary;
mod classifier;
mod detokenize;
mod dev_eval;
mod features;
mod gold;
mod gru;
mod lexicon;
mod multiword;
mod reader;
mod scan;
mod settings;
mod store;
#[cfg(test)]
mod tests;
mod tokenized;
mod train;
mod trained;
mod urls;
mod utf8;
mod window;

pub(crate) use reader::{Options, Reader};
pub(crate) use settings::{Kind, Settings};
pub(crate) use tokenized::Tokenized;
pub(crate) use train::TokenizerSpec;
pub(crate) use trained::Tokenizer;
