//! What the perceptron and the frozen table share: the look-up of weights by feature keys.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::hash;

/// The most classes of a classifier.
pub(crate) const MAX_CLASSES: usize = 1 << 15;

/// A row of weights for each feature, with one weight for each class.
pub(crate) trait Weights {
    /// The number of classes.
    fn width(&self) -> usize;

    /// The fixed-point scale: the integer score of one perceptron update of [`UNIT`](super::UNIT).
    fn unit(&self) -> f32;

    /// Adds the row of each key to `scores`, whose length is [`lanes`] of the width.
    fn add(&self, keys: &[u64], scores: &mut [i32]);

    /// Adds the row of each key to the row of `scores` that its owner names.
    fn add_each(&self, keys: &[u64], owners: &[u16], scores: &mut [i32]);

    /// A number that no other weights have, and that changes whenever a score may have changed.
    fn version(&self) -> u64;
}

pub(super) fn new_version() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    hash::mix(LAST.fetch_add(1, Ordering::Relaxed))
}

/// Adds one row of [`lanes`] scores to another.
#[inline(always)]
pub(super) fn add_row(row: &[i32], scores: &mut [i32]) {
    let row = row.as_chunks::<8>().0;
    for (block, scores) in scores.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let (mut sums, added) = (*scores, row[block]);
        (0..8).for_each(|lane| sums[lane] += added[lane]);
        *scores = sums;
    }
}

/// `width` classes padded to whole SIMD blocks: the length of a score vector. The padding stays 0.
pub(crate) const fn lanes(width: usize) -> usize {
    if width <= 8 { 8 } else { width.next_multiple_of(16) }
}

/// The 32 bits of a key that identify a feature. Among a million features, about one in 4,000
/// unseen ones collides with a known one, which has no measurable effect on accuracy.
#[inline(always)]
pub(super) fn fingerprint(key: u64) -> u32 {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
