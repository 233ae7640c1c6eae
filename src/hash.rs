//! Fixed hash functions. Their values are stored in models, so they may never change.

/// Scrambles `value` so that every bit of the result depends on all of its bits.
#[inline(always)]
pub(crate) fn mix(value: u64) -> u64 {
    let product = u128::from(value ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Extends the hash `state` by `value`. Order matters.
#[inline(always)]
pub(crate) fn combine(state: u64, value: u64) -> u64 {
    mix(state.rotate_left(23).wrapping_add(value))
}

/// Hashes a string.
#[inline]
pub(crate) fn text(text: &str) -> u64 {
    let (chunks, rest) = text.as_bytes().as_chunks::<8>();
    let state = chunks
        .iter()
        .fold(mix(text.len() as u64), |state, chunk| combine(state, u64::from_le_bytes(*chunk)));
    combine(state, rest.iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte)))
}

/// The integer that stands for a string inside the engines.
#[inline]
pub(crate) fn symbol(string: &str) -> u32 {
    (text(string) >> 32) as u32
}
