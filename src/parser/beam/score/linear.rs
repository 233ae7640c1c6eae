//! Scores items with the weights of their features.

use crate::linear::{Decision, Lead, Scoring, Stages, Weights, lanes};
use crate::parser::beam::compile::{Atom, Engine, LABELS, MOVES};
use crate::parser::beam::search::{Item, ItemScorer, rows, score_some};
use crate::template::{Plan, Selection};

/// The feature key of padding, the action that carries a finished derivation one step further.
pub(crate) const PADDING_KEY: u64 = 1;

/// The weights of the moves, with a class for each rule and each group of labels, and those of the labels.
pub(crate) type BeamWeights<W> = [W; 2];

/// What is added to the keys of label features, so that each rule has label weights of its own.
#[inline(always)]
pub(crate) fn rule_key(rule: u8) -> u64 {
    crate::hash::mix(rule.into())
}

/// The selected templates of the moves and of the labels.
#[derive(Clone)]
pub(crate) struct BeamTemplates {
    pub(crate) selections: [Selection; 2],
    usual: [Stages<Atom>; 2],
    /// By rule, the label templates of [`Engine::label_plans`].
    of_rules: Vec<Option<Stages<Atom>>>,
}

impl BeamTemplates {
    pub(crate) fn new(engine: &Engine, selections: [Selection; 2]) -> Self {
        let stages = |plan: &Plan<Atom>, scope: usize| {
            let source = |atom: &Atom| atom.source(&engine.attributes);
            Stages::new(plan, &plan.serving(scope), &selections[scope], source)
        };
        let of_rule = |plan: &Option<Plan<Atom>>| plan.as_ref().map(|plan| stages(plan, LABELS));
        Self {
            usual: [MOVES, LABELS].map(|scope| stages(&engine.plan, scope)),
            of_rules: engine.label_plans.iter().map(of_rule).collect(),
            selections,
        }
    }

    /// The templates that score what `item` is asked about: its moves, or the labels of a rule.
    pub(crate) fn of(&self, item: &Item) -> &Stages<Atom> {
        let of_rule = |rule: u8| self.of_rules[usize::from(rule)].as_ref();
        item.rule.map_or(&self.usual[MOVES], |rule| of_rule(rule).unwrap_or(&self.usual[LABELS]))
    }
}

impl Decision<Atom> for Item<'_> {
    #[inline(always)]
    fn key_offset(&self) -> u64 {
        self.rule
            .map_or(0, |rule| rule_key(rule - self.engine.moves[usize::from(rule)].rank))
            .wrapping_add(self.focus_key())
    }

    #[inline(always)]
    fn may_skip(&self) -> bool {
        self.least_lead().is_some()
    }

    #[inline]
    fn lead(&self, scores: &[i32]) -> Lead {
        let least = self.least_lead().unwrap_or(i32::MAX);
        if let Some(best) = self.rule.and_then(|rule| self.best_label(rule, scores)) {
            return Lead::new(best.label.into(), best.score - best.second, least);
        }
        // Guards are run only for the rules that could be the winner or its rival.
        let (mut winner, mut best, mut second) = (0, i32::MIN / 4, i32::MIN / 4);
        for rule in 0..self.engine.moves.len() {
            let score = self.engine.label_groups.move_score(rule, scores);
            if score > second && self.allows(rule) {
                second = score.min(best);
                (winner, best) = if score > best { (rule, score) } else { (winner, best) };
            }
        }
        Lead::new(winner, best - second, least)
    }
}

pub(crate) struct LinearScorer<'a, W> {
    pub(crate) templates: &'a BeamTemplates,
    pub(crate) weights: &'a BeamWeights<W>,
    pub(crate) scoring: &'a mut [Scoring; 2],
}

impl<W: Weights> ItemScorer for LinearScorer<'_, W> {
    fn moves(&mut self, items: &[Item], scores: &mut [i32]) {
        let (stages, weights) = (&self.templates.usual[MOVES], &self.weights[MOVES]);
        if items.first().is_some_and(|item| item.engine.is_general()) {
            // A transition leaves most foci as they were, so their scores are needed again.
            let identity = |item: &Item| item.focus_digest().unwrap_or(0);
            stages.add_cached(weights, items, identity, scores, &mut self.scoring[MOVES]);
        } else {
            stages.add(weights, items, scores, &mut self.scoring[MOVES]);
        }
        for (Item { engine, .. }, scores) in rows(items, scores) {
            // A rule may read the class of an earlier one, so that is replaced later.
            (0..engine.moves.len())
                .rev()
                .for_each(|rule| scores[rule] = engine.label_groups.move_score(rule, scores));
        }
    }

    fn labels(&mut self, items: &[Item], scores: &mut [i32]) {
        let (templates, weights) = (self.templates, &self.weights[LABELS]);
        for stages in templates.of_rules.iter().flatten().chain([&templates.usual[LABELS]]) {
            let is_wanted = |item: &Item| std::ptr::eq(templates.of(item), stages);
            score_some(items, scores, is_wanted, |items, scores| {
                stages.add(weights, items, scores, &mut self.scoring[LABELS]);
            });
        }
    }

    fn padding(&mut self) -> i32 {
        padding_score(self.weights)
    }
}

pub(crate) fn padding_score(weights: &BeamWeights<impl Weights>) -> i32 {
    let mut scores = vec![0; lanes(weights[MOVES].width())];
    weights[MOVES].add(&[PADDING_KEY], &mut scores);
    scores[0]
}
