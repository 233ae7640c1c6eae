//! The affine layer.

use crate::error::Result;
use crate::neural::tensor::{
    Graph, Matrix, MatrixView, Parameter, Tensor, WeightLayout, Weights, add_product,
};
use crate::progress::Observer;

/// A product of this many multiplications takes about a tenth of a second.
const MULTIPLICATIONS_PER_POLL: usize = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Linear {
    /// `[inputs, outputs]`
    pub(super) matrix: Parameter,
    pub(super) bias: Parameter,
}

impl Linear {
    pub(crate) fn new(layout: &mut WeightLayout, inputs: usize, outputs: usize) -> Self {
        let matrix = layout.dense(inputs, outputs, (inputs as f32).sqrt().recip());
        Self { matrix, bias: layout.dense(1, outputs, 0.0) }
    }

    /// A layer whose weights start at zero.
    pub(crate) fn zeroed(layout: &mut WeightLayout, inputs: usize, outputs: usize) -> Self {
        Self { matrix: layout.dense(inputs, outputs, 0.0), bias: layout.dense(1, outputs, 0.0) }
    }

    /// `[rows, inputs]` to `[rows, outputs]`, outside a graph.
    pub(crate) fn compute(self, weights: &Weights, input: &[f32]) -> Matrix {
        let matrix = &weights[self.matrix];
        let mut output = Matrix::repeat(&weights[self.bias].data, input.len() / matrix.rows);
        add_product(&mut output.data, MatrixView::new(input, matrix.rows), matrix.view());
        output
    }

    /// Calls [`Linear::compute`] on parts of a very large input, so that it can be cancelled.
    pub(super) fn compute_in_parts(
        self,
        weights: &Weights,
        input: &[f32],
        observer: &dyn Observer,
    ) -> Result<Matrix> {
        let matrix = &weights[self.matrix];
        let part_size = MULTIPLICATIONS_PER_POLL.div_ceil(matrix.data.len()) * matrix.rows;
        let (first, rest) = input.split_at(part_size.min(input.len()));
        let mut output = self.compute(weights, first);
        for part in rest.chunks(part_size) {
            observer.poll()?;
            output.data.extend(self.compute(weights, part).data);
        }
        output.rows = input.len() / matrix.rows;
        Ok(output)
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub(crate) fn apply(self, graph: &mut Graph, input: Tensor) -> Tensor {
        graph.push(self.compute(graph.weights, &graph[input].data), move |back, delta| {
            let inputs = back.value(input).view().transposed();
            add_product(&mut back.gradient.dense(self.matrix).data, inputs, delta.view());
            delta.sum_rows(&mut back.gradient.dense(self.bias).data);
            let matrix = back.weights[self.matrix].view();
            back.deltas.send(input, delta.view().times(matrix.transposed()));
        })
    }

    /// The layer, then a leaky ReLU, then dropout at `share` times the graph's rate.
    pub(crate) fn hidden(self, graph: &mut Graph, input: Tensor, share: f32) -> Tensor {
        let sum = self.apply(graph, input);
        let active = graph.rectify(sum);
        graph.dropout(active, share)
    }
}
