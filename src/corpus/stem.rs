//! Finds the stem that a form shares with its lemma.

/// The stem is sought among this many characters, since the search is quadratic.
const MAX_SEARCHED: usize = 64;

/// The longest common substring, leftmost on ties, as its byte offset in each string and its byte length.
pub(crate) fn common_substring(first: &str, other: &str) -> (usize, usize, usize) {
    let mut best = (0, 0, 0);
    for (start, _) in first.char_indices().take(MAX_SEARCHED) {
        for (other_start, _) in other.char_indices().take(MAX_SEARCHED) {
            if (first.len() - start).min(other.len() - other_start) <= best.2 {
                break;
            }
            let pairs = first[start..].chars().zip(other[other_start..].chars());
            let length = pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
            if length > best.2 {
                best = (start, other_start, length);
            }
        }
    }
    best
}
