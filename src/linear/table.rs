//! Frozen weights: pruned, one byte each, and laid out for look-up.
//!
//! A perfect hash gives each feature a slot for its row, which has a weight for each class. The row is
//! inline with up to eight classes or two non-zero weights. Other rows are in `spill`, dense or sparse.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use self::RowView::{Dense, Sparse};
use super::perfect_hash::PerfectHash;
use super::weights::{Weights, fingerprint, lanes};
use crate::simd;

/// The most classes whose weights fit into a slot.
pub(super) const NARROW: usize = 8;
/// The keys in one batch. The sum of this many `i8` weights cannot overflow an `i16`.
const BATCH: usize = 64;
/// The sentinel length of a dense row.
const DENSE: u16 = u16::MAX;
/// The size of a sparse entry: a class of two bytes and a weight.
const ENTRY: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TableSlot {
    pub(super) fingerprint: u32,
    /// In a narrow table, eight weights. Otherwise a `u16` count of entries or [`DENSE`], then up to two
    /// entries, or in the last four bytes an offset into `spill`. An empty slot is all zeros.
    pub(super) payload: [u8; 8],
}

const _: () = assert!(size_of::<TableSlot>() == 12);

#[derive(Clone, Debug)]
pub(crate) struct WeightTable {
    pub(super) width: usize,
    pub(super) unit: f32,
    pub(super) hash: PerfectHash,
    pub(super) slots: Vec<TableSlot>,
    pub(super) spill: Vec<u8>,
    pub(super) level: Level,
}

enum RowView<'a> {
    Dense(&'a [u8]),
    Sparse(&'a [[u8; ENTRY]]),
}

#[inline(always)]
fn length(payload: &[u8; 8]) -> u16 {
    u16::from_le_bytes([payload[0], payload[1]])
}

#[inline(always)]
fn offset(payload: &[u8; 8]) -> usize {
    u32::from_le_bytes([payload[4], payload[5], payload[6], payload[7]]) as usize
}

#[inline(always)]
fn entry(&[low, high, weight]: &[u8; ENTRY]) -> (usize, i8) {
    (u16::from_le_bytes([low, high]).into(), weight as i8)
}

impl WeightTable {
    /// The fingerprints must be distinct, and so must the classes of a row. No weight may be 0.
    pub(super) fn new<R>(width: usize, unit: f32, rows: impl Iterator<Item = (u32, R)>) -> Self
    where
        R: Iterator<Item = (u16, i8)>,
    {
        let rows: Vec<_> = rows.collect();
        let hash = PerfectHash::new(rows.iter().map(|(fingerprint, _)| *fingerprint).collect());
        let mut table = Self::empty(width, unit, hash);
        let mut weights = Vec::new();
        for (fingerprint, row) in rows {
            weights.clear();
            weights.extend(row);
            table.set(table.hash.slot(fingerprint), fingerprint, &weights);
        }
        table
    }

    pub(super) fn empty(width: usize, unit: f32, hash: PerfectHash) -> Self {
        let slots = vec![TableSlot::default(); hash.slots];
        Self { width, unit, hash, slots, spill: Vec::new(), level: simd::level() }
    }

    /// Fills a slot. The classes of `weights` are below the width.
    pub(super) fn set(&mut self, slot: usize, fingerprint: u32, weights: &[(u16, i8)]) {
        let mut payload = [0; 8];
        let scatter = |row: &mut [u8]| {
            weights.iter().for_each(|&(class, weight)| row[usize::from(class)] = weight as u8);
        };
        let entries = weights.iter().flat_map(|&(class, weight)| {
            let [low, high] = class.to_le_bytes();
            [low, high, weight as u8]
        });
        let (start, mut length) = (self.spill.len(), weights.len() as u16);
        if self.width <= NARROW {
            scatter(&mut payload);
        } else {
            if weights.len() <= 2 {
                payload[2..].iter_mut().zip(entries).for_each(|(target, byte)| *target = byte);
            } else {
                payload[4..].copy_from_slice(&(start as u32).to_le_bytes());
                // A row is dense if at least one class in 24 has a weight.
                if 24 * weights.len() >= self.width {
                    self.spill.resize(start + lanes(self.width), 0);
                    scatter(&mut self.spill[start..]);
                    length = DENSE;
                } else {
                    self.spill.extend(entries);
                }
            }
            payload[..2].copy_from_slice(&length.to_le_bytes());
        }
        self.slots[slot] = TableSlot { fingerprint, payload };
    }

    /// The number of features that have weights.
    pub(crate) fn len(&self) -> usize {
        self.slots.iter().filter(|slot| slot.payload != [0; 8]).count()
    }

    #[inline(always)]
    fn row<'a>(&'a self, payload: &'a [u8; 8]) -> RowView<'a> {
        match length(payload) {
            _ if self.width <= NARROW => Dense(payload),
            DENSE => Dense(&self.spill[offset(payload)..][..lanes(self.width)]),
            0..=2 => Sparse(payload[2..].as_chunks().0),
            length => Sparse(&self.spill[offset(payload)..].as_chunks().0[..length.into()]),
        }
    }

    pub(super) fn weights(&self, slot: &TableSlot, each: impl FnMut((usize, i8))) {
        let used = |&(_, weight): &(usize, i8)| weight != 0;
        match self.row(&slot.payload) {
            Dense(row) => row.iter().map(|&w| w as i8).enumerate().filter(used).for_each(each),
            Sparse(row) => row.iter().map(entry).filter(used).for_each(each),
        }
    }

    /// The index of the slot of `key` in the high 32 bits, and its fingerprint in the low 32.
    #[inline(always)]
    fn location(&self, key: u64) -> u64 {
        let fingerprint = fingerprint(key);
        (self.hash.slot(fingerprint) as u64) << 32 | u64::from(fingerprint)
    }

    /// The payload of a feature, or zeros if it is unknown. With `LOCATED`, `key` is a location already.
    /// It is branchless, because a mispredicted branch would keep cache misses from overlapping.
    #[inline(always)]
    fn find<const LOCATED: bool>(&self, key: u64) -> [u8; 8] {
        let location = if LOCATED { key } else { self.location(key) };
        let (slot, fingerprint) = (&self.slots[(location >> 32) as usize], location as u32);
        let payload = u64::from_le_bytes(slot.payload);
        select_unpredictable(slot.fingerprint == fingerprint, payload, 0).to_le_bytes()
    }

    #[inline(always)]
    fn add_narrow<const LOCATED: bool>(&self, keys: &[u64], scores: &mut [i32]) {
        // SWAR: weights are biased by 128 and summed in two `u64`s of four 16-bit lanes, 256 keys at most.
        const EVEN: u64 = 0x00ff_00ff_00ff_00ff;
        for keys in keys.chunks(4 * BATCH) {
            let (mut even, mut odd) = (0, 0);
            for &key in keys {
                let biased = u64::from_le_bytes(self.find::<LOCATED>(key)) ^ 0x8080_8080_8080_8080;
                even += biased & EVEN;
                odd += biased >> 8 & EVEN;
            }
            let bias = 128 * keys.len() as i32;
            for (class, score) in scores[..8].iter_mut().enumerate() {
                let sums = if class % 2 == 0 { even } else { odd };
                *score += i32::from((sums >> (16 * (class / 2))) as u16) - bias;
            }
        }
    }

    #[inline(always)]
    fn add_wide<const LOCATED: bool>(&self, keys: &[u64], scores: &mut [i32]) {
        for keys in keys.chunks(BATCH) {
            // A branchless partition into dense and sparse rows lets their cache misses overlap.
            let (mut dense, mut sparse) = ([0; BATCH], [[0; 8]; BATCH]);
            let (mut dense_count, mut sparse_count) = (0, 0);
            let mut payloads = [[0; 8]; BATCH];
            for (index, &key) in keys.iter().enumerate() {
                payloads[index % BATCH] = self.find::<LOCATED>(key);
            }
            for &payload in &payloads[..keys.len()] {
                dense[dense_count % BATCH] = offset(&payload) as u32;
                sparse[sparse_count % BATCH] = payload;
                dense_count += usize::from(length(&payload) == DENSE);
                // `DENSE` wraps to 0, so this counts the rows that are neither dense nor empty.
                sparse_count += usize::from(length(&payload).wrapping_add(1) > 1);
            }
            for (block, scores) in scores.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let mut sums = [0i16; 16];
                for &row in &dense[..dense_count] {
                    let weights = &self.spill[row as usize + 16 * block..][..16];
                    sums.iter_mut().zip(weights).for_each(|(sum, &w)| *sum += i16::from(w as i8));
                }
                scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += i32::from(sum));
            }
            for payload in &sparse[..sparse_count] {
                if let Sparse(row) = self.row(payload) {
                    for (class, weight) in row.iter().map(entry) {
                        scores[class] += i32::from(weight);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_rows<const LOCATED: bool>(&self, keys: &[u64], scores: &mut [i32]) {
        assert_eq!(scores.len(), lanes(self.width));
        if self.width <= NARROW {
            self.add_narrow::<LOCATED>(keys, scores);
        } else {
            dispatch!(self.level, _simd => self.add_wide::<LOCATED>(keys, scores));
        }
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
        self.add_rows::<false>(keys, scores);
    }

    #[inline(always)]
    fn locate(&self, keys: &mut [u64]) {
        for key in keys {
            *key = self.location(*key);
            prefetch_index(&self.slots, (*key >> 32) as usize);
        }
    }

    #[inline(always)]
    fn add_located(&self, located: &[u64], scores: &mut [i32]) {
        self.add_rows::<true>(located, scores);
    }
}
