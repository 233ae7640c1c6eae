//! The perceptron's weights while they are trained, and the updates to them.

use crate::corpus::Label;
use crate::linear::{Perceptron, UNIT};
use crate::parser::beam::compile::{LABELS, MOVES, PAD};
use crate::parser::beam::score::{
    BeamWeights, Bundles, LinearScorer, PADDING_KEY, Tabulation, WithNetwork, rule_key,
};
use crate::parser::beam::search::Item;
use crate::template::Keys;
use crate::transition::Action;

pub(crate) struct TrainingWeights<'a> {
    bundles: &'a Bundles,
    pub(crate) perceptrons: BeamWeights<Perceptron>,
    /// How many updates one nat of the network is worth in the present sentence.
    pub(crate) network_weight: f32,
    /// The cached scores, which must be cleared after an update, and before each sentence.
    pub(crate) tabulation: Tabulation,
    keys: Keys,
}

impl<'a> TrainingWeights<'a> {
    pub(crate) fn new(bundles: &'a Bundles, perceptrons: BeamWeights<Perceptron>) -> Self {
        let (tabulation, keys) = Default::default();
        Self { bundles, perceptrons, network_weight: 0.0, tabulation, keys }
    }

    pub(crate) fn scorer(&mut self) -> WithNetwork<LinearScorer<'_, Perceptron>> {
        let Self { bundles, perceptrons, network_weight, tabulation, .. } = self;
        let inner = LinearScorer { bundles, weights: perceptrons, tabulation };
        WithNetwork { inner, points_per_nat: *network_weight * UNIT as f32 }
    }

    /// Adds `amount` to the weight of every feature of the move of `action` from `item`.
    pub(crate) fn update_move(&mut self, item: &Item, action: Action, amount: i32) {
        let moves = &mut self.perceptrons[MOVES];
        if action == PAD {
            return moves.update(&[PADDING_KEY], 0, amount);
        }
        for bundle in &self.bundles.moves {
            moves.update(bundle.extractor.keys(item, &mut self.keys), action.rule.into(), amount);
        }
    }

    /// Rewards the label of `action` at `item`, and punishes `rival`.
    pub(super) fn update_label(&mut self, item: &Item, action: Action, rival: Label) {
        for bundle in &self.bundles.labels[usize::from(action.rule)] {
            let keys = bundle.extractor.keys(item, &mut self.keys);
            keys.iter_mut().for_each(|key| *key = key.wrapping_add(rule_key(action.rule)));
            self.perceptrons[LABELS].update(keys, action.label.into(), UNIT);
            self.perceptrons[LABELS].update(keys, rival.into(), -UNIT);
        }
    }
}
