//! The affine layer.

use crate::error::Result;
use crate::neural::graph::{Graph, Node};
use crate::neural::matrix::{Matrix, View, add_product};
use crate::neural::weights::{Layout, Parameter, Weights};
use crate::progress::Observer;

/// A product of this many multiplications takes about a tenth of a second.
const MULTIPLICATIONS_PER_POLL: usize = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub(in crate::neural) struct Linear {
    /// `[inputs, outputs]`
    pub(super) matrix: Parameter,
    pub(super) bias: Parameter,
}

impl Linear {
    pub(in crate::neural) fn new(layout: &mut Layout, inputs: usize, outputs: usize) -> Self {
        let matrix = layout.dense(inputs, outputs, (inputs as f32).sqrt().recip());
        Self { matrix, bias: layout.dense(1, outputs, 0.0) }
    }

    /// A layer that starts with no preference among its outputs.
    pub(in crate::neural) fn zeroed(layout: &mut Layout, inputs: usize, outputs: usize) -> Self {
        Self { matrix: layout.dense(inputs, outputs, 0.0), bias: layout.dense(1, outputs, 0.0) }
    }

    /// `[rows, inputs]` to `[rows, outputs]`, outside a graph.
    pub(in crate::neural) fn compute(self, weights: &Weights, input: &[f32]) -> Matrix {
        let matrix = &weights[self.matrix];
        let mut output = Matrix::repeat(&weights[self.bias].data, input.len() / matrix.rows);
        add_product(&mut output.data, View::new(input, matrix.rows), matrix.view());
        output
    }

    /// As [`Linear::compute`], but a very large product is computed in parts, so that it can stop.
    pub(super) fn compute_in_parts(
        self,
        weights: &Weights,
        input: &[f32],
        observer: &dyn Observer,
    ) -> Result<Matrix> {
        let matrix = &weights[self.matrix];
        let mut output = Matrix::repeat(&weights[self.bias].data, input.len() / matrix.rows);
        let rows = MULTIPLICATIONS_PER_POLL.div_ceil(matrix.data.len());
        let outputs = output.data.chunks_mut(rows * matrix.columns);
        for (input, output) in input.chunks(rows * matrix.rows).zip(outputs) {
            observer.poll()?;
            add_product(output, View::new(input, matrix.rows), matrix.view());
        }
        Ok(output)
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub(in crate::neural) fn apply(self, graph: &mut Graph<'_>, input: Node) -> Node {
        graph.push(self.compute(graph.weights, &graph[input].data), move |back, delta| {
            let inputs = back.value(input).view().transposed();
            add_product(&mut back.gradient.dense(self.matrix).data, inputs, delta.view());
            delta.sum_rows(&mut back.gradient.dense(self.bias).data);
            let matrix = back.weights[self.matrix].view();
            back.deltas.send(input, delta.view().times(matrix.transposed()));
        })
    }

    /// The layer, then the rectifier, then dropout.
    pub(in crate::neural) fn hidden(
        self,
        graph: &mut Graph<'_>,
        input: Node,
        dropout: f32,
    ) -> Node {
        let sum = self.apply(graph, input);
        let active = graph.rectify(sum);
        graph.dropout(active, dropout)
    }
}
