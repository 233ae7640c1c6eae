//! What `dyparse check`, `trace` and `explain` show of a beam parser.

mod explain;
mod signature;
mod trace;

pub use signature::Signature;
