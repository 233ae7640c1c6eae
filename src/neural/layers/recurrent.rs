//! Recurrent layers over a batch of sequences.
//!
//! The inputs of all time steps are projected in one product. Rows are then visited step by step,
//! longest sequence first, so that the sequences still running are a prefix and none is padded.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::operations::mask;
use super::{Bags, Embedding, Linear, RnnCell};
use crate::error::Result;
use crate::neural::tensor::{
    ByteLayer, ByteRows, Graph, Matrix, MatrixView, PackedMatrix, Parameter, Prepared, Tensor,
    WeightLayout, Weights, add_product, add_scaled, vectorised,
};
use crate::progress::Observer;

/// A layer polls for cancellation once in this many time steps.
const STEPS_PER_POLL: usize = 32;
/// It also polls between the parts of a large input. A part takes about a tenth of a second.
const MULTIPLICATIONS_PER_POLL: usize = 1 << 31;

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

/// The projected input of each row of a batch.
enum Projected<'a> {
    Rows(Matrix),
    /// The projection of every embedding, and the embedding that each row has. It cannot be trained.
    Table(&'a Matrix, &'a [usize]),
}

/// The recurrent weights, packed once for all time steps.
enum Feedback<'a> {
    Floats(PackedMatrix),
    Bytes(&'a ByteLayer),
}

impl Feedback<'_> {
    /// Writes the projection of `previous`, whose rows have `size` values.
    fn write(&self, previous: &[f32], size: usize, output: &mut [f32]) {
        match self {
            Self::Floats(matrix) => {
                output.fill(0.0);
                matrix.add_product(output, MatrixView::new(previous, size));
            }
            Self::Bytes(layer) => layer.write(&ByteRows::new(previous, size), output),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Direction {
    cell: RnnCell,
    input: Linear,
    /// `[size, gates * size]`
    feedback: Parameter,
}

impl Direction {
    fn pack_feedback<'a>(self, weights: &Weights, prepared: Option<&'a Prepared>) -> Feedback<'a> {
        let matrix = &weights[self.feedback];
        let quantise = || ByteLayer::new(matrix, &vec![0.0; matrix.columns]);
        match prepared {
            Some(prepared) => Feedback::Bytes(prepared.layer(self.feedback, quantise)),
            None => Feedback::Floats(PackedMatrix::new(matrix.view())),
        }
    }

    fn forward(
        self,
        feedback: &Feedback,
        input: Projected,
        order: VisitOrder,
        mask: Option<Matrix>,
        observer: &dyn Observer,
    ) -> Result<Activations> {
        let (mut gates, table) = match input {
            Projected::Rows(gates) => (gates, None),
            Projected::Table(table, rows) => (Matrix::zeros(1, table.columns), Some((table, rows))),
        };
        let size = gates.columns / self.cell.gates();
        let width = order.steps.first().map_or(0, Range::len);
        // Only training has a mask, and only training needs to remember every step.
        let kept = if mask.is_some() { gates.rows } else { 0 };
        let [mut fed, mut before] = [(); 2].map(|()| Matrix::zeros(kept, size));
        let mut saved = Matrix::zeros(kept.max(1), size);
        let mut outputs = Matrix::zeros(order.rows.len(), size);
        let mut states = Matrix::zeros(width, size);
        let mut recurrent = Matrix::zeros(width, gates.columns);
        for (time, step) in order.steps.iter().enumerate() {
            if time % STEPS_PER_POLL == 0 {
                observer.poll()?;
            }
            if time > 0 {
                let first = order.steps[time - 1].start;
                let mut previous = &outputs.data[first * size..][..step.len() * size];
                if let Some(mask) = &mask {
                    let pairs = outputs.data[first * size..].iter().zip(&mask.data);
                    let rows = fed.block_mut(step.clone());
                    for (fed, (output, factor)) in rows.iter_mut().zip(pairs) {
                        *fed = output * factor;
                    }
                    let states = &states.data[..step.len() * size];
                    before.block_mut(step.clone()).copy_from_slice(states);
                    previous = fed.block_mut(step.clone());
                }
                feedback.write(previous, size, recurrent.block_mut(0..step.len()));
            }
            vectorised!(for (lane, visit) in step.clone().enumerate() {
                let mut row = order.rows[visit];
                if let Some((table, rows)) = table {
                    gates.data.copy_from_slice(table.row(rows[row]));
                    row = 0;
                }
                self.cell.forward(
                    gates.row_mut(row),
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
        let feedback = PackedMatrix::new(weights[self.feedback].view().transposed());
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
                feedback.add_product(returned, recurrent.block(step.clone()));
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

    /// Puts the outputs of the directions side by side, in the order of the batch.
    fn merge<'a>(&self, passes: impl Iterator<Item = (&'a VisitOrder, &'a Matrix)>) -> Matrix {
        let mut passes = passes.peekable();
        let rows = passes.peek().map_or(0, |(_, outputs)| outputs.rows);
        let mut merged = Matrix::zeros(rows, self.directions.len() * self.size);
        for (index, (order, outputs)) in passes.enumerate() {
            for (visit, &row) in order.rows.iter().enumerate() {
                merged.row_mut(row)[index * self.size..][..self.size]
                    .copy_from_slice(outputs.row(visit));
            }
        }
        merged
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
        if let Some(prepared) = graph.prepared {
            let output = self.predict(graph, prepared, &graph[input], sequences)?;
            return Ok(graph.constant(output));
        }
        let mut draw = || Some(mask(graph.random.as_mut()?, sequences.len(), self.size, dropout));
        let jobs: Vec<_> = self.directions.iter().map(|&direction| (direction, draw())).collect();
        let (weights, inputs, observer) = (graph.weights, &graph[input], graph.observer);
        let run = |(index, (direction, mask)): (usize, (Direction, _))| {
            let (layer, mut gates) = (direction.input.packed(weights), Matrix::default());
            for part in self.parts(inputs) {
                observer.poll()?;
                gates.append(layer.compute(part));
            }
            let order = VisitOrder::new(sequences, index == 1);
            let feedback = direction.pack_feedback(weights, None);
            direction.forward(&feedback, Projected::Rows(gates), order, mask, observer)
        };
        let passes: Vec<_> = jobs.into_par_iter().enumerate().map(run).collect::<Result<_>>()?;
        let Self { directions, size } = self.clone();
        let output = self.merge(passes.iter().map(|pass| (&pass.order, &pass.outputs)));
        Ok(graph.push(output, move |back, delta| {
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

    /// Cuts the rows of `input` into the parts between which the layer polls.
    fn parts<'a>(&self, input: &'a Matrix) -> impl Iterator<Item = &'a [f32]> {
        let weights = input.columns * self.size * self.directions[0].cell.gates();
        input.data.chunks(MULTIPLICATIONS_PER_POLL.div_ceil(weights) * input.columns)
    }

    /// The output in bytes, on the calling thread.
    fn predict(
        &self,
        graph: &Graph,
        prepared: &Prepared,
        input: &Matrix,
        sequences: &[Range<usize>],
    ) -> Result<Matrix> {
        let parts: Vec<_> =
            self.parts(input).map(|part| ByteRows::new(part, input.columns)).collect();
        self.read(graph, sequences, |direction| {
            let (layer, mut gates) =
                (direction.input.quantised(graph.weights, prepared), Matrix::default());
            for part in &parts {
                graph.observer.poll()?;
                gates.append(layer.apply(part));
            }
            Ok(Projected::Rows(gates))
        })
    }

    /// Runs each direction on the input that `project` gives it, without recording anything.
    fn read<'a>(
        &self,
        graph: &Graph,
        sequences: &[Range<usize>],
        project: impl Fn(&Direction) -> Result<Projected<'a>>,
    ) -> Result<Matrix> {
        let run = |(index, direction): (usize, &Direction)| {
            let feedback = direction.pack_feedback(graph.weights, graph.prepared);
            let order = VisitOrder::new(sequences, index == 1);
            let pass =
                direction.forward(&feedback, project(direction)?, order, None, graph.observer)?;
            Ok((pass.order, pass.outputs))
        };
        let passes: Vec<_> = self.directions.iter().enumerate().map(run).collect::<Result<_>>()?;
        Ok(self.merge(passes.iter().map(|(order, outputs)| (order, outputs))))
    }

    /// Like [`Self::apply`] on these `rows` of `table`, with dropout on them at `share` times the graph's rate.
    pub(crate) fn apply_to_embeddings(
        &self,
        graph: &mut Graph,
        (table, rows): (Embedding, &[usize]),
        sequences: &[Range<usize>],
        share: f32,
    ) -> Result<Tensor> {
        if let Some(prepared) = graph.prepared {
            let output = self.look_up(graph, prepared, (table, rows), sequences)?;
            return Ok(graph.constant(output));
        }
        let input = table.apply(graph, Bags::singles(rows.iter().copied()));
        let input = graph.dropout(input, share);
        self.apply(graph, input, sequences, 0.0)
    }

    /// The output on these `rows` of `table`. Each embedding is projected only once, and kept in `prepared`.
    pub(crate) fn look_up(
        &self,
        graph: &Graph,
        prepared: &Prepared,
        (table, rows): (Embedding, &[usize]),
        sequences: &[Range<usize>],
    ) -> Result<Matrix> {
        self.read(graph, sequences, |&Direction { input, .. }| {
            let project = || input.packed(graph.weights).compute(&graph.weights[table.0].data);
            Ok(Projected::Table(prepared.matrix(input.matrix, project), rows))
        })
    }
}
