//! What `dyparse check`, `trace`, `explain` and `weights` show of a beam parser.

mod explain;
mod signature;
mod trace;
mod weights;

pub use signature::Signature;
