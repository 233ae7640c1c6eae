//! Reads the attributes of words, which are most of all atoms, with one look-up for each word.

use super::valuation::{Valuation, WordSource, hashed};

#[derive(Clone, Copy, Debug)]
struct Load {
    seed: u64,
    column: u32,
    target: u32,
}

/// The address of each word, with the attributes that are read of it.
#[derive(Clone, Debug, Default)]
pub(super) struct WordReader(Vec<(u32, Box<[Load]>)>);

impl WordReader {
    /// Each attribute comes with the place that receives its hash, and the seed of that hash.
    pub(super) fn new(mut attributes: Vec<(WordSource, usize, u64)>) -> Self {
        attributes.sort_unstable();
        let load = |&(source, target, seed): &(WordSource, usize, u64)| Load {
            seed,
            column: source.column.into(),
            target: target as u32,
        };
        let words = attributes.chunk_by(|one, other| one.0.address == other.0.address);
        Self(words.map(|word| (word[0].0.address, word.iter().map(load).collect())).collect())
    }

    /// Calls `store` with the place and the hash of each attribute.
    #[inline(always)]
    pub(super) fn read<A>(&self, state: &impl Valuation<A>, mut store: impl FnMut(usize, u64)) {
        let words = state.words();
        for (address, loads) in &self.0 {
            let row = words(*address);
            for &Load { seed, column, target } in loads {
                store(target as usize, hashed(row[column as usize], seed));
            }
        }
    }
}
