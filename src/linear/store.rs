//! A table in a model file: its slots in order, with only the weights that are not 0.
//!
//! A slot is the number of its weights and, unless that is 0, its fingerprint and a class and a
//! weight for each. Counts and classes take one byte in tables of fewer than 256 classes, and two
//! otherwise. With up to eight classes, one byte with a bit for each class replaces both.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::perfect::PerfectHash;
use super::{MAX_CLASSES, Table};

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    width: usize,
    unit: f32,
    slots: usize,
    #[serde(with = "serde_bytes")]
    pilots: &'a [u8],
    #[serde(with = "serde_bytes")]
    rows: &'a [u8],
}

fn number_size(width: usize) -> usize {
    if width < 256 { 1 } else { 2 }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        let (narrow, size) = (self.width <= 8, number_size(self.width));
        for slot in &self.slots {
            weights.clear();
            self.weights(slot, |entry| weights.push(entry));
            let head = if narrow {
                weights.iter().map(|(class, _)| 1 << class).sum()
            } else {
                weights.len()
            };
            rows.extend(&head.to_le_bytes()[..size]);
            if head != 0 {
                rows.extend(slot.fingerprint.to_le_bytes());
            }
            for &(class, weight) in &weights {
                rows.extend(&class.to_le_bytes()[..if narrow { 0 } else { size }]);
                rows.push(weight as u8);
            }
        }
        let pilots: Vec<_> =
            self.hash.pilots.iter().flat_map(|pilot| pilot.to_le_bytes()).collect();
        let (width, unit, slots) = (self.width, self.unit, self.slots.len());
        Stored { width, unit, slots, pilots: &pilots, rows: &rows }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.table().ok_or_else(|| de::Error::custom("bad weights"))
    }
}

impl Stored<'_> {
    fn table(mut self) -> Option<Table> {
        let pilots: Vec<_> =
            self.pilots.as_chunks().0.iter().map(|&p| u16::from_le_bytes(p)).collect();
        let sound = self.width <= MAX_CLASSES
            && (1e-3..=1e3).contains(&self.unit)
            && (1..=self.rows.len()).contains(&self.slots)
            && !pilots.is_empty();
        let hash = sound.then_some(PerfectHash { pilots, slots: self.slots })?;
        let mut table = Table::empty(self.width, self.unit, hash);
        let (size, mut weights) = (number_size(self.width), Vec::new());
        for slot in 0..self.slots {
            let mut head = self.number(size)?;
            if head == 0 {
                continue;
            }
            let fingerprint = self.number(4)?;
            weights.clear();
            while head != 0 {
                let (class, left) = if self.width <= 8 {
                    (head.trailing_zeros(), head & (head - 1))
                } else {
                    (self.number(size)?, head - 1)
                };
                if class as usize >= self.width || weights.len() == self.width {
                    return None;
                }
                weights.push((class as u16, self.number(1)? as i8));
                head = left;
            }
            table.set(slot, fingerprint, &weights);
        }
        self.rows.is_empty().then_some(table)
    }

    #[inline(always)]
    fn number(&mut self, size: usize) -> Option<u32> {
        let bytes = self.rows.split_off(..size)?;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }
}
