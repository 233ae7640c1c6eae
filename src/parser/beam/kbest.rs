//! The best distinct trees of a sentence.

use super::bounds::Bounds;
use super::constraint::Given;
use super::derivations::Derivations;
use super::forest::Edge;
use super::parser::{Parser, Worker};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;

pub(crate) const MAX_TREES: usize = 1000;
/// The forest of a beam this wide holds far more trees than that.
const WIDTHS: std::ops::RangeInclusive<usize> = 16..=128;
/// The further successors that a step may take, because rival labels add many that merge.
const RIVAL_SUCCESSORS: usize = 192;
/// Trees that differ in a label are worth having if it is not this many updates behind the best.
const LABEL_THRESHOLD: f32 = 100.0;

impl Parser {
    /// Up to `k` distinct trees with their scores. The first is that of [`Parser::parse`], and the
    /// others come from a wider search, best first.
    pub(crate) fn k_best(
        &self,
        sentence: &Sentence,
        k: usize,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<Vec<(Sentence, f32)>> {
        let mut first = sentence.clone();
        let best = self.search(sentence, request, self.bounds(request), worker)?;
        self.read_tree(best, &mut first, worker);
        let (score, steps) = (worker.search.forest.nodes[best as usize].score, worker.search.step);

        let width = k.clamp(*WIDTHS.start(), *WIDTHS.end());
        let labels = (LABEL_THRESHOLD * self.unit()) as i64;
        let bounds = self.bounds(request).with_forest(width);
        // A very short sentence has all its alternatives in one step.
        let successors = k.max(bounds.successors + RIVAL_SUCCESSORS);
        self.search(sentence, request, Bounds { labels, successors, ..bounds }, worker)?;
        let padding = i64::from(super::linear::padding(&self.model));
        // Scores compare only when they are padded to one length.
        let score = score + padding * (worker.search.step as i64 - steps as i64);
        let mut trees = vec![(first, score as f32 / self.unit())];

        let given = request.keep_arcs.then(|| Given::new(sentence, &self.engine.labels));
        let contradicts = |edge: &&Edge| {
            given
                .as_ref()
                .zip(edge.arc)
                .is_some_and(|(given, arc)| given.contradicts(arc, edge.action.label))
        };
        // One of the derivations repeats the first tree, and a few may give no tree at all.
        let mut derivations = Derivations::new(&worker.search);
        for rank in 0..2 * k as u32 {
            if trees.len() == k {
                break;
            }
            let Some((score, edges)) = derivations.get(rank, request.observer)? else { break };
            let mut other = sentence.clone();
            worker.arcs.clear(sentence.words.len());
            edges.iter().for_each(|edge| worker.arcs.add(edge));
            let broken = worker.arcs.write(&mut other, &self.engine.labels);
            if !broken && other != trees[0].0 && !edges.iter().any(contradicts) {
                trees.push((other, score as f32 / self.unit()));
            }
        }
        Ok(trees)
    }
}
