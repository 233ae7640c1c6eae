//! The network as a scorer of the beam: DyALog-SRNN, and UDPipe's parser.
//!
//! The `network:` lines of a template file are its `wiring`. They are compiled like any template,
//! so all that the network reads of an item is in the item's signature, and merging stays exact.
//! The `guide` scores items, and `teach` trains it.

mod guide;
mod teach;
#[cfg(test)]
mod tests;
mod wiring;

pub(super) use guide::{Guide, Mixed};
pub(super) use teach::teach;
pub(super) use wiring::{Prediction, Wiring};
