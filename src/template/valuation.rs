//! How a consumer of templates, such as the tagger, gives the values of its atoms in one state.

use crate::hash;

/// The values of a consumer's atoms in one state.
pub(crate) trait Valuation<A> {
    /// A number is given as its `i32` bits, and a value that does not exist as [`ABSENT`]. For a list
    /// that has a [`WordSource`], it is a hash of all its values.
    fn value(&self, atom: &A) -> u32;

    /// Gives each value of an atom that was resolved as `Many`.
    fn values(&self, atom: &A, each: impl FnMut(u32));

    /// A function that gives the attributes of the word at the address of a [`WordSource`].
    /// Reading them so is much quicker than through [`Self::value`].
    #[inline(always)]
    fn words<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        |_| &[]
    }
}

/// Where an atom finds the attribute of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WordSource {
    /// The word's address and the attribute's index, as [`Valuation::words`] has them.
    pub(crate) address: u32,
    pub(crate) column: u16,
    /// See [`Attribute::detail`](super::Attribute::detail).
    pub(crate) detail: u32,
}

#[inline(always)]
pub(super) fn hashed(value: u32, seed: u64) -> u64 {
    hash::mix(seed ^ u64::from(value))
}
