//! Conventions of writing that hold in most languages, such as that no sentence ends after an initial.
//!
//! Where a convention applies, it decides the boundary, and no classifier is asked. Treebanks have too
//! few lists, citations or addresses to learn them from. Training drops a convention that its treebank
//! breaks regularly, because treebanks differ in what they call a token or a sentence.

mod abbreviations;
mod layout;
mod lines;
mod lists;
mod quotes;
mod sentences;
mod set;
mod speech;
mod table;
mod tokens;

pub(super) use layout::{LineBreak, guess_line_end, line_break};
pub(super) use set::{Conventions, label, on_sentences, on_tokens};
pub(super) use table::{BITS, Convention, ENDS, JOINS, Status};
