//! Operations without weights.

use crate::neural::graph::{Graph, Node};
use crate::neural::math::{LEAK, rectify};
use crate::neural::matrix::Matrix;
use crate::random::Random;

/// Zeros at the given rate, and elsewhere the factor that keeps the mean at one.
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
    /// Does nothing outside training.
    pub(in crate::neural) fn dropout(&mut self, input: Node, rate: f32) -> Node {
        let Matrix { rows, columns, .. } = self[input];
        let Some(random) = self.random.as_mut().filter(|_| rate > 0.0) else { return input };
        let mask = mask(random, rows, columns, rate);
        let mut output = self[input].clone();
        output.scale_by(&mask);
        self.push(output, move |back, mut delta| {
            delta.scale_by(&mask);
            back.deltas.send(input, delta);
        })
    }

    pub(in crate::neural) fn rectify(&mut self, input: Node) -> Node {
        let data = self[input].data.iter().map(|&value| rectify(value)).collect();
        self.push(Matrix { data, ..self[input] }, move |back, mut delta| {
            for (delta, &value) in delta.data.iter_mut().zip(&back.value(input).data) {
                *delta *= if value > 0.0 { 1.0 } else { LEAK };
            }
            back.deltas.send(input, delta);
        })
    }

    pub(in crate::neural) fn add(&mut self, left: Node, right: Node) -> Node {
        let mut sum = self[left].clone();
        sum.add(&self[right]);
        self.push(sum, move |back, delta| {
            back.deltas.send(left, delta.clone());
            back.deltas.send(right, delta);
        })
    }

    /// The product element by element.
    pub(in crate::neural) fn multiply(&mut self, left: Node, right: Node) -> Node {
        let mut product = self[left].clone();
        product.scale_by(&self[right]);
        self.push(product, move |back, delta| {
            for (mut delta, node, other) in [(delta.clone(), left, right), (delta, right, left)] {
                delta.scale_by(back.value(other));
                back.deltas.send(node, delta);
            }
        })
    }

    pub(super) fn transpose(&mut self, input: Node) -> Node {
        self.push(self[input].transposed(), move |back, delta| {
            back.deltas.send(input, delta.transposed());
        })
    }

    /// The matrices side by side.
    pub(in crate::neural) fn concatenate(&mut self, parts: &[Node]) -> Node {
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
