//! The best distinct trees of a sentence.

use std::ops::Range;

use super::parser::{Parser, Worker};
use super::score::{GivenArcs, padding_score};
use super::search::{Bounds, Derivations, Hyperedge};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;

pub(crate) const MAX_TREES: usize = 1000;
/// The beam width is `k` clamped to this range. The widest forest holds far more than `MAX_TREES`.
const WIDTHS: std::ops::RangeInclusive<usize> = 16..=128;
/// The further successors that a step may take, because rival labels add many that merge.
const RIVAL_SUCCESSORS: usize = 192;
/// A label makes a tree of its own if it is at most this many updates behind the best label.
const LABEL_THRESHOLD: f32 = 100.0;

impl Parser {
    /// Leaves in `worker` the forest of a search that is wide enough for `k` trees. It returns the tree that
    /// [`Parser::parse`] has just found with that worker, with a score that compares with the forest's.
    pub(crate) fn widen(
        &self,
        sentence: &Sentence,
        k: usize,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<(Sentence, f32)> {
        let (mut first, best) = (sentence.clone(), worker.search.best());
        self.write_tree(best, &mut first, worker);
        let (score, steps) = (worker.search.forest[best].score, worker.search.step);

        let width = k.clamp(*WIDTHS.start(), *WIDTHS.end());
        let label_threshold = (LABEL_THRESHOLD * self.unit()) as i64;
        let bounds = self.bounds(request).with_forest(width);
        // A very short sentence has all its alternatives in one step.
        let max_successors = k.max(bounds.max_successors + RIVAL_SUCCESSORS);
        let bounds = Bounds { label_threshold, max_successors, ..bounds };
        self.search(sentence, request, bounds, worker)?;
        let padding = i64::from(padding_score(&self.weights));
        // Scores compare only when they are padded to one length.
        let score = score + padding * (worker.search.step as i64 - steps as i64);
        Ok((first, score as f32 / self.unit()))
    }

    /// The trees of the derivations with these `ranks` in the forest of [`Self::widen`], with their scores.
    /// Those that give no tree, or contradict a given arc, are left out.
    pub(crate) fn ranked_trees(
        &self,
        sentence: &Sentence,
        ranks: Range<usize>,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<Vec<(Sentence, f32)>> {
        let given = request.keep_arcs.then(|| GivenArcs::new(sentence, &self.engine.labels));
        let contradicts =
            |edge: &&Hyperedge| given.as_ref().is_some_and(|arcs| arcs.contradicts(edge));
        let (mut derivations, mut trees) = (Derivations::new(&worker.search), Vec::new());
        for rank in ranks {
            let Some((score, edges)) = derivations.get(rank as u32, request.observer)? else {
                break;
            };
            let mut other = sentence.clone();
            worker.arcs.clear(sentence.words.len());
            edges.iter().for_each(|edge| worker.arcs.add(edge));
            let broken = worker.arcs.write(&mut other, &self.engine.labels);
            if !broken && !edges.iter().any(contradicts) {
                trees.push((other, score as f32 / self.unit()));
            }
        }
        Ok(trees)
    }
}
