//! Training with exploration (Goldberg and Nivre 2013): a parser with a beam of 1 follows its own
//! choices, and a dynamic oracle says what is best from wherever they lead.

use super::constraint::Given;
use super::gold::Gold;
use super::learn::Learner;
use super::linear::Linear;
use super::neural::Mixed;
use super::scorer::Scorer;
use super::search::MAX_STEPS_PER_WORD;
use crate::corpus::Sentence;
use crate::linear::{UNIT, lanes};
use crate::logic::Arena;
use crate::transition::{Action, ActionCost, Failure, Oracle};

/// The best of the actions that it has been offered.
#[derive(Clone, Copy, Default)]
struct Best(Option<(i64, Action)>);

impl Best {
    fn offer(&mut self, score: i64, action: Action) {
        if self.0.is_none_or(|(best, _)| score > best) {
            self.0 = Some((score, action));
        }
    }
}

/// The actions of one item that matter to learning.
struct Verdict {
    /// What the parser would do.
    predicted: Action,
    /// What it likes best of all that costs nothing.
    right: Action,
    /// The costly action that `right` fails to beat by the margin, if there is one.
    rival: Option<Action>,
}

impl Learner<'_> {
    /// Learns from a sentence whose gold tree `derivation` builds. Unless it may `stray`, the parser
    /// takes only actions that cost nothing.
    pub(super) fn explore(
        &mut self,
        oracle: &Oracle,
        sentence: &Sentence,
        derivation: &[Action],
        stray: bool,
    ) -> Result<(), Failure> {
        let (engine, arena) = (self.engine, Arena::default());
        let mut dynamic = oracle.dynamic(sentence, derivation, &arena);
        self.search.start(engine, sentence, self.clusters);
        let given = &mut Given::new(sentence, &engine.labels);
        let gold = Gold::lay(engine, &mut self.search, derivation, given);
        self.learn_labels(&gold);
        self.tabulation.clear();
        let mut node = self.search.beam[0];
        for step in 0..MAX_STEPS_PER_WORD * (sentence.words.len() + 2) {
            let costs = dynamic.costs()?;
            let Some(verdict) = self.judge(node, step, &costs) else { break };
            if let Some(rival) = verdict.rival {
                let item = self.search.item(engine, node, step);
                for (action, amount) in [(verdict.right, UNIT), (rival, -UNIT)] {
                    self.bundles.update_move(
                        &mut self.model,
                        &mut self.keys,
                        &item,
                        action,
                        amount,
                    );
                }
                self.tabulation.clear();
            }
            let action = if stray { verdict.predicted } else { verdict.right };
            dynamic.apply(action);
            node = self.search.force(engine, node, action, 0);
        }
        Ok(())
    }

    /// `None` if no action is allowed.
    fn judge(&mut self, node: u32, step: usize, costs: &[ActionCost]) -> Option<Verdict> {
        let engine = self.engine;
        let item = self.search.item(engine, node, step);
        let inner =
            Linear { bundles: self.bundles, model: &self.model, tabulation: &mut self.tabulation };
        let mut scorer = Mixed { inner, points: self.trust * UNIT as f32 };
        let mut moves = vec![0; lanes(engine.moves.len())];
        scorer.moves(&item, &mut moves);
        let margin = (self.settings.margin * UNIT as f32) as i64;
        let [mut predicted, mut right, mut wrong] = [Best::default(); 3];
        for priced in costs {
            let score = i64::from(moves[usize::from(priced.action.rule)]);
            predicted.offer(score, priced.action);
            match priced.cost {
                0 => right.offer(score, priced.action),
                _ => wrong.offer(score + margin, priced.action),
            }
        }
        let (least, right) = right.0?;
        let rival = wrong.0.filter(|&(score, _)| score >= least).map(|(_, action)| action);
        let mut predicted = predicted.0?.1;
        if engine.move_of(predicted).arc.is_some() {
            let mut labels = vec![0; lanes(engine.labels.len())];
            scorer.labels(&item, predicted.rule, &mut labels);
            predicted.label =
                item.labels(predicted.rule).max_by_key(|&label| labels[usize::from(label)])?;
        }
        Some(Verdict { predicted, right, rival })
    }
}
