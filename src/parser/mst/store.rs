//! Converts the graph-based parser, and the one that finds sentences, to and from their stored type.

use super::program::Program;
use super::prune::Cut;
use super::settings::MAX_CANDIDATES;
use super::{Parser, Splitter};
use crate::corpus::Labels;
use crate::error::Result;
use crate::linear::{Table, Weights};
use crate::neural::MAX_NETWORK_WEIGHT;
use crate::stored::{self, Store, require};
use crate::template::Constants;

impl Store for Parser {
    type Stored = stored::MstParser;

    fn store(&self) -> Self::Stored {
        stored::MstParser {
            features: self.program.sources.store(),
            constants: self.program.constants.store(),
            labels: self.labels.store(),
            pruner: self.pruner.store(),
            weights: self.weights.store(),
            candidates: self.cut.candidates,
            threshold: self.cut.threshold,
            trust: self.trust,
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::MstParser { candidates, threshold, trust, .. } = stored;
        let (pruner, weights) = (Table::restore(stored.pruner)?, Table::restore(stored.weights)?);
        let labels = Labels::restore(stored.labels)?;
        let is_valid = pruner.width() == 1
            && weights.width() == labels.len() + 1
            && (1..=MAX_CANDIDATES).contains(&candidates)
            && (0.0..=1.0).contains(&threshold)
            && (0.0..=MAX_NETWORK_WEIGHT).contains(&trust);
        require(is_valid, "the parts of the MST parser do not fit together")?;
        let constants = Constants::stored(Store::restore(stored.constants)?);
        let program = Program::compile(Store::restore(stored.features)?, constants)?;
        let cut = Cut { candidates, threshold };
        Ok(Self { program, labels, pruner, weights, cut, trust, running: false })
    }
}

impl Store for Splitter {
    type Stored = stored::MstParser;

    fn store(&self) -> Self::Stored {
        self.0.store()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Ok(Self(Parser { running: true, ..Parser::restore(stored)? }))
    }
}
