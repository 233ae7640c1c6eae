//! Sums the weights of one pass over an arc. Templates that read only one end of the arc are scored
//! once for each word, when an arc first needs them.

use super::context::{ArcValues, SentenceContext};
use super::passes::{EndTemplates, Pass};
use crate::linear::{Weights, lanes};
use crate::template::{Extractor, Keys};

/// The scores of the templates that read one end.
#[derive(Clone, Default)]
struct EndScores {
    /// Row `2 * word` is for rightward arcs, and the next for leftward ones.
    rows: Vec<i32>,
    is_scored: Vec<bool>,
}

impl EndScores {
    fn reset(&mut self, positions: usize, lanes: usize) {
        self.rows.resize(2 * lanes * positions, 0);
        self.is_scored.clear();
        self.is_scored.resize(positions, false);
    }

    #[inline(never)]
    fn score(
        &mut self,
        word: u32,
        templates: &EndTemplates,
        weights: &impl Weights,
        context: &SentenceContext,
        keys: &mut Keys,
    ) {
        let lanes = lanes(weights.width());
        let (right, left) = self.rows[2 * word as usize * lanes..][..2 * lanes].split_at_mut(lanes);
        let mut add = |extractor: &Extractor<_>, leftward, scores: &mut _| {
            let keys = extractor.keys(&context.end(word, leftward), keys);
            if !keys.is_empty() {
                weights.add(keys, scores);
            }
        };
        right.fill(0);
        add(&templates.plain, false, right);
        left.copy_from_slice(right);
        add(&templates.directed, false, right);
        add(&templates.directed, true, left);
        self.is_scored[word as usize] = true;
    }
}

#[derive(Clone, Default)]
pub(super) struct PassScorer {
    pub(super) keys: Keys,
    heads: EndScores,
    deps: EndScores,
}

impl PassScorer {
    /// Starts a pass over the sentence of `context`.
    pub(super) fn prepare(&mut self, weights: &impl Weights, context: &SentenceContext) {
        for end in [&mut self.heads, &mut self.deps] {
            end.reset(context.words as usize + 1, lanes(weights.width()));
        }
    }

    /// Scores the ends of `arc`, unless this pass has done so.
    #[inline(always)]
    pub(super) fn score_ends(&mut self, pass: &Pass, weights: &impl Weights, arc: ArcValues) {
        let (head, dep) = arc.ends();
        if !self.heads.is_scored[head as usize] {
            self.heads.score(head, &pass.head, weights, arc.context, &mut self.keys);
        }
        if !self.deps.is_scored[dep as usize] {
            self.deps.score(dep, &pass.dep, weights, arc.context, &mut self.keys);
        }
    }

    /// Adds the scores of `arc` in the pass that was last started.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        pass: &Pass,
        weights: &impl Weights,
        arc: ArcValues,
        scores: &mut [i32],
    ) {
        self.score_ends(pass, weights, arc);
        let ((head, dep), lanes) = (arc.ends(), scores.len());
        let row = |word: u32| (2 * word as usize + usize::from(arc.leftward)) * lanes;
        let ends =
            self.heads.rows[row(head)..][..lanes].iter().zip(&self.deps.rows[row(dep)..][..lanes]);
        scores.iter_mut().zip(ends).for_each(|(score, (head, dep))| *score += head + dep);
        weights.add(pass.pair.keys(&arc, &mut self.keys), scores);
    }
}
