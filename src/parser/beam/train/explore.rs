//! Training with exploration (Goldberg and Nivre 2013): a parser with a beam of 1 follows its own
//! choices, and a dynamic oracle says what is best from wherever they lead.

use super::learner::Learner;
use crate::corpus::Sentence;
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
        for step in 0..self.search.max_steps() {
            let costs = dynamic.costs()?;
            let Some(ranked) = self.rank_actions(node, step, &costs) else { break };
            if let Some(rival) = ranked.rival {
                let item = self.search.item(engine, node, step);
                self.weights.update_move(&item, ranked.right, UNIT);
                self.weights.update_move(&item, rival, -UNIT);
            }
            let action = if follow_mistakes { ranked.predicted } else { ranked.right };
            dynamic.apply(action);
            node = self.search.force(engine, node, action);
        }
        Ok(())
    }

    /// Returns `None` if no action is allowed, or if none is free of cost.
    fn rank_actions(
        &mut self,
        node: NodeId,
        step: usize,
        costs: &[ActionCost],
    ) -> Option<RankedActions> {
        let (engine, margin) = (self.engine, i64::from(self.margin()));
        let item = self.search.item(engine, node, step);
        let (scorer, scores): (&mut dyn ItemScorer, _) =
            (&mut self.weights.scorer(), &mut Vec::new());
        let moves = scorer.score(&item, scores);
        let score = |action: &Action| i64::from(moves[usize::from(action.rule)]);
        // The order is reversed so that the first of equal actions wins.
        let best = |keep: fn(&&ActionCost) -> bool| {
            costs.iter().rev().filter(keep).map(|kept| kept.action).max_by_key(score)
        };
        let (mut predicted, right) = (best(|_| true)?, best(|action| action.cost == 0)?);
        let wrong = best(|action| action.cost != 0);
        let rival = wrong.filter(|wrong| score(wrong) + margin >= score(&right));
        if engine.move_of(predicted).arc.is_some() {
            let labels = scorer.score(&item.for_labels(predicted.rule), scores);
            predicted.label =
                item.labels(predicted.rule).max_by_key(|&label| labels[usize::from(label)])?;
        }
        Some(RankedActions { predicted, right, rival })
    }
}
