//! The tabulating beam: any compiled transition system, searched over a graph-structured stack.
//!
//! `compile` derives from the rules and templates what a cell must record and what makes two items
//! equal. `search` grows a forest of such items, with scores from `score`. A cell is a word on the stack
//! or in the buffer, with a record of its subtree. An item is an entry of the beam, and its signature
//! hashes all that can be read of it. `train` learns the weights of a [`Parser`], and `inspect` shows
//! its work to people.

mod alternatives;
mod batch;
mod calibration;
mod compile;
mod confidence;
mod inspect;
mod kbest;
mod parser;
mod score;
mod search;
mod settings;
mod store;
#[cfg(test)]
mod tests;
mod train;
mod user_scorer;

pub(crate) use alternatives::ArcMoves;
pub(crate) use confidence::HeldOut;
pub use inspect::Signature;
pub(crate) use kbest::MAX_TREES;
pub(crate) use parser::{Parser, Worker};
pub use search::Statistics;
pub(crate) use settings::{DEFAULT_TEMPLATES, MAX_WIDTH, Settings, Update};
pub(crate) use train::BeamSpec;
pub use user_scorer::{Scorer, Transition};
