//! The pruner: a small unlabelled classifier scores the arcs and keeps each word's likely heads.
//!
//! It is log-linear, so that one threshold on the odds keeps few heads for an easy word and many
//! for a hard one.

use std::cmp::Reverse;
use std::ops::Range;

use super::Parser;
use super::context::SentenceContext;
use super::score::PassScorer;
use crate::corpus::tree::head_window;
use crate::corpus::{Label, Labels, NO_LABEL, Word};
use crate::error::Result;
use crate::linear::{Perceptron, UNIT, Weights, lanes};
use crate::neural::{ArcScores, weighted_score};
use crate::parser::Request;
use crate::progress::Observer;
use crate::random::Random;

/// The score, in perceptron updates, that stands for one nat: the inverse of the learning rate.
const TEMPERATURE: f32 = 12.0;

/// The longest arc, in words, that is looked for in a passage of several sentences.
const MAX_DISTANCE: u32 = 24;

/// The arcs that may be chosen, as positions of head and dependent (0 is the root), sorted by dependent.
/// They always allow a tree.
pub(super) type Candidates = Vec<(u32, u32)>;

pub(super) fn arc_scores<'a>(request: &Request<'a>) -> Option<&'a ArcScores> {
    request.network?.arcs.as_ref()
}

/// What is known of a word's arc before the search.
#[derive(Clone, Copy)]
pub(super) struct KnownArc {
    pub(super) head: Option<u32>,
    /// [`NO_LABEL`] stands for a label that the parser does not know.
    pub(super) label: Option<Label>,
    /// Whether the label may stand on the root arc, and on an arc between two words.
    pub(super) fits_root: bool,
    pub(super) fits_inner: bool,
}

impl KnownArc {
    pub(super) const NONE: Self =
        Self { head: None, label: None, fits_root: true, fits_inner: true };

    pub(super) fn of(word: &Word, labels: &Labels) -> Self {
        let label = (word.deprel != "_").then(|| labels.id(&word.deprel).unwrap_or(NO_LABEL));
        Self {
            head: word.head.map(|head| head as u32),
            label,
            fits_root: label.is_none_or(|label| labels.is_root(label)),
            fits_inner: label.is_none_or(|label| labels.is_inner(label) || label == NO_LABEL),
        }
    }
}

/// The pruner at work on the sentence that a [`Worker`](super::Worker) has loaded.
pub(super) struct Pruner<'a> {
    pub(super) parser: &'a Parser,
    pub(super) observer: &'a dyn Observer,
    pub(super) context: &'a SentenceContext,
    pub(super) network: Option<&'a ArcScores>,
    pub(super) given: &'a [KnownArc],
    pub(super) gold: &'a [KnownArc],
    pub(super) scorer: &'a mut PassScorer,
    pub(super) candidates: &'a mut Candidates,
    /// The score of each head of one word.
    pub(super) ranking: &'a mut Vec<(Reverse<i32>, u32)>,
}

impl Pruner<'_> {
    /// The words that are scored as heads of `dep`.
    fn window(&self, dep: u32) -> Range<u32> {
        let words = self.context.words;
        if self.context.many_roots {
            return dep.saturating_sub(MAX_DISTANCE).max(1)..(dep + MAX_DISTANCE).min(words) + 1;
        }
        let window = head_window(dep as usize, words as usize);
        window.start as u32..window.end as u32
    }

    /// Fills `ranking` for `dep`, with the root first, and returns the best score.
    fn rank(&mut self, weights: &impl Weights, dep: u32) -> i32 {
        self.ranking.clear();
        let mut best = i32::MIN;
        for head in [0].into_iter().chain(self.window(dep)).filter(|&head| head != dep) {
            let mut scores = [0; lanes(1)];
            let arc = self.context.arc(head, dep, self.network);
            self.scorer.add(&self.parser.passes.prune, weights, arc, &mut scores);
            if let Some(network) = self.network {
                let scale = TEMPERATURE * weights.unit();
                scores[0] += weighted_score(network.head(head as usize, dep as usize), scale);
            }
            best = best.max(scores[0]);
            self.ranking.push((Reverse(scores[0]), head));
        }
        best
    }

    /// Like [`Self::rank`] for a pruner without weights, but with only the root and the network's likely heads.
    /// It declines if other heads may be within `max_gap` of the best.
    fn rank_by_network(&mut self, dep: u32, max_gap: i32) -> Option<i32> {
        let (pruner, dep) = (&self.parser.pruner, dep as usize);
        let network = self.network.filter(|_| self.parser.settling_lead.is_some())?;
        let score = |log_probability| weighted_score(log_probability, TEMPERATURE * pruner.unit());
        let words = network.likely_heads(dep).iter().copied().filter(|&(head, _)| head != 0);
        let heads = [(0, network.head(0, dep))].into_iter().chain(words);
        self.ranking.clear();
        self.ranking
            .extend(heads.map(|(head, likelihood)| (Reverse(score(likelihood)), head as u32)));
        let &(Reverse(best), _) = self.ranking.iter().min()?;
        (best - score(network.unlikely_head(dep)) > max_gap).then_some(best)
    }

    /// Fills `candidates` with each word's given head or else its best heads, and any gold head.
    pub(super) fn prune(&mut self) -> Result<()> {
        let Parser { ref passes, pruner: ref weights, candidates, threshold, .. } = *self.parser;
        self.scorer.prepare(weights, self.context);
        let max_gap = (-threshold.ln() * TEMPERATURE * weights.unit()) as i32;
        // With neither templates nor a network all heads tie, so the nearest ones are kept.
        let all_tie = passes.prune.templates.is_empty() && self.network.is_none();
        // The likeliest root word, by rank (3 if given as root, else its label's fit), score and
        // position.
        let mut root_word = None;
        self.candidates.clear();
        for (dep, given) in (1..).zip(self.given) {
            if let Some(head) = given.head {
                self.candidates.push((head, dep));
                root_word = root_word.max((head == 0).then_some((3, 0, Reverse(dep))));
                continue;
            }
            self.observer.poll()?;
            let best =
                self.rank_by_network(dep, max_gap).unwrap_or_else(|| self.rank(weights, dep));
            let label_fit = i32::from(given.fits_root) + i32::from(!given.fits_inner);
            root_word = root_word.max(Some((label_fit, self.ranking[0].0.0 - best, Reverse(dep))));
            self.ranking.retain(|(Reverse(score), _)| best - score <= max_gap);
            if self.ranking.len() > candidates {
                let distance = |head: u32| if all_tie && head > 0 { head.abs_diff(dep) } else { 0 };
                let order = |&(score, head): &(Reverse<i32>, u32)| (score, distance(head), head);
                self.ranking.select_nth_unstable_by_key(candidates, order);
                self.ranking.truncate(candidates);
            }
            self.candidates.extend(self.ranking.iter().map(|&(_, head)| (head, dep)));
        }
        let arcs = &mut *self.candidates;
        if self.context.many_roots {
            arcs.extend((1..=self.context.words).map(|dep| (0, dep)));
        } else if let Some((_, _, Reverse(root_word))) = root_word {
            // That word may head every word without a given head, so that a tree always exists.
            let free = (1..).zip(self.given).filter(|(_, given)| given.head.is_none());
            arcs.extend(free.map(|(dep, _)| (if dep == root_word { 0 } else { root_word }, dep)));
        }
        arcs.extend((1..).zip(self.gold).filter_map(|(dep, gold)| Some((gold.head?, dep))));
        arcs.sort_unstable_by_key(|&(head, dep)| u64::from(dep) << 32 | u64::from(head));
        arcs.dedup();
        Ok(())
    }

    /// One step of gradient descent on the likelihood of each known head.
    pub(super) fn learn(&mut self, weights: &mut Perceptron, random: &mut Random) -> Result<()> {
        let pass = &self.parser.passes.prune;
        self.scorer.prepare(weights, self.context);
        // The ends are scored before the first update, so that all words see the same weights for them.
        for word in 0..=self.context.words {
            self.scorer.score_ends(pass, weights, self.context.end(word, false));
        }
        for (dep, gold) in (1..).zip(self.gold) {
            let Some(gold) = gold.head else { continue };
            // A gold head outside the window is not scored, so there is nothing to learn from it.
            if gold != 0 && !self.context.many_roots && !self.window(dep).contains(&gold) {
                continue;
            }
            self.observer.poll()?;
            let best = self.rank(weights, dep);
            let odds = |score: i32| ((score - best) as f32 / (TEMPERATURE * UNIT as f32)).exp();
            let total: f32 = self.ranking.iter().map(|&(Reverse(score), _)| odds(score)).sum();
            for &(Reverse(score), head) in self.ranking.iter() {
                let gradient = f32::from(u8::from(head == gold)) - odds(score) / total;
                // Stochastic rounding keeps the many small steps unbiased, and skips most of them.
                let amount = (gradient * UNIT as f32 + random.unit()).floor() as i32;
                if amount != 0 {
                    let arc = self.context.arc(head, dep, self.network);
                    let keys = pass.unlabelled.keys(&arc, &mut self.scorer.keys);
                    weights.update(keys, 0, amount);
                }
            }
        }
        Ok(())
    }
}
