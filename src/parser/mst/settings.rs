//! How the graph-based parser is trained.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::learn::check_range;
use crate::neural::MAX_NETWORK_WEIGHT;

pub(super) const MAX_CANDIDATES: usize = 256;
pub(super) const MAX_LEAD: f32 = 100.0;

/// The settings of the graph-based parser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// Passes over the training data. The epoch that is best on dev is kept.
    pub(crate) epochs: usize,
    /// The margin, in perceptron updates, by which a right head has to beat a wrong one.
    pub(crate) margin: f32,
    /// The share of features that is hidden for each training sentence.
    pub(crate) dropout: f32,
    /// A feature is left out of the model unless one of its weights reaches this many updates.
    pub(crate) prune: f32,
    /// The most heads that the pruner keeps for a word.
    pub(crate) candidates: usize,
    /// The pruner drops a head whose probability is less than this share of the best head's.
    pub(crate) threshold: f32,
    /// The network's weight: how many updates one nat of its log-probabilities is worth.
    pub(crate) trust: f32,
    /// The templates skip a word if the network's head and label for it lead all others by this many nats.
    /// With 0 they skip none, and the pruner keeps its weights.
    pub(crate) settle: f32,
    /// Whether `trust` stays as it is. Otherwise the value that is best on dev replaces it.
    #[serde(skip)]
    pub(crate) keeps_network_weight: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 10,
            margin: 30.0,
            dropout: 0.25,
            prune: 1.5,
            candidates: 16,
            threshold: 0.001,
            trust: 20.0,
            settle: 2.5,
            keeps_network_weight: false,
        }
    }
}

impl Settings {
    /// Fails, naming the setting, if one is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        check_range("mst.epochs", self.epochs, 1..)?;
        check_range("mst.margin", self.margin, 0.0..=1e4)?;
        check_range("mst.dropout", self.dropout, 0.0..=0.9)?;
        check_range("mst.prune", self.prune, 0.0..=1000.0)?;
        check_range("mst.candidates", self.candidates, 1..=MAX_CANDIDATES)?;
        check_range("mst.threshold", self.threshold, 0.0..=1.0)?;
        check_range("mst.settle", self.settle, 0.0..=MAX_LEAD)?;
        check_range("mst.trust", self.trust, 0.0..=MAX_NETWORK_WEIGHT)
    }
}
