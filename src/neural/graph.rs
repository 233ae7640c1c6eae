//! Reverse-mode differentiation over whole matrices.
//!
//! A layer computes its output at once and leaves a closure that carries the output's delta (the
//! derivative of the loss by it) back to its inputs and weights.

use std::ops::Index;

use super::matrix::Matrix;
use super::weights::{Gradient, Weights};
use crate::error::Result;
use crate::progress::Observer;
use crate::random::Random;

/// Names a matrix that a [`Graph`] has computed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node(usize);

type Step<'a> = Box<dyn FnOnce(&mut Backward<'_>, Matrix) + 'a>;

/// One forward pass over a batch.
pub(super) struct Graph<'a> {
    pub(super) weights: &'a Weights,
    /// The source of dropout. It is present only in training.
    pub(super) random: Option<Random>,
    /// Polled by the layers whose work is long.
    pub(super) observer: &'a dyn Observer,
    pub(super) loss: f64,
    pub(super) deltas: Deltas,
    values: Vec<Matrix>,
    steps: Vec<Step<'a>>,
}

/// The deltas that have reached each node so far.
#[derive(Default)]
pub(super) struct Deltas(Vec<Option<Matrix>>);

impl Deltas {
    pub(super) fn send(&mut self, node: Node, delta: Matrix) {
        match &mut self.0[node.0] {
            Some(sum) => sum.add(&delta),
            empty => *empty = Some(delta),
        }
    }
}

/// What a layer's backward step works with.
pub(super) struct Backward<'a> {
    pub(super) weights: &'a Weights,
    pub(super) gradient: &'a mut Gradient,
    pub(super) deltas: Deltas,
    values: &'a [Matrix],
}

impl<'a> Backward<'a> {
    pub(super) fn value(&self, node: Node) -> &'a Matrix {
        &self.values[node.0]
    }
}

impl<'a> Graph<'a> {
    /// A pass for training if there is a source of dropout, and for prediction otherwise.
    pub(super) fn new(
        weights: &'a Weights,
        random: Option<Random>,
        observer: &'a dyn Observer,
    ) -> Self {
        let deltas = Deltas::default();
        Self { weights, random, observer, loss: 0.0, deltas, values: Vec::new(), steps: Vec::new() }
    }

    pub(super) fn push(
        &mut self,
        value: Matrix,
        step: impl FnOnce(&mut Backward<'_>, Matrix) + 'a,
    ) -> Node {
        if self.random.is_some() {
            self.steps.push(Box::new(step));
            self.deltas.0.push(None);
        }
        self.values.push(value);
        Node(self.values.len() - 1)
    }

    pub(super) fn constant(&mut self, value: Matrix) -> Node {
        self.push(value, |_, _| {})
    }

    /// Adds the gradient of the loss to `gradient`.
    pub(super) fn backward(self, gradient: &mut Gradient) -> Result<()> {
        let Self { weights, observer, deltas, values, steps, .. } = self;
        let mut backward = Backward { weights, gradient, deltas, values: &values };
        for (node, step) in steps.into_iter().enumerate().rev() {
            if let Some(delta) = backward.deltas.0[node].take() {
                observer.poll()?;
                step(&mut backward, delta);
            }
        }
        Ok(())
    }
}

impl Index<Node> for Graph<'_> {
    type Output = Matrix;

    fn index(&self, node: Node) -> &Matrix {
        &self.values[node.0]
    }
}

/// Asserts that the gradient of the loss that `build` computes agrees with finite differences, for
/// every parameter of `layout`.
#[cfg(test)]
pub(super) fn check_gradient(layout: &super::weights::Layout, build: impl Fn(&mut Graph<'_>)) {
    const STEP: f32 = 2e-3;
    let mut weights = layout.draw(1);
    let mut random = Random::new(2);
    for value in weights.0.iter_mut().flat_map(|matrix| &mut matrix.data) {
        *value = random.unit() * 1.2 - 0.6;
    }
    let run = |weights: &Weights, gradient: Option<&mut Gradient>| {
        let mut graph = Graph::new(weights, Some(Random::new(3)), &crate::progress::Silent);
        build(&mut graph);
        let loss = graph.loss;
        if let Some(gradient) = gradient {
            graph.backward(gradient).unwrap();
        }
        loss
    };
    let mut gradient = Gradient::new(layout);
    let middle = run(&weights, Some(&mut gradient));
    for (index, slope) in gradient.0.iter().enumerate() {
        let Matrix { columns, data, .. } = &slope.values;
        assert!(data.iter().any(|value| value.abs() > 1e-3), "parameter {index} is not trained");
        for (place, &exact) in data.iter().enumerate().step_by(data.len() / 40 + 1) {
            let row = slope.rows.get(place / columns).map_or(place / columns, |&row| row as usize);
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
