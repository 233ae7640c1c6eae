//! The weights of an averaged perceptron during training. A feature's row starts sparse, and
//! becomes dense when enough of its classes have been updated.

use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use super::WeightTable;
use super::weights::{MAX_CLASSES, Weights, add_row, fingerprint, lanes, new_version};
use crate::simd;

/// Weights are fixed-point numbers, in which this integer stands for 1, the size of one update.
pub(crate) const UNIT: i32 = 16;

/// Where a feature's weights are. A sparse row holds pairs of a class and its weight.
#[derive(Clone, Copy, Default)]
struct RowHeader {
    fingerprint: u32,
    start: u32,
    /// 0 in an empty slot, [`DENSE`], or the number of pairs.
    length: u32,
}

const DENSE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Perceptron {
    /// The number of classes.
    width: usize,
    /// A hash table with a header for each feature. It uses linear probing, and is at most half full.
    rows: Vec<RowHeader>,
    count: usize,
    /// The contents of all rows, including the class numbers of the sparse ones.
    weights: Vec<i32>,
    /// For each weight, the sum of its updates times the clock at each (Daumé 2006).
    timed: Vec<i64>,
    clock: i64,
    dropout_seed: u32,
    dropout_threshold: u32,
    simd_level: Level,
    version: u64,
}

impl Perceptron {
    /// Weights for `width` classes that go on from `earlier` ones, or else start at zero.
    pub(crate) fn starting_from(earlier: Option<&WeightTable>, width: usize) -> Self {
        earlier.map_or_else(|| Self::new(width), |table| Self::resume(table, width))
    }

    pub(crate) fn new(width: usize) -> Self {
        assert!(width <= MAX_CLASSES);
        let (rows, simd_level) = (vec![RowHeader::default(); 1 << 10], simd::level());
        let (weights, timed) = (Vec::new(), Vec::new());
        Self {
            width,
            rows,
            count: 0,
            weights,
            timed,
            clock: 1,
            dropout_seed: 0,
            dropout_threshold: 0,
            simd_level,
            version: new_version(),
        }
    }

    /// Starts from a frozen table. The classes keep their numbers, and `width` may add more.
    pub(crate) fn resume(table: &WeightTable, width: usize) -> Self {
        // Weights that are set at time 0 count fully in the average.
        let mut perceptron = Self { clock: 0, ..Self::new(width) };
        let scale = UNIT as f32 / table.unit();
        for (fingerprint, row) in (0..table.hash.slots).map(|slot| table.row(slot)) {
            for (class, weight) in row.filter(|&(class, _)| class < width) {
                let amount = (f32::from(weight) * scale).round() as i32;
                perceptron.update_feature(fingerprint, class, amount);
            }
        }
        Self { clock: 1, ..perceptron }
    }

    /// Leaves the examples so far out of the average. The present weights stay.
    pub(crate) fn restart_average(&mut self) {
        self.timed.fill(0);
        self.clock = 1;
    }

    /// Ends an example: the present weights count once more in the average.
    pub(crate) fn tick(&mut self) {
        self.clock += 1;
    }

    /// Feature dropout: until the next call, hides a share `rate` of features, chosen by `seed`,
    /// from scores and updates. Call it with a new seed for each sentence.
    pub(crate) fn drop_out(&mut self, rate: f32, seed: u64) {
        (self.dropout_seed, self.version) = (seed as u32, new_version());
        self.dropout_threshold = (f64::from(rate) * f64::from(u32::MAX)) as u32;
    }

    #[inline(always)]
    fn is_kept(&self, fingerprint: u32) -> bool {
        (fingerprint ^ self.dropout_seed).wrapping_mul(0x9e37_79b1) >= self.dropout_threshold
    }

    /// Adds `amount`, usually plus or minus [`UNIT`], to each key's weight for `class`.
    pub(crate) fn update(&mut self, keys: &[u64], class: usize, amount: i32) {
        assert!(class < self.width);
        self.version = new_version();
        for &key in keys {
            prefetch_index(&self.rows, fingerprint(key) as usize & (self.rows.len() - 1));
        }
        for fingerprint in keys.iter().copied().map(fingerprint) {
            if self.is_kept(fingerprint) {
                self.update_feature(fingerprint, class, amount);
            }
        }
    }

    /// The slot that holds `fingerprint`, or the empty one where it belongs.
    #[inline(always)]
    fn slot(&self, fingerprint: u32) -> usize {
        let mask = self.rows.len() - 1;
        let mut slot = fingerprint as usize & mask;
        while self.rows[slot].length != 0 && self.rows[slot].fingerprint != fingerprint {
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn update_feature(&mut self, fingerprint: u32, class: usize, amount: i32) {
        if 2 * self.count >= self.rows.len() {
            let larger = vec![RowHeader::default(); 2 * self.rows.len()];
            for row in std::mem::replace(&mut self.rows, larger) {
                if row.length != 0 {
                    let slot = self.slot(row.fingerprint);
                    self.rows[slot] = row;
                }
            }
        }
        let slot = self.slot(fingerprint);
        let mut row = RowHeader { fingerprint, ..self.rows[slot] };
        self.count += usize::from(row.length == 0);
        let place = self.weight_index(&mut row, class);
        self.rows[slot] = row;
        self.weights[place] += amount;
        self.timed[place] += i64::from(amount) * self.clock;
    }

    /// The index of the row's weight for `class`, which is added to the row if it is missing.
    fn weight_index(&mut self, row: &mut RowHeader, class: usize) -> usize {
        if row.length == DENSE {
            return row.start as usize + class;
        }
        let (old, length) = (row.start as usize, row.length as usize);
        let pairs = (old..old + 2 * length).step_by(2);
        if let Some(pair) = pairs.clone().find(|&pair| self.weights[pair] == class as i32) {
            return pair + 1;
        }
        // A sparse row has room up to the next power of two.
        if length == 0 || length.is_power_of_two() {
            let dense = self.width <= 16.max(8 * length);
            let start = self.weights.len();
            let room = if dense { self.width } else { 2.max(4 * length) };
            self.weights.resize(start + room, 0);
            self.timed.resize(start + room, 0);
            row.start = start as u32;
            if dense {
                for pair in pairs {
                    let place = start + self.weights[pair] as usize;
                    self.weights[place] = self.weights[pair + 1];
                    self.timed[place] = self.timed[pair + 1];
                }
                row.length = DENSE;
                return start + class;
            }
            self.weights.copy_within(old..old + 2 * length, start);
            self.timed.copy_within(old..old + 2 * length, start);
        }
        let pair = row.start as usize + 2 * length;
        self.weights[pair] = class as i32;
        row.length += 1;
        pair + 1
    }

    /// The classes of a row with their averaged weights, on the scale where one update is 1.
    fn averages(&self, row: RowHeader) -> impl Iterator<Item = (usize, f32)> {
        let (start, dense) = (row.start as usize, row.length == DENSE);
        (0..if dense { self.width } else { row.length as usize }).map(move |index| {
            let place = if dense { start + index } else { start + 2 * index + 1 };
            let class = if dense { index } else { self.weights[place - 1] as usize };
            let correction = self.timed[place] as f64 / self.clock as f64;
            (class, (f64::from(self.weights[place]) - correction) as f32 / UNIT as f32)
        })
    }

    /// The largest factor by which the averaged weights can be multiplied and still fit into a byte. Tables
    /// whose scores are added up must be frozen with the same factor: take the smallest of theirs.
    pub(crate) fn largest_scale(&self) -> f32 {
        let weights = self.rows.iter().flat_map(|&row| self.averages(row));
        127.0 / weights.fold(1.0, |largest, (_, weight)| weight.abs().max(largest))
    }

    /// Quantizes each averaged weight to the byte `round(weight * unit)`, clipped at 127. A feature is left
    /// out if all its averaged weights are smaller in magnitude than `prune`. That threshold is capped at
    /// half of the largest weight, because data that is learned in a few updates would otherwise lose all.
    pub(crate) fn freeze(&self, unit: f32, prune: f32) -> WeightTable {
        self.freeze_thinned(unit, prune, 0.0)
    }

    /// As [`Self::freeze`], but also drops each weight below `floor`, which is capped at `prune`.
    pub(crate) fn freeze_thinned(&self, unit: f32, prune: f32, floor: f32) -> WeightTable {
        let sizes =
            || self.rows.iter().flat_map(|&row| self.averages(row)).map(|(_, weight)| weight.abs());
        let is_too_high = sizes().all(|size| size < 2.0 * prune);
        let prune = if is_too_high { sizes().fold(0.0, f32::max) / 2.0 } else { prune };
        let floor = floor.min(prune);
        let kept = self.rows.iter().filter(|&&row| {
            self.averages(row).any(|(_, weight)| weight.abs() >= prune.max(0.5 / unit))
        });
        let byte = |weight: f32| (weight * unit).round().clamp(-127.0, 127.0) as i8;
        let rows = kept.map(|&row| {
            let weights = self.averages(row).filter(|(_, weight)| weight.abs() >= floor);
            let bytes = weights.map(|(class, weight)| (class as u16, byte(weight)));
            (row.fingerprint, bytes.filter(|&(_, weight)| weight != 0))
        });
        WeightTable::new(self.width, unit, rows)
    }

    /// Adds the row of each key to `scores`, from the place that `start` gives for the key's index.
    #[inline(always)]
    fn add_rows(&self, keys: &[u64], start: impl Fn(usize) -> usize, scores: &mut [i32]) {
        let (mask, mut found) = (self.rows.len() - 1, [(0, 0, RowHeader::default()); 64]);
        let mut is_class = [0; 16];
        (0..16).for_each(|lane| is_class[lane] = -i32::from(lane < self.width));
        for (chunk, keys) in keys.chunks(64).enumerate() {
            // This loop has no branches, so that the cache misses of the first probes overlap.
            let mut count = 0;
            for (index, &key) in keys.iter().enumerate() {
                let fingerprint = fingerprint(key);
                let row = self.rows[fingerprint as usize & mask];
                found[count % 64] = (fingerprint, start(64 * chunk + index) as u32, row);
                count += usize::from(self.is_kept(fingerprint) & (row.length != 0));
            }
            for (fingerprint, _, row) in &mut found[..count] {
                if row.fingerprint != *fingerprint {
                    *row = self.rows[self.slot(*fingerprint)];
                }
                prefetch_index(&self.weights, row.start as usize);
            }
            for &(_, start, row) in &found[..count] {
                let (weights, scores) =
                    (&self.weights[row.start as usize..], &mut scores[start as usize..]);
                if row.length != DENSE {
                    for &[class, weight] in weights[..2 * row.length as usize].as_chunks().0 {
                        scores[class as usize] += weight;
                    }
                } else if let Some(row) = weights.first_chunk::<16>().filter(|_| self.width <= 16) {
                    // Vector instructions read past the end of the row, and a mask undoes that.
                    let mut row = *row;
                    (0..16).for_each(|lane| row[lane] &= is_class[lane]);
                    add_row(&row, &mut scores[..lanes(self.width)]);
                } else {
                    let row = &weights[..self.width];
                    scores.iter_mut().zip(row).for_each(|(score, weight)| *score += weight);
                }
            }
        }
    }
}

impl Weights for Perceptron {
    fn width(&self) -> usize {
        self.width
    }

    fn unit(&self) -> f32 {
        UNIT as f32
    }

    fn add(&self, keys: &[u64], scores: &mut [i32]) {
        assert_eq!(scores.len(), lanes(self.width));
        dispatch!(self.simd_level, _simd => self.add_rows(keys, |_| 0, scores));
    }

    fn add_each(&self, keys: &[u64], owners: &[u16], scores: &mut [i32]) {
        for &key in keys {
            prefetch_index(&self.rows, fingerprint(key) as usize & (self.rows.len() - 1));
        }
        let lanes = lanes(self.width);
        let start = |index: usize| usize::from(owners[index]) * lanes;
        dispatch!(self.simd_level, _simd => self.add_rows(keys, start, scores));
    }

    fn version(&self) -> u64 {
        self.version
    }
}
