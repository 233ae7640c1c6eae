//! A perfect hash of a table's fingerprints, so that a look-up reads one slot and never branches.
//!
//! Fingerprints fall into small buckets. Each bucket has a *pilot*, a number that is hashed with
//! its members and is chosen so that they all land in free slots (Pibiri and Trani 2021).

#[derive(Clone, Debug)]
pub(super) struct PerfectHash {
    /// One for each bucket. There is at least one.
    pub(super) pilots: Vec<u16>,
    pub(super) slots: usize,
}

/// Maps `value` into `0..bound` by multiply-shift. It is monotonic, so sorting groups values by bucket.
#[inline(always)]
fn scale(value: u32, bound: usize) -> usize {
    ((u64::from(value) * bound as u64) >> 32) as usize
}

#[inline(always)]
fn position(fingerprint: u32, pilot: u16, slots: usize) -> usize {
    let mixed = u64::from(fingerprint) ^ u64::from(pilot).wrapping_mul(0x517c_c1b7_2722_0a95);
    scale((mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32, slots)
}

impl PerfectHash {
    /// `fingerprints` must be distinct.
    pub(super) fn new(mut fingerprints: Vec<u32>) -> Self {
        fingerprints.sort_unstable();
        // A bucket holds three fingerprints on average. The largest buckets are placed first.
        let count = fingerprints.len() / 3 + 1;
        let mut buckets: Vec<_> =
            fingerprints.chunk_by(|&a, &b| scale(a, count) == scale(b, count)).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        let mut slots = fingerprints.len();
        loop {
            // Each attempt adds about 4% of spare slots.
            slots += slots / 24 + 4;
            if let Some(pilots) = find_pilots(&buckets, count, slots) {
                return Self { pilots, slots };
            }
        }
    }

    /// The only slot that can hold `fingerprint`.
    #[inline(always)]
    pub(super) fn slot(&self, fingerprint: u32) -> usize {
        position(fingerprint, self.pilots[scale(fingerprint, self.pilots.len())], self.slots)
    }
}

fn find_pilots(buckets: &[&[u32]], count: usize, slots: usize) -> Option<Vec<u16>> {
    let (mut pilots, mut taken) = (vec![0; count], vec![false; slots]);
    for bucket in buckets {
        pilots[scale(bucket[0], count)] = (0..=u16::MAX).find(|&pilot| {
            let positions = bucket.iter().map(|&fingerprint| position(fingerprint, pilot, slots));
            let claim = |slot: &usize| !std::mem::replace(&mut taken[*slot], true);
            let placed = positions.clone().take_while(claim).count();
            if placed < bucket.len() {
                positions.take(placed).for_each(|slot| taken[slot] = false);
            }
            placed == bucket.len()
        })?;
    }
    Some(pilots)
}
