//! Training with exploration (Goldberg and Nivre 2013): a parser with a beam of 1 follows its own
//! choices, and a dynamic oracle says what is best from wherever they lead.

use super::learner::Learner;
use crate::corpus::{NO_LABEL, Sentence};
use crate::linear::UNIT;
use crate::logic::Arena;
use crate::parser::beam::search::{ItemScorer, NodeId};
use crate::transition::{Action, ActionCost, Failure, Oracle};

/// The actions of one item that matter to learning.
struct RankedActions {
    /// The action with the highest score.
    predicted: Action,
    /// The action with the highest score among those that cost nothing.
    right: Action,
    /// The costly action that `right` fails to beat by the margin, if there is one.
    rival: Option<Action>,
}

impl Learner<'_> {
    /// Learns from a sentence whose gold tree `derivation` builds. Without `follow_mistakes`, the
    /// parser takes only actions that cost nothing.
    pub(super) fn explore(
        &mut self,
        oracle: &Oracle,
        sentence: &Sentence,
        derivation: &[Action],
        follow_mistakes: bool,
    ) -> Result<(), Failure> {
        let (engine, arena) = (self.engine, Arena::default());
        let mut dynamic = oracle.dynamic(sentence, derivation, &arena);
        self.learn_labels(sentence, derivation);
        let mut node = self.search.beam[0];
        for step in 0..self.search.max_steps {
            let costs = dynamic.costs()?;
            let Some(ranked) = self.rank_actions(node, step, &costs) else { break };
            if let Some(rival) = ranked.rival {
                for (action, amount) in [(ranked.right, UNIT), (rival, -UNIT)] {
                    self.weights.update_move(
                        &self.search.item(engine, node, step, action),
                        action,
                        amount,
                    );
                }
            }
            let action = if follow_mistakes { ranked.predicted } else { ranked.right };
            dynamic.apply(action);
            node = self.search.force(engine, node, action);
        }
        self.search.check().map_err(Failure::Error)
    }

    /// Returns `None` if no action is allowed, or if none is free of cost.
    fn rank_actions(
        &mut self,
        node: NodeId,
        step: usize,
        costs: &[ActionCost],
    ) -> Option<RankedActions> {
        let (engine, margin) = (self.engine, i64::from(self.margin()));
        let (scorer, scores): (&mut dyn ItemScorer, _) =
            (&mut self.weights.scorer(), &mut Vec::new());
        let mut moves = Vec::new();
        for item in self.search.items(engine, node, step) {
            let scored = scorer.score(&item, scores).iter().enumerate().take(engine.moves.len());
            let scored = scored.filter(|&(rule, _)| item.scores(rule));
            moves.extend(
                scored.map(|(rule, &score)| (item.action(rule, NO_LABEL), i64::from(score))),
            );
        }
        let score = |action: &Action| {
            moves.iter().find(|it| it.0.has_move_of(*action)).map_or(0, |it| it.1)
        };
        // The order is reversed so that the first of equal actions wins.
        let best = |keep: fn(&&ActionCost) -> bool| {
            costs.iter().rev().filter(keep).map(|kept| kept.action).max_by_key(score)
        };
        let (mut predicted, right) = (best(|_| true)?, best(|action| action.cost == 0)?);
        let wrong = best(|action| action.cost != 0);
        let rival = wrong.filter(|wrong| score(wrong) + margin >= score(&right));
        if engine.move_of(predicted).builds_arc {
            let item = self.search.item(engine, node, step, predicted);
            let labels = scorer.score(&item.for_labels(predicted.rule), scores);
            predicted.label =
                item.labels(predicted.rule).max_by_key(|&label| labels[usize::from(label)])?;
        }
        Some(RankedActions { predicted, right, rival })
    }
}
