//! Scores items with the weights of their features.
//!
//! The scores of each bundle of templates are cached in a table, under the values of the fields that
//! the bundle reads.

use super::bundles::{Bundle, Bundles};
use crate::hash;
use crate::linear::{Weights, lanes};
use crate::parser::beam::compile::{CellField, LABELS, MOVES};
use crate::parser::beam::search::{Item, ItemScorer};
use crate::template::Keys;

/// The number of rows of a score table, which is a direct-mapped cache. An evicted row is computed again
/// when it is next needed, so memory does not grow with the sentence.
const TABLE_ROWS: usize = 256;
/// The feature key of padding, the action that carries a finished derivation one step further.
pub(crate) const PADDING_KEY: u64 = 1;

/// The weights of the moves, with a class for each rule, and those of the labels.
pub(crate) type BeamWeights<W> = [W; 2];

/// What is added to the keys of label features, so that each rule has label weights of its own.
#[inline(always)]
pub(crate) fn rule_key(rule: u8) -> u64 {
    hash::mix(rule.into())
}

#[derive(Default)]
struct ScoreTable {
    cache_keys: Vec<u64>,
    rows: Vec<i32>,
}

#[derive(Default)]
pub(crate) struct Tabulation {
    tables: [ScoreTable; 2],
    keys: Keys,
    /// For each bundle that was not in the table, its tag and the end of its keys.
    missed: Vec<(u64, usize)>,
    /// Part of every tag, so that changing it empties the tables.
    generation: u64,
    pub(crate) lookups: u64,
    pub(crate) hits: u64,
}

impl Tabulation {
    /// Forgets all scores, for another sentence or other weights.
    pub(crate) fn clear(&mut self) {
        self.generation = hash::mix(self.generation).wrapping_add(1);
    }
}

pub(crate) struct LinearScorer<'a, W> {
    pub(crate) bundles: &'a Bundles,
    pub(crate) weights: &'a BeamWeights<W>,
    pub(crate) tabulation: &'a mut Tabulation,
}

impl<W: Weights> LinearScorer<'_, W> {
    #[inline(always)]
    fn add(
        &mut self,
        scope: usize,
        bundles: &[Bundle],
        item: &Item,
        key_offset: u64,
        scores: &mut [i32],
    ) {
        let Tabulation { tables, keys, missed, generation, lookups, hits } = &mut *self.tabulation;
        let (table, lanes) = (&mut tables[scope], scores.len());
        if table.rows.len() != TABLE_ROWS * lanes {
            *table =
                ScoreTable { cache_keys: vec![0; TABLE_ROWS], rows: vec![0; TABLE_ROWS * lanes] };
        }
        let (source, weights) = (item.atom_reader(), &self.weights[scope]);
        keys.clear();
        missed.clear();
        for (index, bundle) in bundles.iter().enumerate() {
            let identity = if bundle.reads_more {
                item.signature
            } else {
                let term = |&(at, factor): &(CellField, u64)| {
                    factor.wrapping_mul((source.field)(at).into())
                };
                bundle.fields.iter().map(term).fold(0, u64::wrapping_add)
            };
            let tag =
                hash::combine(identity, (*generation ^ key_offset).wrapping_add(index as u64));
            let slot = tag as usize % TABLE_ROWS;
            if table.cache_keys[slot] == tag {
                add_row(&table.rows[slot * lanes..][..lanes], scores);
            } else {
                let new_keys = bundle.extractor.append(&source, keys);
                if scope == LABELS {
                    new_keys.iter_mut().for_each(|key| *key = key.wrapping_add(key_offset));
                }
                // This prefetches the rows, so the cache misses of all bundles overlap.
                weights.locate(new_keys);
                missed.push((tag, keys.all().len()));
            }
        }
        *lookups += bundles.len() as u64;
        *hits += (bundles.len() - missed.len()) as u64;
        let mut start = 0;
        for &(tag, end) in &*missed {
            let slot = tag as usize % TABLE_ROWS;
            let row = &mut table.rows[slot * lanes..][..lanes];
            table.cache_keys[slot] = tag;
            row.fill(0);
            weights.add_located(&keys.all()[start..end], row);
            add_row(row, scores);
            start = end;
        }
    }
}

#[inline(always)]
fn add_row(row: &[i32], scores: &mut [i32]) {
    scores.iter_mut().zip(row).for_each(|(score, part)| *score += part);
}

impl<W: Weights> ItemScorer for LinearScorer<'_, W> {
    fn moves(&mut self, item: &Item, scores: &mut [i32]) {
        // The arms differ only in that the first is compiled for a constant length.
        match <&mut [i32; 8]>::try_from(&mut *scores) {
            Ok(few) => self.add(MOVES, &self.bundles.moves, item, 0, few),
            Err(_) => self.add(MOVES, &self.bundles.moves, item, 0, scores),
        }
    }

    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]) {
        self.add(LABELS, &self.bundles.labels[usize::from(rule)], item, rule_key(rule), scores);
    }

    fn padding(&mut self) -> i32 {
        padding_score(self.weights)
    }
}

pub(crate) fn padding_score(weights: &BeamWeights<impl Weights>) -> i32 {
    let mut scores = [0; 256];
    weights[MOVES].add(&[PADDING_KEY], &mut scores[..lanes(weights[MOVES].width())]);
    scores[0]
}
