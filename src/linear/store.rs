//! Packs a table of weights into the bytes that [`stored::Table`] describes, and unpacks it.

use super::perfect_hash::PerfectHash;
use super::table::{NARROW, WeightTable};
use super::weights::MAX_CLASSES;
use crate::error::{Error, Result};
use crate::stored::{self, Store};

/// The size in bytes of a class index or a row header, in a table of `width` classes.
fn number_size(width: usize) -> usize {
    if width < 256 { 1 } else { 2 }
}

impl Store for WeightTable {
    type Stored = stored::Table;

    fn store(&self) -> Self::Stored {
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        let (narrow, size) = (self.width <= NARROW, number_size(self.width));
        for (fingerprint, row) in (0..self.hash.slots).map(|slot| self.row(slot)) {
            weights.clear();
            weights.extend(row);
            let class_bits = weights.iter().map(|(class, _)| 1 << class);
            let header = if narrow { class_bits.sum() } else { weights.len() };
            rows.extend(&header.to_le_bytes()[..size]);
            if header != 0 {
                rows.extend(fingerprint.to_le_bytes());
            }
            for &(class, weight) in &weights {
                rows.extend(&class.to_le_bytes()[..if narrow { 0 } else { size }]);
                rows.push(weight as u8);
            }
        }
        let pilots = self.hash.buckets.iter().flat_map(|it| it.pilot().to_le_bytes()).collect();
        let (width, unit, slots) = (self.width, self.unit, self.hash.slots);
        stored::Table { width, unit, slots, pilots, rows }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        unpack(&stored).ok_or_else(|| Error::Model("a table of weights is invalid".to_owned()))
    }
}

fn unpack(stored: &stored::Table) -> Option<WeightTable> {
    let stored::Table { width, unit, slots, .. } = *stored;
    let pilots = stored.pilots.as_chunks().0.iter().map(|&pilot| u16::from_le_bytes(pilot));
    let (hash, rows) = (PerfectHash::with_pilots(pilots, slots), &mut &stored.rows[..]);
    let is_valid = width <= MAX_CLASSES
        && (1e-3..=1e3).contains(&unit)
        && (1..=rows.len()).contains(&slots)
        && u32::try_from(slots.max(hash.buckets.len())).is_ok()
        && !hash.buckets.is_empty();
    let mut table = WeightTable::empty(width, unit, is_valid.then_some(hash)?);
    let (size, mut weights) = (number_size(width), Vec::new());
    for slot in 0..slots {
        let mut header = take_number(rows, size)?;
        if header == 0 {
            continue;
        }
        let fingerprint = take_number(rows, 4)?;
        weights.clear();
        while header != 0 {
            let (class, left) = if width <= NARROW {
                (header.trailing_zeros(), header & (header - 1))
            } else {
                (take_number(rows, size)?, header - 1)
            };
            if class as usize >= width || weights.len() == width {
                return None;
            }
            weights.push((class as u16, take_number(rows, 1)? as i8));
            header = left;
        }
        table.hash.insert(fingerprint);
        table.set(slot, fingerprint, &weights);
    }
    rows.is_empty().then_some(table)
}

/// Takes a little-endian integer of `size` bytes off the start of `rows`.
#[inline(always)]
fn take_number(rows: &mut &[u8], size: usize) -> Option<u32> {
    let bytes = rows.split_off(..size)?;
    Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
}
