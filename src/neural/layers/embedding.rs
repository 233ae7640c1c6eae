//! Weighted sums of rows, of a table of weights or of a computed matrix.

use crate::neural::tensor::{
    Graph, Matrix, Parameter, Tensor, WeightLayout, add_scaled, vectorised,
};

/// For each row of an output, the rows of a source to add up, each with its factor.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bags {
    /// The bag, the source row and the factor.
    items: Vec<(u32, u32, f32)>,
    count: usize,
}

impl Bags {
    /// One bag for each of `rows`, which holds only that row, with factor 1.
    pub(crate) fn singles(rows: impl IntoIterator<Item = usize>) -> Self {
        let mut bags = Self::default();
        rows.into_iter().for_each(|row| bags.push([(row, 1.0)]));
        bags
    }

    /// For each class, its own row and those of its `parts`, whose rows follow those of the classes.
    pub(super) fn of_classes(parts: &[Vec<u32>]) -> Self {
        let mut bags = Self::default();
        for (class, class_parts) in parts.iter().enumerate() {
            let rows = class_parts.iter().map(|&part| parts.len() + part as usize);
            bags.push(rows.chain([class]).map(|row| (row, 1.0)));
        }
        bags
    }

    pub(crate) fn push(&mut self, items: impl IntoIterator<Item = (usize, f32)>) {
        let bag = self.count as u32;
        self.items.extend(items.into_iter().map(|(row, factor)| (bag, row as u32, factor)));
        self.count += 1;
    }

    /// The sums, when `source` is cut into rows of `width` values.
    pub(crate) fn sum(&self, source: &[f32], width: usize) -> Matrix {
        let mut sums = Matrix::zeros(self.count, width);
        vectorised!(for &(bag, row, factor) in &self.items {
            let row = &source[row as usize * width..][..width];
            add_scaled(sums.row_mut(bag as usize), row, factor);
        });
        sums
    }
}

/// A table of vectors, of which training updates only those in use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Embedding(pub(crate) Parameter);

impl Embedding {
    pub(crate) fn new(layout: &mut WeightLayout, rows: usize, size: usize, deviation: f32) -> Self {
        Self(layout.sparse(rows, size, deviation))
    }

    /// The weighted sum of each bag's rows: `[bags, size]`.
    pub(crate) fn apply(self, graph: &mut Graph, bags: Bags) -> Tensor {
        let table = &graph.weights[self.0];
        graph.push(bags.sum(&table.data, table.columns), move |back, delta| {
            let gradient = &mut back.gradient.0[self.0.0];
            vectorised!(for &(bag, row, factor) in &bags.items {
                add_scaled(gradient.row(row), delta.row(bag as usize), factor);
            });
        })
    }
}

impl Graph<'_> {
    /// Sums over `source` cut into rows of `width` values: `[bags, width]`.
    pub(crate) fn pool(&mut self, source: Tensor, width: usize, bags: Bags) -> Tensor {
        self.push(bags.sum(&self[source].data, width), move |back, delta| {
            let mut sums = Matrix::zeros(back.value(source).rows, back.value(source).columns);
            vectorised!(for &(bag, row, factor) in &bags.items {
                let sum = &mut sums.data[row as usize * width..][..width];
                add_scaled(sum, delta.row(bag as usize), factor);
            });
            back.deltas.send(source, sums);
        })
    }

    pub(crate) fn select(
        &mut self,
        source: Tensor,
        rows: impl IntoIterator<Item = usize>,
    ) -> Tensor {
        self.pool(source, self[source].columns, Bags::singles(rows))
    }

    /// Gives each class the sum of its own column of `scores` and those of its parts, which follow
    /// the classes: `[rows, classes + parts]` to `[rows, classes]`.
    pub(crate) fn add_parts(&mut self, scores: Tensor, parts: &[Vec<u32>]) -> Tensor {
        let columns = self.transpose(scores);
        let sums = self.pool(columns, self[columns].columns, Bags::of_classes(parts));
        self.transpose(sums)
    }
}
