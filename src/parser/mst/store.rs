//! Converts the graph-based parser to and from its stored type.

use super::Parser;
use super::passes::Passes;
use super::settings::{MAX_CANDIDATES, MAX_LEAD};
use crate::corpus::Labels;
use crate::error::Result;
use crate::linear::{WeightTable, Weights};
use crate::neural::MAX_NETWORK_WEIGHT;
use crate::stored::{self, Store, require};
use crate::template::Constants;

impl Store for Parser {
    type Stored = stored::MstParser;

    fn store(&self) -> Self::Stored {
        stored::MstParser {
            features: self.passes.sources.store(),
            constants: self.passes.constants.store(),
            labels: self.labels.store(),
            pruner: self.pruner.store(),
            weights: self.weights.store(),
            candidates: self.candidates,
            threshold: self.threshold,
            trust: self.network_weight,
            settle: self.settling_lead,
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::MstParser { candidates, threshold, trust: network_weight, .. } = stored;
        let (pruner, weights) =
            (WeightTable::restore(stored.pruner)?, WeightTable::restore(stored.weights)?);
        let labels = Labels::restore(stored.labels)?;
        let is_valid = pruner.width() == 1
            && weights.width() == labels.len() + 1
            && (1..=MAX_CANDIDATES).contains(&candidates)
            && (0.0..=1.0).contains(&threshold)
            && stored.settle.is_none_or(|lead| (0.0..=MAX_LEAD).contains(&lead))
            && (0.0..=MAX_NETWORK_WEIGHT).contains(&network_weight);
        require(is_valid, "the parts of the MST parser do not fit together")?;
        let constants = Constants::stored(Store::restore(stored.constants)?);
        let passes = Passes::compile(Store::restore(stored.features)?, constants, &labels)?;
        Ok(Self {
            passes,
            labels,
            pruner,
            weights,
            candidates,
            threshold,
            network_weight,
            settling_lead: stored.settle,
            many_roots: false,
        })
    }
}
