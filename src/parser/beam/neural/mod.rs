//! The network as a scorer of the beam: DyALog-SRNN, and UDPipe's parser.
//!
//! The `network:` lines of a template file are its `wiring`. They are compiled like any template,
//! so all that the network reads of an item is in the item's signature, and merging stays exact.
//! `action_scores` scores items with the network, and `train` trains it.

mod action_scores;
#[cfg(test)]
mod tests;
mod train;
mod wiring;

pub(super) use action_scores::{Guide, Mixed};
pub(super) use train::NetworkTraining;
pub(super) use wiring::{Prediction, Wiring};
