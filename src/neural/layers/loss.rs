//! Cross-entropy losses over rows of scores.

use crate::neural::tensor::{Graph, Matrix, Tensor, softmax};

/// Label smoothing: the probability mass that is spread over all classes (Szegedy et al. 2016).
pub(crate) const SMOOTHING: f32 = 0.1;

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

/// The target of one row: a choice among its legal columns, of which several may be correct.
pub(crate) struct MarginalTarget {
    pub(crate) row: usize,
    pub(crate) legal: Vec<usize>,
    /// Some of `legal`, and at least one.
    pub(crate) correct: Vec<usize>,
}

impl Graph<'_> {
    /// Adds the loss of each row that has a correct column.
    pub(crate) fn softmax_loss(&mut self, scores: Tensor, correct: &[Option<u32>], smoothing: f32) {
        let mut delta = self[scores].clone();
        assert_eq!(delta.rows, correct.len());
        for (row, correct) in correct.iter().enumerate() {
            let row = delta.row_mut(row);
            match *correct {
                Some(column) => self.loss += cross_entropy(row, column as usize, smoothing),
                None => row.fill(0.0),
            }
        }
        self.deltas.send(scores, delta);
    }

    /// Adds, for each target, the negative log of the total probability of its correct columns.
    pub(crate) fn marginal_loss(&mut self, scores: Tensor, targets: &[MarginalTarget]) {
        let mut delta = Matrix::zeros(self[scores].rows, self[scores].columns);
        let mut probabilities = Vec::new();
        for MarginalTarget { row, legal, correct } in targets {
            for (columns, sign) in [(legal, 1.0), (correct, -1.0)] {
                probabilities.clear();
                probabilities.extend(columns.iter().map(|&column| self[scores].row(*row)[column]));
                self.loss += f64::from(sign * softmax(&mut probabilities));
                for (&column, probability) in columns.iter().zip(&probabilities) {
                    delta.row_mut(*row)[column] += sign * probability;
                }
            }
        }
        self.deltas.send(scores, delta);
    }
}
