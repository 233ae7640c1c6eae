//! A perfect hash of a table's fingerprints, so that a look-up reads one slot and never branches.
//!
//! Fingerprints fall into small buckets. Each bucket has a *pilot*, a number that is hashed with
//! its members and is chosen so that they all land in free slots (Pibiri and Trani 2021).

#[derive(Clone, Debug)]
pub(super) struct PerfectHash {
    /// One for each bucket. There is at least one.
    pub(super) buckets: Vec<Bucket>,
    pub(super) slots: usize,
}

/// The pilot in the low half, and in the high half a Bloom filter with a bit for each member. The filter
/// keeps five in six unknown features from reading a slot at random, which would miss the processor's cache
/// and push the slots of common features out of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bucket(u32);

impl Bucket {
    #[inline(always)]
    pub(super) fn pilot(self) -> u16 {
        self.0 as u16
    }

    /// All bits if `fingerprint` may be a member, and else none.
    #[inline(always)]
    fn mask(self, fingerprint: u32) -> u32 {
        ((self.0 << (fingerprint % 16)) as i32 >> 31) as u32
    }
}

/// The fingerprints that are located at once.
pub(super) const CHUNK: usize = 64;
const PILOT_FACTOR: u64 = 0x517c_c1b7_2722_0a95;
const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
fn high_product(one: u32, other: u32) -> u32 {
    ((u64::from(one) * u64::from(other)) >> 32) as u32
}

/// Maps `value` into `0..bound` by multiply-shift. It is monotonic, so sorting groups values by bucket.
#[inline(always)]
fn scale(value: u32, bound: usize) -> usize {
    high_product(value, bound as u32) as usize
}

#[inline(always)]
fn position(fingerprint: u32, pilot: u16, slots: usize) -> usize {
    let mixed = u64::from(fingerprint) ^ u64::from(pilot).wrapping_mul(PILOT_FACTOR);
    scale((mixed.wrapping_mul(FACTOR) >> 32) as u32, slots)
}

/// [`position`] in 32-bit arithmetic, which vector instructions do for eight fingerprints at a time.
#[inline(always)]
fn vector_position(fingerprint: u32, pilot: u16, slots: usize) -> u32 {
    // The high half of a 64-bit product, from the halves of one factor.
    let high_half = |[low, high]: [u32; 2], factor: u64| {
        let crossed =
            low.wrapping_mul((factor >> 32) as u32).wrapping_add(high.wrapping_mul(factor as u32));
        high_product(low, factor as u32).wrapping_add(crossed)
    };
    let low = fingerprint ^ u32::from(pilot).wrapping_mul(PILOT_FACTOR as u32);
    high_product(high_half([low, high_half([pilot.into(), 0], PILOT_FACTOR)], FACTOR), slots as u32)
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
                return Self::with_pilots(pilots.into_iter(), slots);
            }
        }
    }

    /// It has no members until they are given to [`Self::insert`].
    pub(super) fn with_pilots(pilots: impl Iterator<Item = u16>, slots: usize) -> Self {
        Self { buckets: pilots.map(|pilot| Bucket(pilot.into())).collect(), slots }
    }

    /// Notes a fingerprint that the pilots were found for, and returns its slot.
    pub(super) fn insert(&mut self, fingerprint: u32) -> usize {
        let bucket = scale(fingerprint, self.buckets.len());
        self.buckets[bucket].0 |= 1 << 31 >> (fingerprint % 16);
        self.locator()(fingerprint)
    }

    /// A function that gives the only slot that can hold a fingerprint, or 0 if none can.
    #[inline(always)]
    pub(super) fn locator(&self) -> impl Fn(u32) -> usize + Copy {
        let (buckets, slots) = (&self.buckets[..], self.slots);
        move |fingerprint| {
            let bucket = buckets[scale(fingerprint, buckets.len())];
            position(fingerprint, bucket.pilot(), slots) & bucket.mask(fingerprint) as usize
        }
    }

    /// What [`Self::locator`] gives for each of the first `count` fingerprints. The arithmetic has loops of
    /// its own, which the compiler turns into vector instructions.
    #[inline(always)]
    pub(super) fn locate_all(&self, fingerprints: &[u32; CHUNK], count: usize) -> [u32; CHUNK] {
        let (buckets, slots, mut found) = (&self.buckets[..], self.slots, [0; CHUNK]);
        for index in 0..CHUNK {
            found[index] = scale(fingerprints[index], buckets.len()) as u32;
        }
        for eight in &mut found.as_chunks_mut::<8>().0[..count.div_ceil(8)] {
            eight.iter_mut().for_each(|found| *found = buckets[*found as usize].0);
        }
        for index in 0..CHUNK {
            let (fingerprint, bucket) = (fingerprints[index], Bucket(found[index]));
            found[index] =
                vector_position(fingerprint, bucket.pilot(), slots) & bucket.mask(fingerprint);
        }
        found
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
