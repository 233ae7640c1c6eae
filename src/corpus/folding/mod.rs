//! Spelling variants that a model reads alike, such as a word with and without its vowel marks.
//!
//! `variants` lists what can be folded, `learn` chooses what suits a treebank, and `table` applies it.

mod learn;
mod table;
#[cfg(test)]
mod tests;
mod variants;

pub(crate) use table::Folding;
