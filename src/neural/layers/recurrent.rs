//! Recurrent layers over a batch of sequences.
//!
//! The inputs of all time steps are projected in one product. Rows are then visited step by step,
//! longest sequence first, so that the sequences still running are a prefix and none is padded.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::operations::mask;
use super::{Linear, RnnCell};
use crate::error::Result;
use crate::neural::tensor::{
    Graph, Matrix, Parameter, Tensor, WeightLayout, Weights, add_product, add_scaled, vectorised,
};
use crate::progress::{Observer, Silent};

/// A layer polls for cancellation once in this many time steps.
const STEPS_PER_POLL: usize = 32;

/// The order in which one direction visits the rows of a batch.
struct VisitOrder {
    rows: Vec<usize>,
    /// The part of `rows` that each time step takes.
    steps: Vec<Range<usize>>,
}

impl VisitOrder {
    fn new(sequences: &[Range<usize>], backwards: bool) -> Self {
        let mut sequences = sequences.to_vec();
        sequences.sort_by_key(|sequence| Reverse(sequence.len()));
        let mut order = Self { rows: Vec::new(), steps: Vec::new() };
        for time in 0..sequences.first().map_or(0, Range::len) {
            let first = order.rows.len();
            let unfinished = sequences.iter().take_while(|sequence| sequence.len() > time);
            let row =
                |rows: &Range<_>| if backwards { rows.end - 1 - time } else { rows.start + time };
            order.rows.extend(unfinished.map(row));
            order.steps.push(first..order.rows.len());
        }
        order
    }
}

/// What a forward pass computed. `gates` is indexed by batch row, `mask` by sequence (longest first),
/// and the other matrices like `order.rows`.
struct Activations {
    order: VisitOrder,
    /// The variational dropout mask of the recurrent connection (Gal and Ghahramani 2016).
    mask: Option<Matrix>,
    gates: Matrix,
    outputs: Matrix,
    /// The output of the time step before, after dropout.
    fed: Matrix,
    /// The state before the step.
    before: Matrix,
    saved: Matrix,
}

#[derive(Clone, Copy, Debug)]
struct Direction {
    cell: RnnCell,
    input: Linear,
    /// `[size, gates * size]`
    feedback: Parameter,
}

impl Direction {
    fn forward(
        self,
        weights: &Weights,
        mut gates: Matrix,
        order: VisitOrder,
        mask: Option<Matrix>,
        observer: &dyn Observer,
    ) -> Result<Activations> {
        let feedback = &weights[self.feedback];
        let (size, width) = (feedback.rows, order.steps.first().map_or(0, Range::len));
        // Only training has a mask, and only training needs to remember every step.
        let kept = if mask.is_some() { gates.rows } else { 0 };
        let [mut fed, mut before] = [(); 2].map(|()| Matrix::zeros(kept, size));
        let mut saved = Matrix::zeros(kept.max(1), size);
        let mut outputs = Matrix::zeros(gates.rows, size);
        let mut states = Matrix::zeros(width, size);
        let mut recurrent = Matrix::zeros(width, gates.columns);
        for (time, step) in order.steps.iter().enumerate() {
            if time % STEPS_PER_POLL == 0 {
                observer.poll()?;
            }
            if time > 0 {
                let first = order.steps[time - 1].start;
                let mut previous = outputs.block(first..first + step.len());
                if let Some(mask) = &mask {
                    let pairs = outputs.data[first * size..].iter().zip(&mask.data);
                    let rows = fed.block_mut(step.clone());
                    for (fed, (output, factor)) in rows.iter_mut().zip(pairs) {
                        *fed = output * factor;
                    }
                    let states = &states.data[..step.len() * size];
                    before.block_mut(step.clone()).copy_from_slice(states);
                    previous = fed.block(step.clone());
                }
                let recurrent = recurrent.block_mut(0..step.len());
                recurrent.fill(0.0);
                add_product(recurrent, previous, feedback.view());
            }
            vectorised!(for (lane, visit) in step.clone().enumerate() {
                self.cell.forward(
                    gates.row_mut(order.rows[visit]),
                    recurrent.row(lane),
                    states.row_mut(lane),
                    saved.row_mut(if kept > 0 { visit } else { 0 }),
                    outputs.row_mut(visit),
                );
            });
        }
        Ok(Activations { order, mask, gates, outputs, fed, before, saved })
    }

    /// Adds to the `gradient` of the recurrent weights, and returns the delta of the projected input.
    /// The delta of this direction's output starts at column `first` of `delta`.
    fn backward(
        self,
        weights: &Weights,
        pass: Activations,
        delta: &Matrix,
        first: usize,
        gradient: &mut Matrix,
    ) -> Matrix {
        let Activations { order, mask, mut gates, fed, before, saved, .. } = pass;
        let mask = mask.expect("training draws a mask");
        let feedback = weights[self.feedback].transposed();
        let mut recurrent = Matrix::zeros(gates.rows, gates.columns);
        let [mut carries, mut returned] = [(); 2].map(|()| Matrix::zeros(mask.rows, mask.columns));
        for (time, step) in order.steps.iter().enumerate().rev() {
            returned.scale_by(&mask);
            vectorised!(for (lane, visit) in step.clone().enumerate() {
                let row = order.rows[visit];
                add_scaled(returned.row_mut(lane), &delta.row(row)[first..], 1.0);
                let known = [before.row(visit), saved.row(visit), returned.row(lane)];
                let (gates, recurrent) = (gates.row_mut(row), recurrent.row_mut(visit));
                self.cell.backward(gates, recurrent, known, carries.row_mut(lane));
            });
            if time > 0 {
                let returned = returned.block_mut(0..step.len());
                returned.fill(0.0);
                add_product(returned, recurrent.block(step.clone()), feedback.view());
            }
        }
        add_product(&mut gradient.data, fed.view().transposed(), recurrent.view());
        gates
    }
}

/// A layer that reads forwards, or both ways with the outputs side by side.
#[derive(Clone, Debug)]
pub(crate) struct Recurrent {
    directions: Vec<Direction>,
    size: usize,
}

impl Recurrent {
    pub(crate) fn new(
        layout: &mut WeightLayout,
        cell: RnnCell,
        directions: usize,
        inputs: usize,
        size: usize,
    ) -> Self {
        let direction = |_| Direction {
            cell,
            input: Linear::new(layout, inputs, cell.gates() * size),
            feedback: layout.dense(size, cell.gates() * size, 0.5 / (size as f32).sqrt()),
        };
        Self { directions: (0..directions).map(direction).collect(), size }
    }

    fn merge(&self, passes: &[Activations]) -> Matrix {
        let mut output = Matrix::zeros(passes[0].outputs.rows, passes.len() * self.size);
        for (index, pass) in passes.iter().enumerate() {
            for (visit, &row) in pass.order.rows.iter().enumerate() {
                output.row_mut(row)[index * self.size..][..self.size]
                    .copy_from_slice(pass.outputs.row(visit));
            }
        }
        output
    }

    /// `[rows, inputs]` to `[rows, directions * size]`. `sequences` must partition the rows. `dropout`
    /// is the rate on the recurrent connection.
    pub(crate) fn apply(
        &self,
        graph: &mut Graph,
        input: Tensor,
        sequences: &[Range<usize>],
        dropout: f32,
    ) -> Result<Tensor> {
        let mut draw = || Some(mask(graph.random.as_mut()?, sequences.len(), self.size, dropout));
        let jobs: Vec<_> = self.directions.iter().map(|&direction| (direction, draw())).collect();
        let (weights, inputs, observer) = (graph.weights, &graph[input].data, graph.observer);
        let run = |(index, (direction, mask)): (usize, (Direction, _))| {
            let gates = direction.input.compute_in_parts(weights, inputs, observer)?;
            let order = VisitOrder::new(sequences, index == 1);
            direction.forward(weights, gates, order, mask, observer)
        };
        // In prediction the caller decides how many threads work.
        let passes: Vec<Activations> = match graph.random {
            Some(_) => jobs.into_par_iter().enumerate().map(run).collect::<Result<_>>()?,
            None => jobs.into_iter().enumerate().map(run).collect::<Result<_>>()?,
        };
        let Self { directions, size } = self.clone();
        Ok(graph.push(self.merge(&passes), move |back, delta| {
            let (weights, inputs) = (back.weights, back.value(input).view());
            let parameters = |direction: &Direction| {
                [direction.feedback, direction.input.matrix, direction.input.bias]
            };
            let mut take = |parameter| std::mem::take(back.gradient.dense(parameter));
            let mut gradients: Vec<_> =
                directions.iter().map(|direction| parameters(direction).map(&mut take)).collect();
            let jobs = (&directions, passes, &mut gradients).into_par_iter().enumerate();
            let deltas: Vec<Matrix> = jobs
                .map(|(index, (direction, pass, [feedback, matrix, bias]))| {
                    let gates = direction.backward(weights, pass, &delta, index * size, feedback);
                    add_product(&mut matrix.data, inputs.transposed(), gates.view());
                    gates.sum_rows(&mut bias.data);
                    gates.view().times(weights[direction.input.matrix].view().transposed())
                })
                .collect();
            let taken = directions.iter().flat_map(parameters);
            for (parameter, gradient) in taken.zip(gradients.into_iter().flatten()) {
                *back.gradient.dense(parameter) = gradient;
            }
            deltas.into_iter().for_each(|delta| back.deltas.send(input, delta));
        }))
    }

    /// Each direction's input projection of every row of `table`, for [`Self::predict`].
    pub(crate) fn precompute(&self, weights: &Weights, table: &Matrix) -> Vec<Matrix> {
        let products = |direction: &Direction| direction.input.compute(weights, &table.data);
        self.directions.iter().map(products).collect()
    }

    /// Like [`Self::apply`], where `inputs` are row indices into the precomputed `products`.
    pub(crate) fn predict(
        &self,
        weights: &Weights,
        products: &[Matrix],
        inputs: &[usize],
        sequences: &[Range<usize>],
    ) -> Matrix {
        let run = |(index, direction): (usize, &Direction)| {
            let gates = products[index].select(inputs.iter().copied());
            direction
                .forward(weights, gates, VisitOrder::new(sequences, index == 1), None, &Silent)
                .expect("a silent observer never cancels")
        };
        self.merge(&self.directions.iter().enumerate().map(run).collect::<Vec<_>>())
    }
}
