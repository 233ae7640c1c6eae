//! A perfect hash of a table's fingerprints, so that a look-up reads one slot and never branches.
//!
//! Fingerprints fall into small buckets, and each bucket has a pilot that sends its members to
//! free slots (Pibiri and Trani 2021).

#[derive(Clone, Debug)]
pub(super) struct PerfectHash {
    /// Never empty.
    pub(super) pilots: Vec<u16>,
    pub(super) slots: usize,
}

#[inline(always)]
fn scale(value: u32, bound: usize) -> usize {
    ((u64::from(value) * bound as u64) >> 32) as usize
}

#[inline(always)]
fn place(fingerprint: u32, pilot: u16, slots: usize) -> usize {
    let steered = u64::from(fingerprint) ^ u64::from(pilot).wrapping_mul(0x517c_c1b7_2722_0a95);
    scale((steered.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32, slots)
}

impl PerfectHash {
    /// `fingerprints` are distinct.
    pub(super) fn new(mut fingerprints: Vec<u32>) -> Self {
        fingerprints.sort_unstable();
        let count = fingerprints.len() / 3 + 1;
        let mut buckets: Vec<_> =
            fingerprints.chunk_by(|&a, &b| scale(a, count) == scale(b, count)).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        let mut slots = fingerprints.len();
        loop {
            slots += slots / 24 + 4;
            if let Some(pilots) = steer(&buckets, count, slots) {
                return Self { pilots, slots };
            }
        }
    }

    /// The only slot that can hold `fingerprint`.
    #[inline(always)]
    pub(super) fn slot(&self, fingerprint: u32) -> usize {
        place(fingerprint, self.pilots[scale(fingerprint, self.pilots.len())], self.slots)
    }
}

fn steer(buckets: &[&[u32]], count: usize, slots: usize) -> Option<Vec<u16>> {
    let (mut pilots, mut taken) = (vec![0; count], vec![false; slots]);
    for bucket in buckets {
        pilots[scale(bucket[0], count)] = (0..=u16::MAX).find(|&pilot| {
            let places = bucket.iter().map(|&fingerprint| place(fingerprint, pilot, slots));
            let placed = places
                .clone()
                .take_while(|&slot| !std::mem::replace(&mut taken[slot], true))
                .count();
            if placed < bucket.len() {
                places.take(placed).for_each(|slot| taken[slot] = false);
            }
            placed == bucket.len()
        })?;
    }
    Some(pilots)
}
