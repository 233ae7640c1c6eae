//! Checks CoNLL-U files as the official validator of Universal Dependencies does at its levels 1 to 3.
//! [`Validator`] is the place to start.

// `validator` runs the tests in their order. `blocks` reads the lines as they are, and `lines`, `row` and
// `ids` check the frame of a sentence, which is level 1. `graph`, `columns`, `feats`, `misc`, `sentence_ids`
// and `text` are level 2. `basic_tree` asks the constraints of `ud.rules`, and with `enhanced` it is level 3.
mod basic_tree;
mod blocks;
mod columns;
mod enhanced;
mod feats;
mod finding;
mod graph;
mod ids;
mod lines;
mod misc;
mod row;
mod sentence_ids;
mod text;
mod totals;
mod validator;

pub use finding::Finding;
pub use totals::Totals;
pub use validator::Validator;
