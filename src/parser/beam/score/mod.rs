//! The scorers of the search. The linear one sums the weights of features, and the others wrap a scorer
//! to add a network's scores or to keep given arcs.

mod bundles;
mod given_arcs;
mod linear;
mod network;

pub(super) use bundles::Bundles;
pub(super) use given_arcs::{Constrained, GivenArcs, PENALTY};
pub(super) use linear::{
    BeamWeights, LinearScorer, PADDING_KEY, Tabulation, padding_score, rule_key,
};
pub(super) use network::WithNetwork;
