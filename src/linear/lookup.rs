//! Adds the rows of a frozen table to scores.
//!
//! Most slots miss the processor's cache. So keys are taken in chunks, whose slots are found and prefetched
//! one chunk ahead, and no branch depends on what a slot holds.

use fearless_simd::dispatch;
use prefetch_index::prefetch_index;

use super::perfect_hash::{CHUNK, PerfectHash};
use super::table::{DENSE, NARROW, RowView, Slot, Slots, WeightTable, entry, length, offset};
use super::weights::{Weights, fingerprint, lanes};

/// The fingerprints of a chunk of keys, and the only slot in which each can be.
struct Located {
    fingerprints: [u32; CHUNK],
    slots: [u32; CHUNK],
}

impl Located {
    /// Finds the slots of the first chunk of `keys`, and starts to load them.
    #[inline(always)]
    fn fill<const N: usize>(&mut self, keys: &[u64], hash: &PerfectHash, slots: &[Slot<N>]) {
        let (Self { fingerprints, slots: found }, count) = (self, keys.len().min(CHUNK));
        for (index, &key) in keys[..count].iter().enumerate() {
            fingerprints[index] = fingerprint(key);
        }
        if count < CHUNK / 3 {
            let locate = hash.locator();
            (0..count).for_each(|index| found[index] = locate(fingerprints[index]) as u32);
        } else {
            *found = hash.locate_all(fingerprints, count);
        }
        for four in &found.as_chunks::<4>().0[..count.div_ceil(4)] {
            four.iter().for_each(|&slot| prefetch_index(slots, slot as usize));
        }
    }

    /// The payload of the key at `index`, or zeros if its feature is unknown.
    #[inline(always)]
    fn payload<'a, const N: usize>(&self, index: usize, slots: &'a [Slot<N>]) -> &'a [u8; N] {
        slots[self.slots[index % CHUNK] as usize].payload_of(self.fingerprints[index % CHUNK])
    }
}

#[inline(always)]
fn add_bytes<const N: usize>(weights: &[u8; N], scores: &mut [i32; N]) {
    let mut sums = *scores;
    (0..N).for_each(|lane| sums[lane] += i32::from(weights[lane] as i8));
    *scores = sums;
}

impl WeightTable {
    /// Adds at most 256 rows of a narrow table to one row of scores, which stays in registers.
    #[inline(always)]
    fn add_few(&self, slots: &[Slot<NARROW>], keys: &[u64], scores: &mut [i32]) {
        // The weights are biased by 128, and summed in two `u64`s of four 16-bit lanes.
        const EVEN: u64 = 0x00ff_00ff_00ff_00ff;
        let (locate, mut even, mut odd) = (self.hash.locator(), 0, 0);
        for fingerprint in keys.iter().copied().map(fingerprint) {
            let payload = *slots[locate(fingerprint)].payload_of(fingerprint);
            let biased = u64::from_le_bytes(payload) ^ 0x8080_8080_8080_8080;
            even += biased & EVEN;
            odd += biased >> 8 & EVEN;
        }
        let bias = 128 * keys.len() as i32;
        for (class, score) in scores[..8].iter_mut().enumerate() {
            let sums = if class % 2 == 0 { even } else { odd };
            *score += i32::from((sums >> (16 * (class / 2))) as u16) - bias;
        }
    }

    /// Adds a chunk of the rows of a wide table, each to the row of `scores` that its owner names.
    #[inline(always)]
    fn add_wide(
        &self,
        located: &Located,
        slots: &[Slot<NARROW>],
        owners: &[u16],
        scores: &mut [i32],
    ) {
        // A partition into dense and sparse rows lets the cache misses of the dense ones overlap.
        let (mut dense, mut sparse, mut counts) = ([(0, 0); CHUNK], [0; CHUNK], [0; 2]);
        let (lanes, spill) = (lanes(self.width), &self.spill[..]);
        for (index, &owner) in owners.iter().enumerate() {
            let payload = located.payload(index, slots);
            dense[counts[0] % CHUNK] = (offset(payload) as u32, u32::from(owner));
            sparse[counts[1] % CHUNK] = index as u8;
            counts[0] += usize::from(length(payload) == DENSE);
            // `DENSE` wraps to 0, so this counts the rows that are neither dense nor empty.
            counts[1] += usize::from(length(payload).wrapping_add(1) > 1);
        }
        for &(start, _) in &dense[..counts[0]] {
            prefetch_index(spill, start as usize);
            prefetch_index(spill, start as usize + lanes - 1);
        }
        for index in sparse[..counts[1]].iter().map(|&index| usize::from(index)) {
            if let RowView::Sparse(row) = self.wide_row(located.payload(index, slots)) {
                for (class, weight) in row.iter().map(entry) {
                    scores[usize::from(owners[index]) * lanes + class] += i32::from(weight);
                }
            }
        }
        for &(from, owner) in &dense[..counts[0]] {
            let (from, to) = (from as usize, owner as usize * lanes);
            let weights = spill[from..from + lanes].as_chunks::<16>().0;
            let scores = &mut scores[to..to + lanes].as_chunks_mut().0[..weights.len()];
            (0..weights.len()).for_each(|block| add_bytes(&weights[block], &mut scores[block]));
        }
    }

    /// Without `owners`, there is one row of scores.
    #[inline(always)]
    fn add_rows<const N: usize>(
        &self,
        slots: &[Slot<N>],
        keys: &[u64],
        owners: Option<&[u16]>,
        scores: &mut [i32],
    ) {
        let mut located = [const { Located { fingerprints: [0; CHUNK], slots: [0; CHUNK] } }; 2];
        for chunk in 0..=keys.len().div_ceil(CHUNK) {
            if let Some(keys) = keys.get(chunk * CHUNK..) {
                located[chunk % 2].fill(keys, &self.hash, slots);
            }
            let Some(start) = (chunk * CHUNK).checked_sub(CHUNK) else { continue };
            let (located, count) = (&located[(chunk + 1) % 2], CHUNK.min(keys.len() - start));
            let owners = &owners.map_or(&[0; CHUNK][..], |all| &all[start..])[..count];
            match &self.slots {
                Slots::Short(slots) if N == NARROW && self.width > NARROW => {
                    self.add_wide(located, slots, owners, scores);
                }
                _ => {
                    let rows = scores.as_chunks_mut().0;
                    for (index, &owner) in owners.iter().enumerate() {
                        add_bytes(located.payload(index, slots), &mut rows[usize::from(owner)]);
                    }
                }
            }
        }
    }

    fn add_any(&self, keys: &[u64], owners: Option<&[u16]>, scores: &mut [i32]) {
        dispatch!(self.level, _simd => match &self.slots {
            Slots::Short(slots) => self.add_rows(slots, keys, owners, scores),
            Slots::Long(slots) => self.add_rows(slots, keys, owners, scores),
        });
    }
}

impl Weights for WeightTable {
    fn width(&self) -> usize {
        self.width
    }

    fn unit(&self) -> f32 {
        self.unit
    }

    #[inline]
    fn add(&self, keys: &[u64], scores: &mut [i32]) {
        assert_eq!(scores.len(), lanes(self.width));
        match &self.slots {
            Slots::Short(slots) if self.width <= NARROW && keys.len() <= 256 => {
                self.add_few(slots, keys, scores)
            }
            _ => self.add_any(keys, None, scores),
        }
    }

    fn add_each(&self, keys: &[u64], owners: &[u16], scores: &mut [i32]) {
        self.add_any(keys, Some(owners), scores);
    }

    fn version(&self) -> u64 {
        self.version
    }
}
