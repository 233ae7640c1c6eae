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

/// The 32-bit hash that stands for a form, tag or other string in features and tables.
#[inline]
pub(crate) fn symbol(string: &str) -> u32 {
    (text(string) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_values_that_models_store_stay_the_same() {
        assert_eq!(mix(1), 0xa79d_538a_1ae6_2880);
        assert_eq!(combine(1, 2), 0x6823_45fd_93b6_5000);
        assert_eq!(text("dépendances"), 0xa7a2_4710_3264_7daa);
        assert_eq!(symbol(""), 0x75d3_b549);
    }
}
