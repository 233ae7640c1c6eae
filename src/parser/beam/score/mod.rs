//! The scorers of the search. The linear one sums the weights of features, and the others wrap a scorer
//! to add a network's scores or to keep given arcs.

mod given_arcs;
mod linear;
mod network;

pub(super) use given_arcs::{Constrained, GivenArcs, PENALTY};
#[cfg(test)]
pub(super) use linear::rule_key;
pub(super) use linear::{BeamTemplates, BeamWeights, LinearScorer, PADDING_KEY, padding_score};
pub(super) use network::WithNetwork;
