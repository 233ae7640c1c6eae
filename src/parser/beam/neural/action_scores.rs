//! The network's scores for the items of one sentence.

use std::cell::RefCell;

use super::Prediction;
use crate::corpus::NO_LABEL;
use crate::neural::{ActionScorer, LOWEST_SCORE, best, log_softmax, weighted_score};
use crate::parser::beam::scorer::{Item, Scorer};
use crate::template::{ABSENT, Keys};
use crate::transition::Action;

/// The items whose verdicts are kept. One that is overwritten is computed again if need be.
const VERDICTS: usize = 128;

/// What the network makes of one item.
#[derive(Default)]
struct Verdict {
    signature: Option<u64>,
    hidden: Vec<f32>,
    /// The log-probability of each rule among those allowed.
    moves: Vec<f32>,
    /// The log-probability of each label, for the rules that have been asked about.
    labels: Vec<Vec<f32>>,
}

impl Verdict {
    fn labels(&mut self, scorer: &ActionScorer, rule: usize) -> &[f32] {
        if self.labels[rule].is_empty() {
            self.labels[rule] = scorer.labels(&self.hidden, rule);
            log_softmax(&mut self.labels[rule]);
        }
        &self.labels[rule]
    }
}

#[derive(Default)]
struct Memory {
    verdicts: Vec<Verdict>,
    words: Vec<Option<u32>>,
    keys: Keys,
}

/// The network of a search, if it has one. Templates and [`Mixed`] share its verdicts.
#[derive(Default)]
pub(in crate::parser::beam) struct Guide {
    scorer: Option<ActionScorer>,
    memory: RefCell<Memory>,
}

impl Guide {
    /// Turns to another sentence.
    pub(in crate::parser::beam) fn load(&mut self, scorer: Option<ActionScorer>) {
        let verdicts = &mut self.memory.get_mut().verdicts;
        verdicts.resize_with(if scorer.is_some() { VERDICTS } else { 0 }, Verdict::default);
        verdicts.iter_mut().for_each(|verdict| verdict.signature = None);
        self.scorer = scorer;
    }

    #[inline]
    fn consult<T>(
        &self,
        item: &Item,
        read: impl FnOnce(&ActionScorer, &mut Verdict) -> T,
    ) -> Option<T> {
        let (scorer, wiring) = (self.scorer.as_ref()?, item.engine.wiring.as_ref()?);
        let Memory { verdicts, words, keys } = &mut *self.memory.borrow_mut();
        let verdict = &mut verdicts[item.signature as usize % VERDICTS];
        if verdict.signature.replace(item.signature) != Some(item.signature) {
            words.clear();
            words.extend(wiring.positions(item));
            scorer.state(words, wiring.keys(item, keys), &mut verdict.hidden);
            let scores = scorer.moves(&verdict.hidden);
            verdict.moves.clear();
            verdict.moves.resize(scores.len(), LOWEST_SCORE);
            item.rules().for_each(|rule| verdict.moves[rule] = scores[rule]);
            log_softmax(&mut verdict.moves);
            verdict.labels.clear();
            verdict.labels.resize(scores.len(), Vec::new());
        }
        Some(read(scorer, verdict))
    }

    /// The likeliest of `rules`.
    pub(super) fn choose(&self, item: &Item, rules: impl Iterator<Item = usize>) -> Option<usize> {
        self.consult(item, |_, Verdict { moves, .. }| {
            rules.min_by(|&one, &other| moves[other].total_cmp(&moves[one]))
        })?
    }

    /// A rule with the likeliest label that the grammar allows it.
    pub(super) fn labelled(&self, item: &Item, rule: usize) -> Action {
        let label = item.engine.moves[rule].arc.and_then(|_| {
            self.consult(item, |scorer, verdict| {
                let scores = verdict.labels(scorer, rule);
                let score = |label: &u16| scores[usize::from(*label)];
                let labels = item.labels(rule as u8);
                labels.max_by(|one, other| score(one).total_cmp(&score(other)))
            })?
        });
        Action { rule: rule as u8, label: label.unwrap_or(NO_LABEL) }
    }

    /// The value of `paction`, `plabel` or `pconfidence`.
    #[inline(never)]
    pub(in crate::parser::beam) fn predict(&self, item: &Item, part: Prediction) -> u32 {
        let top = self.consult(item, |_, Verdict { moves, .. }| (best(moves), moves[best(moves)]));
        top.map_or(ABSENT, |(rule, log_probability)| match part {
            Prediction::Move => rule as u32,
            Prediction::Label => self.labelled(item, rule).label.into(),
            Prediction::Confidence => (100.0 * log_probability.exp()) as u32,
        })
    }
}

/// Adds the log-probabilities of the search's [`Guide`] to the scores of the templates.
pub(in crate::parser::beam) struct Mixed<S> {
    pub(in crate::parser::beam) inner: S,
    /// What one nat is worth.
    pub(in crate::parser::beam) points: f32,
}

impl<S> Mixed<S> {
    fn add(&self, scores: &mut [i32], log_probabilities: &[f32]) {
        for (score, nats) in scores.iter_mut().zip(log_probabilities) {
            *score += weighted_score(*nats, self.points);
        }
    }
}

impl<S: Scorer> Scorer for Mixed<S> {
    fn moves(&mut self, item: &Item, scores: &mut [i32]) {
        self.inner.moves(item, scores);
        item.cells.guide.consult(item, |_, verdict| self.add(scores, &verdict.moves));
    }

    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]) {
        self.inner.labels(item, rule, scores);
        let guide = &item.cells.guide;
        guide
            .consult(item, |scorer, verdict| self.add(scores, verdict.labels(scorer, rule.into())));
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}
