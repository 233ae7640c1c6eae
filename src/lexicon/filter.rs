//! A Bloom filter, which tells at once that most strings are not in a lexicon.

use crate::hash;

/// With three bits set for each form, fewer than one in a hundred other strings get through.
const FORMS_PER_WORD: usize = 4;

/// All the bits of a form are in one word, so a test reads memory once.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Filter(Vec<u64>);

impl Filter {
    /// The filter of the forms with these values of [`hash::text`].
    pub(super) fn new(hashes: &[u64]) -> Self {
        let mut filter = Self(vec![0; hashes.len().div_ceil(FORMS_PER_WORD)]);
        for &hash in hashes {
            let (word, bits) = filter.place(hash);
            filter.0[word] |= bits;
        }
        filter
    }

    fn place(&self, hash: u64) -> (usize, u64) {
        let word = ((hash >> 32) * self.0.len() as u64) >> 32;
        (word as usize, 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63))
    }

    #[inline]
    pub(super) fn may_contain(&self, form: &str) -> bool {
        let (word, bits) = self.place(hash::text(form));
        self.0.get(word).is_some_and(|word| word & bits == bits)
    }
}
