//! Dependency parsing, with two back ends: the transition-based `beam` and the graph-based `mst`.
//!
//! Other folders use them through [`Parser`], and train them from a [`ParserSpec`]. `blend` lets
//! several parses vote on one tree.

mod backend;
pub(crate) mod beam;
mod blend;
mod dev_eval;
mod graph;
pub(crate) mod mst;
mod request;
mod spec;

pub(crate) use backend::{ArcAlternatives, Parser, Worker, keep_given_arcs};
pub(crate) use blend::{Ballot, vote};
pub(crate) use graph::{GraphParser, GraphSpec};
pub(crate) use request::Request;
pub(crate) use spec::ParserSpec;
