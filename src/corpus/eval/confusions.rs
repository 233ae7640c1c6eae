//! Which labels and tags a system takes for which others.

use std::collections::BTreeMap;

use serde::Serialize;

use super::metrics::{WordComparer, relation};
use crate::corpus::Word;

#[derive(Serialize)]
pub(super) struct Confusion<'a> {
    pub(super) gold: &'a str,
    pub(super) system: &'a str,
    pub(super) count: usize,
    /// How many of those words have the right head.
    pub(super) with_right_head: usize,
}

/// The confusions of labels, without subtypes, and of UPOS. The most frequent come first.
pub(super) fn confusions<'a>(comparer: &WordComparer<'a>) -> [Vec<Confusion<'a>>; 2] {
    [relation, Word::upos].map(|column: fn(&Word) -> &str| {
        let mut counts = BTreeMap::<_, (usize, usize)>::new();
        let (alignment, pairs) =
            (&comparer.alignment, comparer.alignment.gold_of.iter().enumerate());
        for (g, s) in pairs.filter_map(|(s, &g)| Some((g?, s))) {
            let values =
                (column(alignment.gold.words[g].word), column(alignment.system.words[s].word));
            if values.0 != values.1 && values.0 != "_" {
                let (count, with_right_head) = counts.entry(values).or_default();
                *count += 1;
                *with_right_head += usize::from(comparer.same_head(g, s));
            }
        }
        let mut found =
            Vec::from_iter(counts.into_iter().map(|((gold, system), (count, with_right_head))| {
                Confusion { gold, system, count, with_right_head }
            }));
        found.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));
        found
    })
}
