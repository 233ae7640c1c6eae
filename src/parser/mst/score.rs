//! Sums the weights of one pass over an arc. Templates that read only one end of the arc are scored
//! beforehand, once for each word.

use super::context::{ArcValues, SentenceContext};
use super::passes::{EndTemplates, Pass};
use crate::linear::{Weights, lanes};
use crate::template::{Extractor, Keys};

#[derive(Clone, Default)]
pub(super) struct PassScorer {
    pub(super) keys: Keys,
    /// The one-ended templates' scores. Row `2 * word` is for rightward arcs, and the next for leftward.
    heads: Vec<i32>,
    deps: Vec<i32>,
}

impl PassScorer {
    /// Scores each word as a head and as a dependent.
    pub(super) fn prepare(
        &mut self,
        pass: &Pass,
        weights: &impl Weights,
        context: &SentenceContext,
    ) {
        let lanes = lanes(weights.width());
        let mut fill = |end: &EndTemplates, table: &mut Vec<i32>| {
            table.clear();
            table.resize(2 * lanes * (context.words as usize + 1), 0);
            for (word, rows) in (0..).zip(table.chunks_exact_mut(2 * lanes)) {
                let (right, left) = rows.split_at_mut(lanes);
                let mut add = |extractor: &Extractor<_>, leftward, scores: &mut _| {
                    let keys = extractor.keys(&context.end(word, leftward), &mut self.keys);
                    if !keys.is_empty() {
                        weights.add(keys, scores);
                    }
                };
                add(&end.plain, false, right);
                left.copy_from_slice(right);
                add(&end.directed, false, right);
                add(&end.directed, true, left);
            }
        };
        fill(&pass.head, &mut self.heads);
        fill(&pass.dep, &mut self.deps);
    }

    /// Adds the scores of `arc` in the pass that was last prepared.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        pass: &Pass,
        weights: &impl Weights,
        arc: ArcValues,
        scores: &mut [i32],
    ) {
        let ((head, dep), lanes) = (arc.ends(), scores.len());
        let row = |word: u32| (2 * word as usize + usize::from(arc.leftward)) * lanes;
        let ends = self.heads[row(head)..][..lanes].iter().zip(&self.deps[row(dep)..][..lanes]);
        scores.iter_mut().zip(ends).for_each(|(score, (head, dep))| *score += head + dep);
        weights.add(pass.pair.keys(&arc, &mut self.keys), scores);
    }
}
