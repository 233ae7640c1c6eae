//! Words and numbers for messages and reports.

/// `count` with the singular or the plural after it, as in "1 word" and "2 words".
pub(crate) fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

/// `part` as a percentage of `whole`, or 0 if `whole` is 0.
pub(crate) fn percent(part: usize, whole: usize) -> f64 {
    // Dividing first rounds as the scorer of the CoNLL 2018 shared task does.
    if whole == 0 { 0.0 } else { 100.0 * (part as f64 / whole as f64) }
}
