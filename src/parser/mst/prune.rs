//! The first pass: a small unlabelled model scores the arcs and keeps the likely heads.
//!
//! It is log-linear, so that one threshold on the odds keeps few heads for an easy word and many
//! for a hard one.

use std::cmp::Reverse;
use std::ops::Range;

use super::context::Context;
use super::program::Pass;
use super::score::Scorer;
use crate::corpus::tree::head_window;
use crate::error::Result;
use crate::linear::{Perceptron, UNIT, Weights, lanes};
use crate::neural::{ArcScores, weighted_score};
use crate::progress::Observer;
use crate::random::Random;

/// The updates that make one nat: the inverse of the learning rate.
const TEMPERATURE: f32 = 12.0;

/// The longest arc that is looked for in running text.
const REACH: u32 = 24;

/// Which heads survive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub(super) candidates: usize,
    /// The least probability, relative to the best head's.
    pub(super) threshold: f32,
}

/// The heads that each word may take. They always allow a tree.
#[derive(Clone, Default)]
pub(super) struct Candidates {
    /// ArcScores as head and dependent, in order of dependents.
    pub(super) arcs: Vec<(u32, u32)>,
}

/// What is known of a word's arc before the search.
#[derive(Clone, Copy, Default)]
pub(super) struct Given {
    pub(super) head: Option<u32>,
    /// [`NO_LABEL`](crate::corpus::NO_LABEL) stands for one that the model does not know.
    pub(super) label: Option<crate::corpus::Label>,
    /// Whether the label may stand on the root arc, and on others.
    pub(super) root: bool,
    pub(super) inner: bool,
}

pub(super) struct Pruner<'a> {
    pub(super) pass: &'a Pass,
    pub(super) context: &'a Context,
    pub(super) advice: Option<&'a ArcScores>,
    pub(super) scorer: &'a mut Scorer,
    /// The score of each head of one word.
    pub(super) ranking: &'a mut Vec<(Reverse<i32>, u32)>,
}

impl Pruner<'_> {
    /// The words that are scored as heads of `dep`.
    fn window(&self, dep: u32) -> Range<u32> {
        let words = self.context.words;
        if self.context.running {
            return dep.saturating_sub(REACH).max(1)..(dep + REACH).min(words) + 1;
        }
        let window = head_window(dep as usize, words as usize);
        window.start as u32..window.end as u32
    }

    fn rank(&mut self, weights: &impl Weights, dep: u32) -> i32 {
        self.ranking.clear();
        let mut best = i32::MIN;
        for head in [0].into_iter().chain(self.window(dep)).filter(|&head| head != dep) {
            let mut scores = [0; lanes(1)];
            self.scorer.add(
                self.pass,
                weights,
                self.context.arc(head, dep, self.advice),
                &mut scores,
            );
            if let Some(advice) = self.advice {
                let scale = TEMPERATURE * weights.unit();
                scores[0] += weighted_score(advice.head(head as usize, dep as usize), scale);
            }
            best = best.max(scores[0]);
            self.ranking.push((Reverse(scores[0]), head));
        }
        best
    }

    /// Keeps the best heads of each word that has no given one.
    pub(super) fn prune(
        &mut self,
        weights: &impl Weights,
        cut: Cut,
        given: &[Given],
        kept: &mut Candidates,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.scorer.prepare(self.pass, weights, self.context);
        let slack = (-cut.threshold.ln() * TEMPERATURE * weights.unit()) as i32;
        // Without templates nothing can be ranked, so nothing is cut.
        let blind = self.pass.templates.is_empty() && self.advice.is_none();
        let (arcs, mut anchor) = (&mut kept.arcs, None);
        arcs.clear();
        for (dep, given) in (1..).zip(given) {
            if let Some(head) = given.head {
                arcs.push((head, dep));
                anchor = anchor.max((head == 0).then_some((3, 0, Reverse(dep))));
                continue;
            }
            observer.poll()?;
            let best = self.rank(weights, dep);
            let fitness = i32::from(given.root) + i32::from(!given.inner);
            anchor = anchor.max(Some((fitness, self.ranking[0].0.0 - best, Reverse(dep))));
            self.ranking.retain(|(Reverse(score), _)| best - score <= slack);
            if self.ranking.len() > cut.candidates {
                let distance = |head: u32| if blind && head > 0 { head.abs_diff(dep) } else { 0 };
                self.ranking.select_nth_unstable_by_key(cut.candidates, |&(score, head)| {
                    (score, distance(head), head)
                });
                self.ranking.truncate(cut.candidates);
            }
            arcs.extend(self.ranking.iter().map(|&(_, head)| (head, dep)));
        }
        if self.context.running {
            arcs.extend((1..=self.context.words).map(|dep| (0, dep)));
        } else if let Some((_, _, Reverse(anchor))) = anchor {
            // The likeliest root word may head every free word, so that some tree is left.
            let free = (1..).zip(given).filter(|(_, given)| given.head.is_none());
            arcs.extend(free.map(|(dep, _)| (if dep == anchor { 0 } else { anchor }, dep)));
        }
        kept.tidy();
        Ok(())
    }

    /// One step of gradient descent on the likelihood of each known head.
    pub(super) fn learn(
        &mut self,
        weights: &mut Perceptron,
        gold: &[Given],
        random: &mut Random,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.scorer.prepare(self.pass, weights, self.context);
        for (dep, gold) in (1..).zip(gold) {
            let Some(gold) = gold.head else { continue };
            // A head that is too far away to be scored says nothing about those that are.
            if gold != 0 && !self.context.running && !self.window(dep).contains(&gold) {
                continue;
            }
            observer.poll()?;
            let best = self.rank(weights, dep);
            let odds = |score: i32| ((score - best) as f32 / (TEMPERATURE * UNIT as f32)).exp();
            let total: f32 = self.ranking.iter().map(|&(Reverse(score), _)| odds(score)).sum();
            for &(Reverse(score), head) in self.ranking.iter() {
                let gradient = f32::from(u8::from(head == gold)) - odds(score) / total;
                // Rounding at random keeps the many small steps unbiased, and skips most of them.
                let amount = (gradient * UNIT as f32 + random.unit()).floor() as i32;
                if amount != 0 {
                    let arc = self.context.arc(head, dep, self.advice);
                    weights.update(
                        self.pass.unlabelled.keys(&arc, &mut self.scorer.keys),
                        0,
                        amount,
                    );
                }
            }
        }
        Ok(())
    }
}

impl Candidates {
    /// Restores the order after arcs were added.
    pub(super) fn tidy(&mut self) {
        self.arcs.sort_unstable_by_key(|&(head, dep)| u64::from(dep) << 32 | u64::from(head));
        self.arcs.dedup();
    }
}
