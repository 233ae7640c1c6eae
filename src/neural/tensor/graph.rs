//! Reverse-mode automatic differentiation over whole matrices.
//!
//! A layer computes its output at once, and records a closure on a tape. In the backward pass, the
//! closure takes the delta of that output (the gradient of the loss with respect to it), and passes
//! it on to the layer's inputs and weights.

use std::ops::Index;

use super::matrix::Matrix;
use super::prepared::Prepared;
use super::quantised::ByteRows;
use super::weights::{Gradient, Weights};
use crate::error::Result;
use crate::progress::Observer;
use crate::random::Random;

/// A handle to a matrix that a [`Graph`] has computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tensor(usize);

type BackwardFn<'a> = Box<dyn FnOnce(&mut Backward, Matrix) + 'a>;

/// One forward pass over a batch.
pub(crate) struct Graph<'a> {
    pub(crate) weights: &'a Weights,
    /// If it is present, the layers multiply bytes. Training needs floats.
    pub(crate) prepared: Option<&'a Prepared>,
    /// The generator of dropout masks. Its presence means training, and only then is the tape recorded.
    pub(crate) random: Option<Random>,
    /// The rate of dropout, which is 0 outside training. Some layers use a share of it.
    pub(crate) dropout: f32,
    /// Polled by the layers whose work is long.
    pub(crate) observer: &'a dyn Observer,
    pub(crate) loss: f64,
    pub(crate) deltas: Deltas,
    values: Vec<Matrix>,
    tape: Vec<BackwardFn<'a>>,
    /// The tensor that was quantised last.
    quantised: Option<(Tensor, ByteRows)>,
}

/// The sum of the deltas that each tensor has received so far.
#[derive(Default)]
pub(crate) struct Deltas(Vec<Option<Matrix>>);

impl Deltas {
    pub(crate) fn send(&mut self, tensor: Tensor, delta: Matrix) {
        match &mut self.0[tensor.0] {
            Some(sum) => sum.add(&delta),
            empty => *empty = Some(delta),
        }
    }
}

/// What the closures on the tape read and write.
pub(crate) struct Backward<'a> {
    pub(crate) weights: &'a Weights,
    pub(crate) gradient: &'a mut Gradient,
    pub(crate) deltas: Deltas,
    values: &'a [Matrix],
}

impl<'a> Backward<'a> {
    pub(crate) fn value(&self, tensor: Tensor) -> &'a Matrix {
        &self.values[tensor.0]
    }
}

impl<'a> Graph<'a> {
    /// A pass in floats. Training sets `random` and `dropout` before it adds any layer.
    pub(crate) fn new(weights: &'a Weights, observer: &'a dyn Observer) -> Self {
        let (prepared, random, dropout, loss, deltas, values, tape, quantised) = Default::default();
        Self { weights, prepared, random, dropout, observer, loss, deltas, values, tape, quantised }
    }

    /// A pass in bytes, for prediction.
    pub(crate) fn predicting(
        weights: &'a Weights,
        prepared: &'a Prepared,
        observer: &'a dyn Observer,
    ) -> Self {
        Self { prepared: Some(prepared), ..Self::new(weights, observer) }
    }

    /// The bytes of `tensor`. Layers that read the same tensor one after the other share them.
    pub(crate) fn quantise(&mut self, tensor: Tensor) -> &ByteRows {
        self.quantised.take_if(|(last, _)| *last != tensor);
        let Matrix { data, columns, .. } = &self.values[tensor.0];
        &self.quantised.get_or_insert_with(|| (tensor, ByteRows::new(data, *columns))).1
    }

    /// Draws whether to drop one input, with a probability of `share` times the dropout rate.
    pub(crate) fn hides(&mut self, share: f32) -> bool {
        self.random.as_mut().is_some_and(|random| random.unit() < self.dropout * share)
    }

    /// Adds a computed matrix. In training, `backward` goes on the tape.
    pub(crate) fn push(
        &mut self,
        value: Matrix,
        backward: impl FnOnce(&mut Backward, Matrix) + 'a,
    ) -> Tensor {
        if self.random.is_some() {
            self.tape.push(Box::new(backward));
            self.deltas.0.push(None);
        }
        self.values.push(value);
        Tensor(self.values.len() - 1)
    }

    /// The tensor that the next [`Self::push`] returns, for a backward pass that reads its own output.
    pub(crate) fn next_tensor(&self) -> Tensor {
        Tensor(self.values.len())
    }

    pub(crate) fn constant(&mut self, value: Matrix) -> Tensor {
        self.push(value, |_, _| {})
    }

    /// Adds the gradient of the loss to `gradient`.
    pub(crate) fn backward(self, gradient: &mut Gradient) -> Result<()> {
        let Self { weights, observer, deltas, values, tape, .. } = self;
        let mut backward = Backward { weights, gradient, deltas, values: &values };
        for (tensor, propagate) in tape.into_iter().enumerate().rev() {
            if let Some(delta) = backward.deltas.0[tensor].take() {
                observer.poll()?;
                propagate(&mut backward, delta);
            }
        }
        Ok(())
    }
}

impl Index<Tensor> for Graph<'_> {
    type Output = Matrix;

    fn index(&self, tensor: Tensor) -> &Matrix {
        &self.values[tensor.0]
    }
}

/// Asserts that the gradient of the loss that `build` computes agrees with finite differences, for
/// every parameter of `layout`.
#[cfg(test)]
pub(crate) fn check_gradient(layout: &super::weights::WeightLayout, build: impl Fn(&mut Graph)) {
    const STEP: f32 = 2e-3;
    let mut weights = layout.draw(1);
    let mut random = Random::new(2);
    for value in weights.0.iter_mut().flat_map(|matrix| &mut matrix.data) {
        *value = random.unit() * 1.2 - 0.6;
    }
    let run = |weights: &Weights, gradient: Option<&mut Gradient>| {
        let mut graph = Graph::new(weights, &crate::progress::Silent);
        (graph.random, graph.dropout) = (Some(Random::new(3)), 0.1);
        build(&mut graph);
        let loss = graph.loss;
        if let Some(gradient) = gradient {
            graph.backward(gradient).unwrap();
        }
        loss
    };
    let mut gradient = Gradient::new(layout);
    let middle = run(&weights, Some(&mut gradient));
    for (index, computed) in gradient.0.iter().enumerate() {
        let Matrix { columns, data, .. } = &computed.values;
        assert!(data.iter().any(|value| value.abs() > 1e-3), "parameter {index} is not trained");
        for (place, &exact) in data.iter().enumerate().step_by(data.len() / 40 + 1) {
            let row =
                computed.rows.get(place / columns).map_or(place / columns, |&row| row as usize);
            let cell = row * columns + place % columns;
            let original = weights.0[index].data[cell];
            let [below, above] = [-STEP, STEP].map(|step| {
                weights.0[index].data[cell] = original + step;
                (run(&weights, None) - middle) as f32 / step
            });
            weights.0[index].data[cell] = original;
            // At the rectifier's kink the two sides differ, and the derivative lies between them.
            // If a step passes several kinks, it lies near them.
            let rounding = middle as f32 * f32::EPSILON / STEP;
            let slack = 2e-3 + rounding + 0.01 * exact.abs() + 0.25 * (above - below).abs();
            assert!(
                (below.min(above) - slack..below.max(above) + slack).contains(&exact),
                "parameter {index}, cell {cell}: {exact} is not between {below} and {above}"
            );
        }
    }
}
