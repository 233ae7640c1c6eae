//! The perceptron's weights while they are trained, and the updates to them.

use crate::corpus::Label;
use crate::linear::{Decision, Perceptron, Scoring, UNIT, Weights, lanes};
use crate::parser::beam::compile::{LABELS, MOVES, PAD};
use crate::parser::beam::score::{
    BeamTemplates, BeamWeights, LinearScorer, PADDING_KEY, WithNetwork,
};
use crate::parser::beam::search::Item;
use crate::template::Keys;
use crate::transition::Action;

pub(crate) struct TrainingWeights<'a> {
    /// The templates that are scored and updated in the present sentence.
    pub(crate) templates: &'a BeamTemplates,
    pub(crate) perceptrons: BeamWeights<Perceptron>,
    /// How many updates one nat of the network is worth in the present sentence.
    pub(crate) network_weight: f32,
    scoring: [Scoring; 2],
    keys: Keys,
}

impl<'a> TrainingWeights<'a> {
    pub(crate) fn new(templates: &'a BeamTemplates, perceptrons: BeamWeights<Perceptron>) -> Self {
        let (scoring, keys) = Default::default();
        Self { templates, perceptrons, network_weight: 0.0, scoring, keys }
    }

    pub(crate) fn scorer(&mut self) -> WithNetwork<LinearScorer<'_, Perceptron>> {
        let Self { templates, perceptrons, network_weight, scoring, .. } = self;
        let inner = LinearScorer { templates, weights: perceptrons, scoring };
        WithNetwork { inner, points_per_nat: *network_weight * UNIT as f32 }
    }

    /// Adds `amount` to the weight of every feature of the move of `action` from `item`.
    pub(crate) fn update_move(&mut self, item: &Item, action: Action, amount: i32) {
        let moves = &mut self.perceptrons[MOVES];
        if action == PAD {
            return moves.update(&[PADDING_KEY], 0, amount);
        }
        let keys = self.templates.of(item).whole().keys(item, &mut self.keys);
        keys.iter_mut().for_each(|key| *key = key.wrapping_add(item.key_offset()));
        let (groups, rule) = (&item.engine.label_groups, usize::from(action.rule));
        // The group to reward is that of the right label, and the one to punish is that which scored best.
        let group = groups.class_of(action).and_then(|right| {
            if amount > 0 {
                return Some(right);
            }
            let mut scores = vec![0; lanes(moves.width())];
            moves.add(keys, &mut scores);
            groups.best_class(rule, &scores)
        });
        groups.rule_classes(rule).chain(group).for_each(|class| moves.update(keys, class, amount));
    }

    /// Rewards the `right` label for the rule that `item` names, and punishes `rival`.
    pub(super) fn update_label(&mut self, item: &Item, right: Label, rival: Label) {
        let keys = self.templates.of(item).whole().keys(item, &mut self.keys);
        keys.iter_mut().for_each(|key| *key = key.wrapping_add(item.key_offset()));
        self.perceptrons[LABELS].update(keys, right.into(), UNIT);
        self.perceptrons[LABELS].update(keys, rival.into(), -UNIT);
    }
}
