//! The tabulating beam: any compiled transition system, searched over a graph-structured stack.
//!
//! `layout` derives from the rules and templates what a cell must record and what makes two items
//! equal. `search` grows a `forest` of such items under a `scorer`, and `train` learns the weights
//! of the `linear` one. `neural` adds the scores of a network.

mod address;
mod agenda;
mod arcs;
mod bounds;
mod cells;
mod chart;
mod confidence;
mod constraint;
mod derivations;
mod engine;
mod explain;
mod explore;
mod forest;
mod gold;
mod kbest;
mod layout;
mod learn;
mod linear;
mod neural;
mod parser;
mod plugin;
mod scorer;
mod search;
mod settings;
mod signature;
mod statistics;
mod store;
#[cfg(test)]
mod tests;
mod trace;
mod train;

pub(crate) use confidence::HeldOut;
pub(crate) use kbest::MAX_TREES;
pub(crate) use parser::{Parser, Worker};
pub use plugin::{Scorer, Transition};
pub(crate) use settings::{DEFAULT_TEMPLATES, MAX_WIDTH, Settings, Update};
pub use signature::Signature;
pub use statistics::Statistics;
pub(crate) use train::BeamSpec;
