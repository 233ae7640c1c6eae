//! Linear models: a [`Perceptron`] that learns, and the frozen [`Table`] that it ends as.
//!
//! Both map a feature's key to a row of integer weights, one for each class. Integer sums are
//! exact, so scores do not depend on the order of addition or on the vector instructions in use.

mod perceptron;
mod perfect;
mod store;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use perceptron::{Perceptron, UNIT};
pub(crate) use table::Table;

/// The most classes of a model.
pub(crate) const MAX_CLASSES: usize = 1 << 15;

/// Rows of weights.
pub(crate) trait Weights {
    /// The number of classes.
    fn width(&self) -> usize;

    /// How many points of score one perceptron update of [`UNIT`] is worth.
    fn unit(&self) -> f32;

    /// Adds the row of each key to `scores`, which holds [`lanes`] of the width.
    fn add(&self, keys: &[u64], scores: &mut [i32]);

    /// Starts to fetch the rows of `keys`, and turns those into what [`Weights::add_located`] takes.
    /// Most rows are out of the cache, so other work between the two calls is nearly free.
    fn locate(&self, _keys: &mut [u64]) {}

    /// [`Weights::add`] for keys that [`Weights::locate`] has changed.
    fn add_located(&self, located: &[u64], scores: &mut [i32]) {
        self.add(located, scores);
    }
}

/// The length of a score vector for `width` classes. The lanes past the last class stay 0.
pub(crate) const fn lanes(width: usize) -> usize {
    if width <= 8 { 8 } else { width.next_multiple_of(16) }
}

/// The 32 bits of a key that identify a feature. Among a million features, about one in 4,000
/// unseen ones is taken for another, which no score shows.
#[inline(always)]
fn fingerprint(key: u64) -> u32 {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
