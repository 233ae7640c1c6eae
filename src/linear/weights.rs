//! What the perceptron and the frozen table share: the look-up of weights by feature keys.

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

    /// Prefetches the rows of `keys`, and rewrites the keys for [`Weights::add_located`]. Most rows
    /// miss the cache, so the caller should do other work between the two calls.
    fn locate(&self, _keys: &mut [u64]) {}

    /// [`Weights::add`] for keys that [`Weights::locate`] has changed.
    fn add_located(&self, located: &[u64], scores: &mut [i32]) {
        self.add(located, scores);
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
