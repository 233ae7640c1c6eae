//! A trained graph-based parser. `search` has the methods that parse with it.

use super::passes::Passes;
use crate::corpus::Labels;
use crate::error::Result;
use crate::linear::WeightTable;
use crate::neural::Network;
use crate::syntax::Sources;
use crate::template::Attribute;

#[derive(Clone, Debug)]
pub(crate) struct Parser {
    pub(super) passes: Passes,
    pub(super) labels: Labels,
    pub(super) pruner: WeightTable,
    /// The weights that the first and second passes share.
    pub(super) weights: WeightTable,
    /// The most heads that the pruner keeps for a word.
    pub(super) candidates: usize,
    /// The least probability of a head that the pruner keeps, relative to the best head's.
    pub(super) threshold: f32,
    /// How many updates one nat of the network's log-probabilities is worth.
    pub(super) network_weight: f32,
    /// The templates skip a word if the network's head and label for it lead by this many nats.
    pub(super) settling_lead: Option<f32>,
    /// Whether it parses passages of several sentences, for a [`Splitter`](super::Splitter).
    pub(super) many_roots: bool,
}

impl Parser {
    /// Compiles a template file without training, and returns the number of its templates.
    pub(crate) fn check(features: Sources) -> Result<usize> {
        Ok(Passes::check(features)?.plan.templates.len())
    }

    /// Whether `network` scores the arcs of this parser, or is absent where the templates use none.
    pub(crate) fn fits(&self, network: Option<&Network>) -> bool {
        let needed = self.passes.network.map(|_| Some(self.labels.len()));
        network.map(|network| network.shape().arc_labels) == needed
    }

    /// Copies the network's weight from `pilot`, a parser that tuned it on held-out sentences.
    pub(crate) fn adopt_network_weight(&mut self, pilot: &Self) {
        self.network_weight = pilot.network_weight;
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.passes.sources
    }

    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        self.passes.plan.groups_in_use()
    }

    pub(crate) fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The attributes of words that templates read, themselves and through the solver.
    pub(crate) fn attributes(&self) -> [&[Attribute]; 2] {
        [&self.passes.spec.attributes, &self.passes.spec.solver_columns]
    }

    /// The number of features that have weights.
    pub(crate) fn feature_count(&self) -> usize {
        self.pruner.len() + self.weights.len()
    }
}
