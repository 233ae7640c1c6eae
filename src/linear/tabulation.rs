//! Scores batches of states, with a cache of the scores of each bundle of templates.
//!
//! The cache is keyed on the values that a bundle reads and on the version of the weights. It so serves
//! any sentence and any model, and never changes a score.

use super::weights::{Weights, add_row, lanes};
use crate::hash;
use crate::template::{BatchExtractor, BatchKeys, Valuation};

/// The size of the cache's scores. It is direct-mapped, so a new row evicts an old one.
const CACHE_BYTES: usize = 256 << 10;

/// Rows of scores, each under a tag that hashes all that it depends on.
#[derive(Default)]
pub(super) struct RowCache {
    tags: Vec<u64>,
    rows: Vec<i32>,
    lanes: usize,
}

impl RowCache {
    /// Makes room for rows of this length.
    #[inline(always)]
    pub(super) fn prepare(&mut self, lanes: usize) {
        if self.lanes != lanes {
            let slots = 1 << (CACHE_BYTES / size_of::<i32>() / lanes).ilog2();
            *self = Self { tags: vec![0; slots], rows: vec![0; slots * lanes], lanes };
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, tag: u64) -> Option<&[i32]> {
        let slot = tag as usize & (self.tags.len() - 1);
        (self.tags[slot] == tag).then(|| &self.rows[slot * self.lanes..][..self.lanes])
    }

    #[inline(always)]
    pub(super) fn put(&mut self, tag: u64, scores: &[i32]) {
        let slot = tag as usize & (self.tags.len() - 1);
        self.tags[slot] = tag;
        let blocks = self.rows[slot * self.lanes..][..self.lanes].as_chunks_mut::<8>().0;
        blocks.iter_mut().zip(scores.as_chunks().0).for_each(|(to, from)| *to = *from);
    }
}

#[derive(Default)]
pub(super) struct Tabulation {
    keys: BatchKeys,
    /// A row of scores for each state, and then one for each of `missed`.
    rows: Vec<i32>,
    /// The state and the tag of each bundle that was not in the cache.
    missed: Vec<(usize, u64)>,
    cached: RowCache,
    pub(super) lookups: u64,
    pub(super) hits: u64,
}

impl Tabulation {
    /// A row of scores for each of at most [`BATCH`](crate::template::BATCH) `states`.
    #[inline(always)]
    pub(super) fn scores<A, S: Valuation<A>>(
        &mut self,
        extractor: &BatchExtractor<A>,
        weights: &impl Weights,
        states: &[&S],
        key_offset: impl Fn(&S) -> u64,
    ) -> &[i32] {
        let (lanes, version) = (lanes(weights.width()), weights.version());
        let Self { keys, rows, missed, cached, lookups, hits } = self;
        if !extractor.bundles.is_empty() {
            cached.prepare(lanes);
        }
        extractor.read(states, key_offset, keys);
        extractor.append_unbundled(states, keys);
        rows.clear();
        rows.resize(states.len() * lanes, 0);
        missed.clear();
        for bundle in &extractor.bundles {
            for (row, &state) in states.iter().enumerate() {
                let tag = hash::mix(bundle.identity(row, keys) ^ version);
                if let Some(scores) = cached.get(tag) {
                    add_row(scores, &mut rows[row * lanes..][..lanes]);
                } else {
                    bundle.append(state, row, (states.len() + missed.len()) as u16, keys);
                    missed.push((row, tag));
                }
            }
        }
        let asked = extractor.bundles.len() * states.len();
        (*lookups, *hits) = (*lookups + asked as u64, *hits + (asked - missed.len()) as u64);

        rows.resize((states.len() + missed.len()) * lanes, 0);
        let (keys, owners) = keys.all();
        weights.add_each(keys, owners, rows);
        let (rows, computed) = rows.split_at_mut(states.len() * lanes);
        for (&(row, tag), scores) in missed.iter().zip(computed.chunks_exact(lanes)) {
            cached.put(tag, scores);
            add_row(scores, &mut rows[row * lanes..][..lanes]);
        }
        rows
    }
}
