//! The affine layer.

use super::Bags;
use crate::neural::tensor::{
    Backward, ByteLayer, ByteRows, Graph, LEAK, Matrix, MatrixView, PackedMatrix, Parameter,
    Prepared, Tensor, WeightLayout, Weights, add_product, dot, rectify, vectorised,
};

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

    /// The layer in floats, for use outside a graph.
    pub(crate) fn packed(self, weights: &Weights) -> PackedLinear {
        let (matrix, bias) = (&weights[self.matrix], weights[self.bias].data.clone());
        PackedLinear { matrix: PackedMatrix::new(matrix.view()), inputs: matrix.rows, bias }
    }

    /// The layer in bytes.
    pub(crate) fn quantised<'a>(self, weights: &Weights, prepared: &'a Prepared) -> &'a ByteLayer {
        prepared
            .layer(self.matrix, || ByteLayer::new(&weights[self.matrix], &weights[self.bias].data))
    }

    /// `[rows, inputs]` to `[rows, outputs]` in the arithmetic of `graph`, for values that it does not hold.
    pub(crate) fn compute(self, graph: &Graph, input: &[f32]) -> Matrix {
        let weights = graph.weights;
        let Some(prepared) = graph.prepared else { return self.packed(weights).compute(input) };
        self.quantised(weights, prepared).apply(&ByteRows::new(input, weights[self.matrix].rows))
    }

    /// Writes the output for one row of `input`. Packing or quantising it would take longer than this.
    pub(crate) fn compute_row(
        self,
        weights: &Weights,
        prepared: &Prepared,
        input: &[f32],
        output: &mut Vec<f32>,
    ) {
        let columns = prepared.matrix(self.matrix, || weights[self.matrix].transposed());
        output.clone_from(&weights[self.bias].data);
        vectorised!(for (value, column) in
            output.iter_mut().zip(columns.data.chunks_exact(input.len()))
        {
            *value += dot(input, column);
        });
    }

    fn forward(self, graph: &mut Graph, input: Tensor) -> Matrix {
        match graph.prepared {
            Some(prepared) => self.quantised(graph.weights, prepared).apply(graph.quantise(input)),
            None => self.compute(graph, &graph[input].data),
        }
    }

    fn add_gradient(self, back: &mut Backward, input: Tensor, delta: &Matrix) {
        let inputs = back.value(input).view().transposed();
        add_product(&mut back.gradient.dense(self.matrix).data, inputs, delta.view());
        delta.sum_rows(&mut back.gradient.dense(self.bias).data);
    }

    fn backward(self, back: &mut Backward, input: Tensor, delta: &Matrix) {
        self.add_gradient(back, input, delta);
        let matrix = back.weights[self.matrix].view();
        back.deltas.send(input, delta.view().times(matrix.transposed()));
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub(crate) fn apply(self, graph: &mut Graph, input: Tensor) -> Tensor {
        let output = self.forward(graph, input);
        graph.push(output, move |back, delta| self.backward(back, input, &delta))
    }

    /// Like [`Self::apply`], for an input that training does not change.
    pub(crate) fn apply_to_constant(self, graph: &mut Graph, input: Tensor) -> Tensor {
        let output = self.forward(graph, input);
        graph.push(output, move |back, delta| self.add_gradient(back, input, &delta))
    }

    /// The layer, then a leaky ReLU, then dropout at `share` times the graph's rate.
    pub(crate) fn hidden(self, graph: &mut Graph, input: Tensor, share: f32) -> Tensor {
        let (mut output, active) = (self.forward(graph, input), graph.next_tensor());
        vectorised!(for value in &mut output.data {
            *value = rectify(*value);
        });
        graph.push(output, move |back, mut delta| {
            for (delta, &value) in delta.data.iter_mut().zip(&back.value(active).data) {
                *delta *= if value > 0.0 { 1.0 } else { LEAK };
            }
            self.backward(back, input, &delta);
        });
        graph.dropout(active, share)
    }

    /// The score of each class, where the layer has a column for each class and then for each part that
    /// classes share. `parts` are those of each class.
    pub(crate) fn classify(self, graph: &mut Graph, input: Tensor, parts: &[Vec<u32>]) -> Tensor {
        let weights = graph.weights;
        if weights[self.matrix].columns == parts.len() {
            return self.apply(graph, input);
        }
        let Some(prepared) = graph.prepared else {
            let scores = self.apply(graph, input);
            return graph.add_parts(scores, parts);
        };
        // Prediction adds up the weights of the parts once, instead of their scores for each word.
        let layer = prepared.layer(self.matrix, || {
            let add_parts = |parameter: Parameter| {
                let columns = weights[parameter].transposed();
                Bags::of_classes(parts).sum(&columns.data, columns.columns).transposed()
            };
            ByteLayer::new(&add_parts(self.matrix), &add_parts(self.bias).data)
        });
        let scores = layer.apply(graph.quantise(input));
        graph.constant(scores)
    }
}

/// An affine layer whose weights are packed floats.
pub(crate) struct PackedLinear {
    matrix: PackedMatrix,
    inputs: usize,
    bias: Vec<f32>,
}

impl PackedLinear {
    /// `[rows, inputs]` to `[rows, outputs]`.
    pub(crate) fn compute(&self, input: &[f32]) -> Matrix {
        let mut output = Matrix::repeat(&self.bias, input.len() / self.inputs);
        self.matrix.add_product(&mut output.data, MatrixView::new(input, self.inputs));
        output
    }
}
