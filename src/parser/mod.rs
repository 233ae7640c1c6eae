//! Dependency parsing.

pub(crate) mod beam;
pub(crate) mod mst;
