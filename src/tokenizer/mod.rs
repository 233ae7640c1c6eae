//! From raw text to tokens, words and sentences.
//!
//! `pretokenize` cuts the text into pre-tokens, which pass through a `window`. `boundary` labels
//! the boundary after each by the `conventions` of writing, or else with a `classifier` or the `gru`.
//! `multiword` splits tokens into words. `read` streams a text through them all, and records offsets
//! and spacing.

mod boundary;
mod classifier;
mod conventions;
mod features;
mod gru;
mod lexicon;
mod multiword;
mod pre_token;
mod pretokenize;
mod read;
mod settings;
mod store;
#[cfg(test)]
mod tests;
mod train;
mod trained;
mod usage;
mod utf8;
mod window;

pub(crate) use read::{Options, TextReader, Tokenized};
pub(crate) use settings::{Settings, TokenizerKind};
pub(crate) use train::TokenizerSpec;
pub(crate) use trained::Tokenizer;
