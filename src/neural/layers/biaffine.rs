//! Biaffine arc scores and their loss. Position 0 is the root, and 1 the first word.

use std::ops::Range;

use super::loss::{SMOOTHING, cross_entropy};
use crate::corpus::tree::head_window;
use crate::neural::tensor::{Graph, Matrix, Tensor, add_product};

/// The number of values of [`distance_bucket`].
pub(crate) const DISTANCES: usize = 24;
/// So many dependents are scored at once, which keeps memory linear in the length of a sentence.
pub(crate) const BLOCK: usize = 128;

/// The bucket of an arc's direction and length, below [`DISTANCES`]. Root arcs have their own.
#[inline]
pub(crate) fn distance_bucket(head: usize, dependent: usize) -> usize {
    let class = match head.abs_diff(dependent) {
        _ if head == 0 => return 1,
        length @ 0..=6 => length,
        7..=8 => 7,
        9..=11 => 8,
        12..=16 => 9,
        17..=25 => 10,
        _ => 11,
    };
    2 * class + usize::from(head > dependent)
}

/// The score of an arc is the dot product of its dependent's query and its head's key, plus the
/// dependent's score for its [`distance_bucket`]. Queries come from an affine layer, so this is the biaffine
/// function of Dozat and Manning (2017) with one more term.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArcFactors<T> {
    pub(crate) queries: T,
    pub(crate) keys: T,
    pub(crate) distances: T,
}

/// The positions that are scored as heads of a block of dependents: the root, and the words in the
/// window of any of them. Each has a column in the block's scores.
#[derive(Clone, Copy)]
pub(crate) struct HeadWindow {
    /// The number of words that lie before the window.
    skipped: usize,
    pub(crate) columns: usize,
}

impl HeadWindow {
    /// `dependents` are positions in a sentence of so many `words`.
    fn of(dependents: Range<usize>, words: usize) -> Self {
        let skipped = head_window(dependents.start, words).start - 1;
        Self { skipped, columns: head_window(dependents.end - 1, words).end - skipped }
    }

    pub(crate) fn position(self, column: usize) -> usize {
        if column == 0 { 0 } else { column + self.skipped }
    }

    fn column(self, position: usize) -> Option<usize> {
        let word = position.checked_sub(self.skipped).filter(|at| (1..self.columns).contains(at));
        if position == 0 { Some(0) } else { word }
    }

    /// The rows of these heads in `matrix`, where the sentence's root has the row `root`.
    fn select(self, matrix: &Matrix, root: usize) -> Matrix {
        matrix.select((0..self.columns).map(|column| root + self.position(column)))
    }
}

impl ArcFactors<&Matrix> {
    /// `[dependents, heads]`. Both ranges are rows of the batch, and `sentence` starts at its root.
    pub(crate) fn scores(
        self,
        sentence: Range<usize>,
        dependents: Range<usize>,
    ) -> (Matrix, HeadWindow) {
        let root = sentence.start;
        let heads =
            HeadWindow::of(dependents.start - root..dependents.end - root, sentence.len() - 1);
        let keys = heads.select(self.keys, root);
        let mut scores = self.queries.block(dependents.clone()).times(keys.view().transposed());
        for (index, row) in dependents.enumerate() {
            let (dependent, by_distance) = (row - root, self.distances.row(row));
            for (column, score) in scores.row_mut(index).iter_mut().enumerate() {
                *score += by_distance[distance_bucket(heads.position(column), dependent)];
            }
            scores.row_mut(index)[dependent - heads.skipped] = f32::NEG_INFINITY;
        }
        (scores, heads)
    }
}

impl Graph<'_> {
    /// Adds the loss of choosing each row's head, where it is known and among the [`HeadWindow`].
    pub(crate) fn arc_loss(
        &mut self,
        tensors: ArcFactors<Tensor>,
        sentences: &[Range<usize>],
        heads: &[Option<usize>],
    ) {
        let inputs = [tensors.queries, tensors.keys, tensors.distances];
        let [queries, keys, distances] = inputs.map(|tensor| &self[tensor]);
        let mut deltas =
            inputs.map(|tensor| Matrix::zeros(self[tensor].rows, self[tensor].columns));
        let [query_deltas, key_deltas, distance_deltas] = &mut deltas;
        let mut loss = 0.0;
        for sentence in sentences {
            for first in sentence.clone().skip(1).step_by(BLOCK) {
                let block = first..sentence.end.min(first + BLOCK);
                let factors = ArcFactors { queries, keys, distances };
                let (mut scores, window) = factors.scores(sentence.clone(), block.clone());
                let root = sentence.start;
                for row in block.clone() {
                    let scores = scores.row_mut(row - first);
                    match heads[row].and_then(|head| window.column(head)) {
                        Some(column) => loss += cross_entropy(scores, column, SMOOTHING / 2.0),
                        None => scores.fill(0.0),
                    }
                    scores[row - root - window.skipped] = 0.0;
                    for (column, delta) in scores.iter().enumerate() {
                        let class = distance_bucket(window.position(column), row - root);
                        distance_deltas.row_mut(row)[class] += delta;
                    }
                }
                let (delta, keys) = (scores.view(), window.select(keys, root));
                add_product(query_deltas.block_mut(block.clone()), delta, keys.view());
                let mut sums = window.select(key_deltas, root);
                add_product(&mut sums.data, delta.transposed(), queries.block(block));
                for column in 0..window.columns {
                    let row = root + window.position(column);
                    key_deltas.row_mut(row).copy_from_slice(sums.row(column));
                }
            }
        }
        self.loss += loss;
        inputs.into_iter().zip(deltas).for_each(|(tensor, delta)| self.deltas.send(tensor, delta));
    }
}
