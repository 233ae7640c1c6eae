//! Enhanced dependencies: the graph in DEPS, and the simpler form of it that a parser learns.

mod edges;
mod empty_nodes;
mod markers;
mod simplify;
mod treebank;

pub(crate) use edges::{Edge, split_deps};
pub(crate) use simplify::Simplifier;
