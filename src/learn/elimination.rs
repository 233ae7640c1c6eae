//! Orders templates by what they are worth, given a quadratic model of the loss.
//!
//! The model's variables are the factors of the templates' scores. Removing a template sets its factor to 0
//! and refits the others, so a template that repeats others is worth little (the Optimal Brain Surgeon of
//! Hassibi and Stork 1993).

/// A template may be worth this many nats more than it seems. So a small treebank keeps all its templates.
pub(super) const DOUBT: f32 = 4.0;

/// The first and second derivatives of the loss, in nats, where all factors are 1.
pub(super) struct Curvature {
    /// For each template, how many keys it had in all decisions.
    pub(super) keys: Vec<f32>,
    gradient: Vec<f32>,
    /// Only the lower triangle is filled.
    hessian: Vec<f32>,
    difference: Vec<f32>,
}

impl Curvature {
    pub(super) fn new(templates: usize) -> Self {
        let zeros = || vec![0.0; templates];
        let hessian = vec![0.0; templates * templates];
        Self { keys: zeros(), gradient: zeros(), hessian, difference: zeros() }
    }

    /// Adds a rival, whose score from each template exceeds the best choice's by `difference`.
    pub(super) fn add(&mut self, difference: impl Iterator<Item = f32>, error: f32, variance: f32) {
        self.difference.iter_mut().zip(difference).for_each(|(to, from)| *to = from);
        let (difference, size) = (&self.difference, self.keys.len());
        self.gradient.iter_mut().zip(difference).for_each(|(sum, part)| *sum += error * part);
        if variance > 0.0 {
            for (index, row) in self.hessian.chunks_exact_mut(size).enumerate() {
                let factor = variance * difference[index];
                row[..=index].iter_mut().zip(difference).for_each(|(sum, it)| *sum += factor * it);
            }
        }
    }

    pub(super) fn scale(&mut self, factor: f32) {
        self.gradient.iter_mut().chain(&mut self.hessian).for_each(|sum| *sum *= factor);
    }

    /// Removes one template after another, always the one that is worth least for its cost. It returns
    /// them in that order, each with the likely rise in the loss for each unit of its cost.
    pub(super) fn eliminate(&self, costs: &[f32]) -> Vec<(usize, f32)> {
        let (size, mut inverse) = (self.keys.len(), self.inverse());
        let step = |row: &[f64]| -> f64 {
            row.iter().zip(&self.gradient).map(|(entry, &slope)| entry * f64::from(slope)).sum()
        };
        let mut factors = Vec::from_iter(inverse.iter().map(|row| 1.0 - step(row)));
        let (mut left, mut order) = (Vec::from_iter(0..size), Vec::new());
        loop {
            // A template whose best factor is negative only adds noise.
            let worth = |index: usize| {
                let rise = factors[index].max(0.0).powi(2) / (2.0 * inverse[index][index]);
                (index, (rise as f32 + DOUBT) / costs[index])
            };
            let least = left.iter().map(|&index| worth(index)).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((removed, worth)) = least else { return order };
            order.push((removed, worth));
            left.retain(|&index| index != removed);
            let (pivot, factor) = (inverse[removed].clone(), factors[removed]);
            for &index in &left {
                let share = pivot[index] / pivot[removed];
                factors[index] -= share * factor;
                inverse[index].iter_mut().zip(&pivot).for_each(|(entry, it)| *entry -= share * it);
            }
        }
    }

    /// Inverts the Hessian by Gauss-Jordan elimination. A standard normal prior on each factor keeps it
    /// positive definite, and makes a template of which nothing is known worth half a nat.
    fn inverse(&self) -> Vec<Vec<f64>> {
        let size = self.keys.len();
        let entry = |row: usize, column: usize| {
            f64::from(
                self.hessian[row.max(column) * size + row.min(column)] + f32::from(row == column),
            )
        };
        let row = |row| Vec::from_iter((0..size).map(|column| entry(row, column)));
        let mut matrix = Vec::from_iter((0..size).map(row));
        for at in 0..size {
            let mut pivot = std::mem::take(&mut matrix[at]);
            let divisor = std::mem::replace(&mut pivot[at], 1.0);
            pivot.iter_mut().for_each(|entry| *entry /= divisor);
            for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
                let factor = std::mem::take(&mut row[at]);
                row.iter_mut().zip(&pivot).for_each(|(entry, it)| *entry -= factor * it);
            }
            matrix[at] = pivot;
        }
        matrix
    }
}
