//! Gives each hashed key that has an embedding its row in the table of embeddings.

use hashbrown::HashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct KeyRows(HashMap<u64, u32>);

impl KeyRows {
    /// The keys that were counted at least twice. Rarer ones would only be memorised.
    pub(crate) fn frequent(counts: HashMap<u64, usize>) -> Self {
        Self::commonest(counts, usize::MAX)
    }

    /// At `most` so many of the [`frequent`](Self::frequent) keys.
    pub(crate) fn commonest(counts: HashMap<u64, usize>, most: usize) -> Self {
        let mut keys = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count >= 2));
        keys.sort_unstable_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
        Self::from(Vec::from_iter(keys.into_iter().take(most).map(|(key, _)| key)))
    }

    /// The [`frequent`](Self::frequent) ones among `keys`.
    pub(crate) fn count(keys: impl IntoIterator<Item = u64>) -> Self {
        let mut counts = HashMap::new();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Self::frequent(counts)
    }

    /// The keys, in the order of their rows.
    pub(crate) fn keys(&self) -> Vec<u64> {
        let mut keys: Vec<_> = self.0.keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self::from(self.0.keys().chain(other.0.keys()).copied().collect::<Vec<_>>())
    }

    /// For row 0 and for each key that both have, its row in `self` and its row in `other`.
    pub(crate) fn common_rows(&self, other: &Self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.0.iter().filter_map(|(&key, &row)| Some((row as usize, other.row(key)?)));
        rows.chain([(0, 0)])
    }

    /// The number of rows of the embedding. Row 0 belongs to no key.
    pub(crate) fn rows(&self) -> usize {
        self.0.len() + 1
    }

    pub(crate) fn row(&self, key: u64) -> Option<usize> {
        self.0.get(&key).map(|&row| row as usize)
    }
}

impl From<Vec<u64>> for KeyRows {
    fn from(mut keys: Vec<u64>) -> Self {
        keys.sort_unstable();
        keys.dedup();
        Self(keys.into_iter().zip(1..).collect())
    }
}
