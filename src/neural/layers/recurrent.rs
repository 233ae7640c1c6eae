//! Recurrent layers over a batch of sequences.
//!
//! The inputs of all time steps are projected in one product. Rows are then visited step by step,
//! longest sequence first, so that the sequences still running are a prefix and none is padded.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::plumbing::mask;
use super::{Cell, Linear};
use crate::error::Result;
use crate::neural::graph::{Graph, Node};
use crate::neural::math::{add_scaled, vectorised};
use crate::neural::matrix::{Matrix, add_product};
use crate::neural::weights::{Layout, Parameter, Weights};
use crate::progress::{Observer, Silent};

/// A layer asks whether it is cancelled after this many time steps.
const STEPS_PER_POLL: usize = 32;

/// The order in which one direction visits the rows of a batch.
struct Order {
    rows: Vec<usize>,
    /// The part of `rows` that each time step takes.
    steps: Vec<Range<usize>>,
}

impl Order {
    fn new(sequences: &[Range<usize>], backwards: bool) -> Self {
        let mut sequences = sequences.to_vec();
        sequences.sort_by_key(|sequence| Reverse(sequence.len()));
        let mut order = Self { rows: Vec::new(), steps: Vec::new() };
        for time in 0..sequences.first().map_or(0, Range::len) {
            let first = order.rows.len();
            let running = sequences.iter().take_while(|sequence| sequence.len() > time);
            order.rows.extend(
                running.map(|rows| if backwards { rows.end - 1 - time } else { rows.start + time }),
            );
            order.steps.push(first..order.rows.len());
        }
        order
    }
}

/// What a forward pass leaves. `gates` is in the order of the batch, the rest in that of the visit.
struct Trace {
    order: Order,
    /// The dropout of each sequence's recurrent connection (Gal and Ghahramani 2016).
    mask: Option<Matrix>,
    gates: Matrix,
    outputs: Matrix,
    /// The output of the step before, after dropout.
    fed: Matrix,
    /// The state before the step.
    before: Matrix,
    memory: Matrix,
}

#[derive(Clone, Copy, Debug)]
struct Direction {
    cell: Cell,
    input: Linear,
    /// `[size, gates * size]`
    feedback: Parameter,
}

impl Direction {
    fn forward(
        self,
        weights: &Weights,
        mut gates: Matrix,
        order: Order,
        mask: Option<Matrix>,
        observer: &dyn Observer,
    ) -> Result<Trace> {
        let feedback = &weights[self.feedback];
        let (size, width) = (feedback.rows, order.steps.first().map_or(0, Range::len));
        // Only training has a mask, and only training needs to remember every step.
        let kept = if mask.is_some() { gates.rows } else { 0 };
        let [mut fed, mut before] = [(); 2].map(|()| Matrix::zeros(kept, size));
        let mut memory = Matrix::zeros(kept.max(1), size);
        let mut outputs = Matrix::zeros(gates.rows, size);
        let mut states = Matrix::zeros(width, size);
        let mut echoes = Matrix::zeros(width, gates.columns);
        for (time, step) in order.steps.iter().enumerate() {
            if time % STEPS_PER_POLL == 0 {
                observer.poll()?;
            }
            if time > 0 {
                let first = order.steps[time - 1].start;
                let mut previous = outputs.block(first..first + step.len());
                if let Some(mask) = &mask {
                    let pairs = outputs.data[first * size..].iter().zip(&mask.data);
                    for (fed, (output, factor)) in fed.block_mut(step.clone()).iter_mut().zip(pairs)
                    {
                        *fed = output * factor;
                    }
                    let states = &states.data[..step.len() * size];
                    before.block_mut(step.clone()).copy_from_slice(states);
                    previous = fed.block(step.clone());
                }
                let echoes = echoes.block_mut(0..step.len());
                echoes.fill(0.0);
                add_product(echoes, previous, feedback.view());
            }
            vectorised!(for (lane, visit) in step.clone().enumerate() {
                self.cell.forward(
                    gates.row_mut(order.rows[visit]),
                    echoes.row(lane),
                    states.row_mut(lane),
                    memory.row_mut(if kept > 0 { visit } else { 0 }),
                    outputs.row_mut(visit),
                );
            });
        }
        Ok(Trace { order, mask, gates, outputs, fed, before, memory })
    }

    /// Adds to the slope of the feedback, and returns the delta of the input's products. The
    /// delta of this direction's output starts at column `first` of `delta`.
    fn backward(
        self,
        weights: &Weights,
        trace: Trace,
        delta: &Matrix,
        first: usize,
        slope: &mut Matrix,
    ) -> Matrix {
        let Trace { order, mask, mut gates, fed, before, memory, .. } = trace;
        let mask = mask.expect("training draws a mask");
        let feedback = weights[self.feedback].transposed();
        let mut echoes = Matrix::zeros(gates.rows, gates.columns);
        let [mut carries, mut returned] = [(); 2].map(|()| Matrix::zeros(mask.rows, mask.columns));
        for (time, step) in order.steps.iter().enumerate().rev() {
            returned.scale_by(&mask);
            vectorised!(for (lane, visit) in step.clone().enumerate() {
                let row = order.rows[visit];
                add_scaled(returned.row_mut(lane), &delta.row(row)[first..], 1.0);
                let known = [before.row(visit), memory.row(visit), returned.row(lane)];
                let (gates, echo) = (gates.row_mut(row), echoes.row_mut(visit));
                self.cell.backward(gates, echo, known, carries.row_mut(lane));
            });
            if time > 0 {
                let returned = returned.block_mut(0..step.len());
                returned.fill(0.0);
                add_product(returned, echoes.block(step.clone()), feedback.view());
            }
        }
        add_product(&mut slope.data, fed.view().transposed(), echoes.view());
        gates
    }
}

/// A layer that reads forwards, or both ways with the outputs side by side.
#[derive(Clone, Debug)]
pub(in crate::neural) struct Recurrent {
    directions: Vec<Direction>,
    size: usize,
}

impl Recurrent {
    pub(in crate::neural) fn new(
        layout: &mut Layout,
        cell: Cell,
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

    fn merge(&self, traces: &[Trace]) -> Matrix {
        let mut output = Matrix::zeros(traces[0].outputs.rows, traces.len() * self.size);
        for (index, trace) in traces.iter().enumerate() {
            for (visit, &row) in trace.order.rows.iter().enumerate() {
                output.row_mut(row)[index * self.size..][..self.size]
                    .copy_from_slice(trace.outputs.row(visit));
            }
        }
        output
    }

    /// `[rows, inputs]` to `[rows, directions * size]`. The sequences cover the rows.
    pub(in crate::neural) fn apply(
        &self,
        graph: &mut Graph<'_>,
        input: Node,
        sequences: &[Range<usize>],
        dropout: f32,
    ) -> Result<Node> {
        let mut draw = || Some(mask(graph.random.as_mut()?, sequences.len(), self.size, dropout));
        let jobs: Vec<_> = self.directions.iter().map(|&direction| (direction, draw())).collect();
        let (weights, inputs, observer) = (graph.weights, &graph[input].data, graph.observer);
        let run = |(index, (direction, mask)): (usize, (Direction, _))| {
            let gates = direction.input.compute_in_parts(weights, inputs, observer)?;
            direction.forward(weights, gates, Order::new(sequences, index == 1), mask, observer)
        };
        // In prediction the caller decides how many threads work.
        let traces: Vec<Trace> = match graph.random {
            Some(_) => jobs.into_par_iter().enumerate().map(run).collect::<Result<_>>()?,
            None => jobs.into_iter().enumerate().map(run).collect::<Result<_>>()?,
        };
        let Self { directions, size } = self.clone();
        Ok(graph.push(self.merge(&traces), move |back, delta| {
            let (weights, inputs) = (back.weights, back.value(input).view());
            let owned = |way: &Direction| [way.feedback, way.input.matrix, way.input.bias];
            let mut take = |parameter| std::mem::take(back.gradient.dense(parameter));
            let mut slopes: Vec<_> =
                directions.iter().map(|way| owned(way).map(&mut take)).collect();
            let jobs = (&directions, traces, &mut slopes).into_par_iter().enumerate();
            let deltas: Vec<Matrix> = jobs
                .map(|(index, (direction, trace, [feedback, matrix, bias]))| {
                    let gates = direction.backward(weights, trace, &delta, index * size, feedback);
                    add_product(&mut matrix.data, inputs.transposed(), gates.view());
                    gates.sum_rows(&mut bias.data);
                    gates.view().times(weights[direction.input.matrix].view().transposed())
                })
                .collect();
            let parameters = directions.iter().flat_map(owned);
            for (parameter, slope) in parameters.zip(slopes.into_iter().flatten()) {
                *back.gradient.dense(parameter) = slope;
            }
            deltas.into_iter().for_each(|delta| back.deltas.send(input, delta));
        }))
    }

    /// Each direction's products with every row of `table`, for [`Self::predict`].
    pub(in crate::neural) fn precompute(&self, weights: &Weights, table: &Matrix) -> Vec<Matrix> {
        self.directions.iter().map(|way| way.input.compute(weights, &table.data)).collect()
    }

    /// The output for inputs that are rows of a precomputed table.
    pub(in crate::neural) fn predict(
        &self,
        weights: &Weights,
        products: &[Matrix],
        inputs: &[usize],
        sequences: &[Range<usize>],
    ) -> Matrix {
        let run = |(index, direction): (usize, &Direction)| {
            let gates = products[index].select(inputs.iter().copied());
            direction
                .forward(weights, gates, Order::new(sequences, index == 1), None, &Silent)
                .expect("a silent observer never cancels")
        };
        self.merge(&self.directions.iter().enumerate().map(run).collect::<Vec<_>>())
    }
}
