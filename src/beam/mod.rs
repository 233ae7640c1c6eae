//! The tabulating beam: any compiled transition system, searched over a graph-structured stack.
//!
//! `layout` derives from the rules and templates what a cell must record and what makes two items
//! equal. `search` grows a `forest` of such items under a `scorer`, and `train` learns the weights
//! of the `linear` one. `neural` adds the scores of a network.

mod address;
mod arcs;
mod bounds;
mod cells;
mod constraint;
mod engine;
mod explore;
mod forest;
mod gold;
mod layout;
mod learn;
mod linear;
mod neural;
mod parser;
mod scorer;
mod search;
mod settings;
mod signature;
mod statistics;
#[cfg(test)]
mod tests;
mod train;

pub(crate) use parser::{Parser, Request, Worker};
pub(crate) use settings::{MAX_WIDTH, Settings};
pub use signature::Signature;
pub use statistics::Statistics;
pub(crate) use train::Recipe;
