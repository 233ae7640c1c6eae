//! Cross-entropy losses over rows of scores.

use crate::neural::graph::{Graph, Node};
use crate::neural::math::softmax;
use crate::neural::matrix::Matrix;

/// The share of a word's target that is spread over all its classes (Szegedy et al. 2016).
pub(in crate::neural) const SMOOTHING: f32 = 0.1;

/// Replaces `scores` by the derivative of their loss, and returns the loss. The target puts
/// `smoothing` evenly on the finite scores; the derivative of the others is left meaningless.
pub(super) fn cross_entropy(scores: &mut [f32], correct: usize, smoothing: f32) -> f64 {
    let finite = scores.iter().filter(|score| score.is_finite());
    let (count, sum) = finite.fold((0, 0.0), |(count, sum), score| (count + 1, sum + score));
    let even = smoothing / count as f32;
    let target = (1.0 - smoothing) * scores[correct] + even * sum;
    let normaliser = softmax(scores);
    scores.iter_mut().for_each(|probability| *probability -= even);
    scores[correct] -= 1.0 - smoothing;
    f64::from(normaliser - target)
}

/// A choice among some columns of a row, of which several may be right.
pub(in crate::neural) struct Choice {
    pub(in crate::neural) row: usize,
    pub(in crate::neural) legal: Vec<usize>,
    /// Some of `legal`, and at least one.
    pub(in crate::neural) correct: Vec<usize>,
}

impl Graph<'_> {
    /// Adds the loss of each row that has a correct column.
    pub(in crate::neural) fn softmax_loss(
        &mut self,
        scores: Node,
        correct: &[Option<u32>],
        smoothing: f32,
    ) {
        let mut delta = self[scores].clone();
        assert_eq!(delta.rows, correct.len());
        for (row, correct) in correct.iter().enumerate() {
            match *correct {
                Some(column) => {
                    self.loss += cross_entropy(delta.row_mut(row), column as usize, smoothing)
                }
                None => delta.row_mut(row).fill(0.0),
            }
        }
        self.deltas.send(scores, delta);
    }

    /// Adds the negative logarithm of the probability that each choice is made correctly.
    pub(in crate::neural) fn choice_loss(&mut self, scores: Node, choices: &[Choice]) {
        let mut delta = Matrix::zeros(self[scores].rows, self[scores].columns);
        let mut shares = Vec::new();
        for Choice { row, legal, correct } in choices {
            for (columns, sign) in [(legal, 1.0), (correct, -1.0)] {
                shares.clear();
                shares.extend(columns.iter().map(|&column| self[scores].row(*row)[column]));
                self.loss += f64::from(sign * softmax(&mut shares));
                for (&column, share) in columns.iter().zip(&shares) {
                    delta.row_mut(*row)[column] += sign * share;
                }
            }
        }
        self.deltas.send(scores, delta);
    }
}
