//! Operations without weights.

use crate::neural::tensor::{Graph, LEAK, Matrix, Tensor, rectify};
use crate::random::Random;

/// An inverted-dropout mask, whose mean is 1. `rate` is rounded down to a multiple of 1/256.
pub(super) fn mask(random: &mut Random, rows: usize, columns: usize, rate: f32) -> Matrix {
    let dropped = (rate * 256.0) as u8;
    let factor = 256.0 / (256.0 - f32::from(dropped));
    let mut bytes = vec![[0; 8]; (rows * columns).div_ceil(8)];
    bytes.fill_with(|| random.next().to_le_bytes());
    let bytes = bytes.as_flattened()[..rows * columns].iter();
    let data = bytes.map(|&byte| f32::from(u8::from(byte >= dropped)) * factor).collect();
    Matrix { rows, columns, data }
}

impl Graph<'_> {
    /// Dropout at `share` times the graph's rate. It does nothing outside training.
    pub(crate) fn dropout(&mut self, input: Tensor, share: f32) -> Tensor {
        let (&Matrix { rows, columns, .. }, rate) = (&self[input], self.dropout * share);
        let Some(random) = self.random.as_mut().filter(|_| rate > 0.0) else { return input };
        let mask = mask(random, rows, columns, rate);
        let mut output = self[input].clone();
        output.scale_by(&mask);
        self.push(output, move |back, mut delta| {
            delta.scale_by(&mask);
            back.deltas.send(input, delta);
        })
    }

    pub(crate) fn rectify(&mut self, input: Tensor) -> Tensor {
        let data = self[input].data.iter().map(|&value| rectify(value)).collect();
        self.push(Matrix { data, ..self[input] }, move |back, mut delta| {
            for (delta, &value) in delta.data.iter_mut().zip(&back.value(input).data) {
                *delta *= if value > 0.0 { 1.0 } else { LEAK };
            }
            back.deltas.send(input, delta);
        })
    }

    pub(crate) fn add(&mut self, left: Tensor, right: Tensor) -> Tensor {
        let mut sum = self[left].clone();
        sum.add(&self[right]);
        self.push(sum, move |back, delta| {
            back.deltas.send(left, delta.clone());
            back.deltas.send(right, delta);
        })
    }

    pub(crate) fn multiply(&mut self, left: Tensor, right: Tensor) -> Tensor {
        let mut product = self[left].clone();
        product.scale_by(&self[right]);
        self.push(product, move |back, delta| {
            for (mut delta, tensor, other) in [(delta.clone(), left, right), (delta, right, left)] {
                delta.scale_by(back.value(other));
                back.deltas.send(tensor, delta);
            }
        })
    }

    pub(super) fn transpose(&mut self, input: Tensor) -> Tensor {
        self.push(self[input].transposed(), move |back, delta| {
            back.deltas.send(input, delta.transposed());
        })
    }

    /// The matrices side by side.
    pub(crate) fn concatenate(&mut self, parts: &[Tensor]) -> Tensor {
        let rows = self[parts[0]].rows;
        let columns = parts.iter().map(|&part| self[part].columns).sum();
        let mut data = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            parts.iter().for_each(|&part| data.extend_from_slice(self[part].row(row)));
        }
        let parts = parts.to_vec();
        self.push(Matrix { rows, columns, data }, move |back, delta| {
            let mut first = 0;
            for part in parts {
                let columns = back.value(part).columns;
                let mut data = Vec::with_capacity(rows * columns);
                (0..rows).for_each(|row| data.extend(&delta.row(row)[first..][..columns]));
                back.deltas.send(part, Matrix { rows, columns, data });
                first += columns;
            }
        })
    }
}
