//! Spelling variants that a model reads alike, such as a word with and without its vowel marks.
//!
//! `variants` lists what can be folded, `learn` chooses what suits a treebank, and `table` applies it.
//! `letters` adds what only the tagger and the parser need.

mod learn;
mod letters;
mod table;
#[cfg(test)]
mod tests;
mod variants;

pub(crate) use letters::Letters;
pub(crate) use table::Folding;
