//! The best distinct trees of a sentence.

use std::ops::Range;

use super::parser::{Parser, Worker};
use super::score::{GivenArcs, padding_score};
use super::search::{Bounds, Derivations, Hyperedge};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;
use crate::transition::Action;

pub(crate) const MAX_TREES: usize = 1000;
/// The beam width is `k` clamped to this range. The widest forest holds far more than `MAX_TREES`.
const WIDTHS: std::ops::RangeInclusive<usize> = 16..=128;
/// The further successors that a step may take, because rival labels add many that merge.
const RIVAL_SUCCESSORS: usize = 192;
/// A label makes a tree of its own if it is at most this many updates behind the best label.
const LABEL_THRESHOLD: f32 = 100.0;
/// A second search, for a sentence that got too few trees, has this many times the width and the threshold.
const SECOND_SEARCH: usize = 4;

/// The tree of a plain search.
pub(crate) struct FirstTree {
    pub(crate) tree: Sentence,
    actions: Vec<Action>,
}

impl Parser {
    /// The tree of `sentence` that [`Parser::parse`] has just found with `worker`.
    pub(crate) fn first_tree(&self, sentence: &Sentence, worker: &mut Worker) -> FirstTree {
        let (mut tree, best) = (sentence.clone(), worker.search.best());
        self.write_tree(best, &mut tree, worker);
        FirstTree { tree, actions: worker.search.forest.actions(best, usize::MAX) }
    }

    /// Leaves in `worker` the forest of a search that is wide enough for `k` trees, or a wider one if it
    /// `is_second`. It returns a score for the `first` tree that compares with those of the forest.
    pub(crate) fn widen(
        &self,
        sentence: &Sentence,
        first: &FirstTree,
        k: usize,
        is_second: bool,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<f32> {
        let factor = if is_second { SECOND_SEARCH } else { 1 };
        let width = (factor * k.max(*WIDTHS.start())).min(*WIDTHS.end());
        let label_threshold = (factor as f32 * LABEL_THRESHOLD * self.unit()) as i64;
        let bounds = self.bounds(request).with_forest(width);
        // A very short sentence has all its alternatives in one step.
        let max_successors = k.max(bounds.max_successors + factor * RIVAL_SUCCESSORS);
        let bounds = Bounds { label_threshold, max_successors, ..bounds };
        // The plain search skipped some templates, so its tree is scored again with all of them.
        let score = self.begin(sentence, request, bounds, worker, |search, mut stepper| {
            let (mut node, mut score) = (search.beam[0], 0);
            for (step, &action) in first.actions.iter().enumerate() {
                score += i64::from(stepper.score(search, node, step, action));
                node = search.force(&self.engine, node, action);
            }
            Ok(score)
        })?;
        self.search(sentence, request, bounds, worker)?;
        // Scores compare only when they are padded to one length.
        let padding = i64::from(padding_score(&self.weights));
        let score = score + padding * (worker.search.step as i64 - first.actions.len() as i64);
        Ok(score as f32 / self.unit())
    }

    /// The trees of the derivations with these `ranks` in the forest of [`Self::widen`], with their scores.
    /// One that gives no tree, or contradicts a given arc, is `None`. The list ends where the forest does.
    pub(crate) fn ranked_trees(
        &self,
        sentence: &Sentence,
        ranks: Range<usize>,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<Vec<Option<(Sentence, f32)>>> {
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
            edges.iter().for_each(|edge| worker.arcs.add(edge, &self.engine));
            let broken = worker.arcs.write(&mut other, &self.engine);
            let is_sound = !broken && !edges.iter().any(contradicts);
            trees.push(is_sound.then(|| (other, score as f32 / self.unit())));
        }
        Ok(trees)
    }
}
