//! Frozen weights: pruned, one byte each, and laid out for look-up.
//!
//! A perfect hash gives each feature a slot for its row, which has a weight for each class. The row is
//! inline with up to sixteen classes or two non-zero weights. Other rows are in `spill`, dense or sparse.

use std::hint::select_unpredictable;

use fearless_simd::Level;

use self::RowView::{Dense, Sparse};
use super::perfect_hash::PerfectHash;
use super::weights::{lanes, new_version};
use crate::simd;

/// The most classes whose weights fit into a short slot, and into a long one.
pub(super) const NARROW: usize = 8;
const MEDIUM: usize = 16;
/// The sentinel length of a dense row.
pub(super) const DENSE: u16 = u16::MAX;
/// The size of a sparse entry: a class of two bytes and a weight.
const ENTRY: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot<const N: usize> {
    fingerprint: u32,
    /// The weights, if they fit. In a wide table it is a `u16` count of entries or [`DENSE`], then up to two
    /// entries, or in the last four bytes an offset into `spill`. An empty slot is all zeros.
    payload: [u8; N],
}

const _: () = assert!(size_of::<Slot<NARROW>>() == 12 && size_of::<Slot<MEDIUM>>() == 20);

impl<const N: usize> Slot<N> {
    const EMPTY: Self = Self { fingerprint: 0, payload: [0; N] };

    /// The payload, if this is the slot of `fingerprint`, or else zeros. It is branchless, because a
    /// mispredicted branch would keep cache misses from overlapping.
    #[inline(always)]
    pub(super) fn payload_of(&self, fingerprint: u32) -> &[u8; N] {
        select_unpredictable(self.fingerprint == fingerprint, &self.payload, const { &[0; N] })
    }
}

#[derive(Clone, Debug)]
pub(super) enum Slots {
    /// For narrow tables, and for wide ones.
    Short(Vec<Slot<NARROW>>),
    Long(Vec<Slot<MEDIUM>>),
}

#[derive(Clone, Debug)]
pub(crate) struct WeightTable {
    pub(super) width: usize,
    pub(super) unit: f32,
    pub(super) hash: PerfectHash,
    pub(super) slots: Slots,
    pub(super) spill: Vec<u8>,
    pub(super) level: Level,
    pub(super) version: u64,
}

pub(super) enum RowView<'a> {
    Dense(&'a [u8]),
    Sparse(&'a [[u8; ENTRY]]),
}

#[inline(always)]
pub(super) fn length(payload: &[u8; 8]) -> u16 {
    u16::from_le_bytes([payload[0], payload[1]])
}

#[inline(always)]
pub(super) fn offset(payload: &[u8; 8]) -> usize {
    u32::from_le_bytes([payload[4], payload[5], payload[6], payload[7]]) as usize
}

#[inline(always)]
pub(super) fn entry(&[low, high, weight]: &[u8; ENTRY]) -> (usize, i8) {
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
            let slot = table.hash.insert(fingerprint);
            table.set(slot, fingerprint, &weights);
        }
        table
    }

    pub(super) fn empty(width: usize, unit: f32, hash: PerfectHash) -> Self {
        let slots = if (NARROW + 1..=MEDIUM).contains(&width) {
            Slots::Long(vec![Slot::EMPTY; hash.slots])
        } else {
            Slots::Short(vec![Slot::EMPTY; hash.slots])
        };
        Self {
            width,
            unit,
            hash,
            slots,
            spill: Vec::new(),
            level: simd::level(),
            version: new_version(),
        }
    }

    /// Fills a slot. The classes of `weights` are below the width.
    pub(super) fn set(&mut self, slot: usize, fingerprint: u32, weights: &[(u16, i8)]) {
        match &mut self.slots {
            Slots::Long(slots) => slots[slot] = Slot { fingerprint, payload: inline(weights) },
            Slots::Short(slots) => {
                let payload = if self.width <= NARROW {
                    inline(weights)
                } else {
                    wide(weights, self.width, &mut self.spill)
                };
                slots[slot] = Slot { fingerprint, payload };
            }
        }
    }

    /// The number of features that have weights.
    pub(crate) fn len(&self) -> usize {
        (0..self.hash.slots).filter(|&slot| self.row(slot).1.next().is_some()).count()
    }

    #[inline(always)]
    pub(super) fn wide_row<'a>(&'a self, payload: &'a [u8; 8]) -> RowView<'a> {
        match length(payload) {
            DENSE => Dense(&self.spill[offset(payload)..][..lanes(self.width)]),
            0..=2 => Sparse(payload[2..].as_chunks().0),
            length => Sparse(&self.spill[offset(payload)..].as_chunks().0[..length.into()]),
        }
    }

    /// The fingerprint in a slot, and its classes with the weights that are not 0.
    pub(super) fn row(&self, slot: usize) -> (u32, impl Iterator<Item = (usize, i8)>) {
        let (fingerprint, row) = match &self.slots {
            Slots::Long(slots) => (slots[slot].fingerprint, Dense(&slots[slot].payload)),
            Slots::Short(slots) if self.width <= NARROW => {
                (slots[slot].fingerprint, Dense(&slots[slot].payload))
            }
            Slots::Short(slots) => (slots[slot].fingerprint, self.wide_row(&slots[slot].payload)),
        };
        let (dense, sparse) = match row {
            Dense(row) => (row, &[][..]),
            Sparse(row) => (&[][..], row),
        };
        let dense = dense.iter().map(|&weight| weight as i8).enumerate();
        (fingerprint, dense.chain(sparse.iter().map(entry)).filter(|&(_, weight)| weight != 0))
    }
}

#[inline(always)]
fn scatter(weights: &[(u16, i8)], row: &mut [u8]) {
    weights.iter().for_each(|&(class, weight)| row[usize::from(class)] = weight as u8);
}

#[inline(always)]
fn inline<const N: usize>(weights: &[(u16, i8)]) -> [u8; N] {
    let mut payload = [0; N];
    scatter(weights, &mut payload);
    payload
}

/// The payload of a row of a wide table. A row that does not fit into it is appended to `spill`.
fn wide(weights: &[(u16, i8)], width: usize, spill: &mut Vec<u8>) -> [u8; 8] {
    let entries = weights.iter().flat_map(|&(class, weight)| {
        let [low, high] = class.to_le_bytes();
        [low, high, weight as u8]
    });
    let (mut payload, start, mut length) = ([0; 8], spill.len(), weights.len() as u16);
    if weights.len() <= 2 {
        payload[2..].iter_mut().zip(entries).for_each(|(target, byte)| *target = byte);
    } else {
        payload[4..].copy_from_slice(&(start as u32).to_le_bytes());
        // A row is dense if at least one class in 24 has a weight.
        if 24 * weights.len() >= width {
            spill.resize(start + lanes(width), 0);
            scatter(weights, &mut spill[start..]);
            length = DENSE;
        } else {
            spill.extend(entries);
        }
    }
    payload[..2].copy_from_slice(&length.to_le_bytes());
    payload
}
