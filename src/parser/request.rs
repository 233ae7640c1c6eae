//! What a parser is given beside the sentence.

use crate::lexicon::Clusters;
use crate::neural::NetworkOutput;
use crate::progress::Observer;

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The word clusters of the parser's model.
    pub(crate) clusters: &'a Clusters,
    /// The output of the parser's network for this sentence, if the parser was trained with one.
    pub(crate) network: Option<&'a NetworkOutput>,
    /// Whether to keep the heads and labels that the sentence has. Its heads must lie within it.
    pub(crate) keep_arcs: bool,
    /// `width`, `threshold` (in perceptron updates) and `merge` override a beam parser's own settings.
    pub(crate) width: Option<usize>,
    pub(crate) threshold: Option<f32>,
    pub(crate) merge: Option<bool>,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Request<'a> {
    /// A request for a new tree, with the settings that the parser was trained with.
    pub(crate) fn new(
        clusters: &'a Clusters,
        network: Option<&'a NetworkOutput>,
        observer: &'a dyn Observer,
    ) -> Self {
        let (width, threshold, merge) = (None, None, None);
        Self { clusters, network, keep_arcs: false, width, threshold, merge, observer }
    }

    #[cfg(test)]
    pub(crate) fn plain() -> Self {
        Self::new(Clusters::none(), None, &crate::progress::Silent)
    }
}

/// How many times further apart a parser's scores lie for having a network of this weight. Thresholds and
/// costs grow by that factor.
pub(super) fn score_spread(network_weight: f32) -> f32 {
    1.0 + network_weight / 40.0
}
