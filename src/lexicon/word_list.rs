//! A compact list of the words of a text, each with its frequency and its usual letter case.

use std::cmp::Reverse;

use hashbrown::HashMap;
use unicode_normalization::char::is_combining_mark;

use crate::corpus::{Case, Letters, has_small_letter, is_invisible, lower_case, normalize};
use crate::error::Result;
use crate::hash;
use crate::progress::Observer;
use crate::stored::{self, Store, require};

/// The most words of a list. The rarest are left out.
const MAX_WORDS: usize = 250_000;
/// The bits of an entry that are below its hash.
const USAGE_BITS: u32 = 5;

/// How a word is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Usage {
    /// From 1 to 7: 1 for a single occurrence, 2 for two or three, and one more for each factor of four.
    pub(crate) frequency: u32,
    /// Its commonest case inside a sentence. It is `None` if the word only ever started one.
    pub(crate) case: Option<Case>,
}

/// The words are held as hashes of their lower case, so a few other strings count as words too: one in
/// 500 in the longest list.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WordList(Vec<u32>);

/// How often each word occurs in each [`Case`], and then where its case tells nothing.
#[derive(Default)]
pub(crate) struct WordCounts(HashMap<u32, [u32; 4]>);

fn key(lower: &str) -> u32 {
    hash::symbol(lower) >> USAGE_BITS
}

impl WordCounts {
    pub(crate) fn add(&mut self, lower: &str, case: Option<Case>) {
        self.0.entry(key(lower)).or_default()[case.map_or(3, |case| case as usize)] += 1;
    }

    pub(crate) fn finish(self) -> WordList {
        let total = |counts: &[u32; 4]| counts.iter().sum::<u32>();
        let mut words = Vec::from_iter(self.0);
        words.sort_unstable_by_key(|(key, counts)| (Reverse(total(counts)), *key));
        let entries = words.iter().take(MAX_WORDS).map(|(key, counts)| {
            let seen = (0..3).rev().filter(|&case| counts[case] > 0);
            let case = seen.max_by_key(|&case| counts[case]).unwrap_or(3) as u32;
            let frequency = (1 + total(counts).ilog2().div_ceil(2)).min(7);
            key << USAGE_BITS | frequency << 2 | case
        });
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        WordList(entries)
    }
}

impl WordList {
    /// The words of plain text. A word is a run of letters, so it is no address or number.
    pub(crate) fn of_text(
        text: &str,
        letters: Option<&Letters>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let is_letter = |c: char| c.is_alphabetic() || is_combining_mark(c) || is_invisible(c);
        let mut counts = WordCounts::default();
        // Capitals hide the usual case, and often the accents.
        for line in text.lines().filter(|line| Case::of(line) != Case::Upper) {
            observer.poll()?;
            let mut is_inside = false;
            for piece in line.split_inclusive(|c| !is_letter(c)) {
                let word = piece.trim_end_matches(|c| !is_letter(c));
                if word.contains(char::is_alphabetic) {
                    let read =
                        letters.map_or_else(|| normalize(word), |letters| letters.read(word));
                    let tells_case = is_inside || read.starts_with(char::is_lowercase);
                    counts.add(&lower_case(&read), tells_case.then(|| Case::of(&read)));
                    is_inside = has_small_letter(&read) || read.chars().nth(1).is_some();
                }
                is_inside &= matches!(&piece[word.len()..], " " | "," | "-");
            }
        }
        Ok(counts.finish())
    }

    pub(crate) fn get(&self, lower: &str) -> Option<Usage> {
        let key = key(lower);
        let index = self.0.binary_search_by_key(&key, |entry| entry >> USAGE_BITS).ok()?;
        let entry = self.0[index];
        Some(Usage { frequency: entry >> 2 & 7, case: Case::ALL.get(entry as usize & 3).copied() })
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the words of `other` that this list lacks.
    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.0.sort_by_key(|entry| entry >> USAGE_BITS);
        self.0.dedup_by_key(|entry| *entry >> USAGE_BITS);
    }
}

impl Store for WordList {
    type Stored = stored::WordList;

    fn store(&self) -> Self::Stored {
        stored::WordList(self.0.iter().flat_map(|entry| entry.to_le_bytes()).collect())
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let (entries, rest) = stored.0.as_chunks();
        let entries = Vec::from_iter(entries.iter().copied().map(u32::from_le_bytes));
        require(rest.is_empty() && entries.is_sorted(), "a list of words is invalid")?;
        Ok(Self(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::{Usage, WordList};
    use crate::corpus::{Case, Letters};
    use crate::progress::Silent;

    #[test]
    fn a_capital_that_starts_a_sentence_does_not_count() {
        let text =
            "Birds saw Ada, NASA and the ﬁsh. Fish swim. Fish saw birds.\nSWIM AWAY\nThen go.";
        let list = WordList::of_text(text, Some(&Letters::learn(&[], "")), &Silent).unwrap();
        let case = |word| list.get(word).map(|usage| usage.case);
        let [lower, title, upper] = Case::ALL.map(|case| Some(Some(case)));
        let words = ["birds", "ada", "nasa", "then", "away"];
        assert_eq!(words.map(case), [lower, title, upper, Some(None), None]);
        assert_eq!(list.get("fish"), Some(Usage { frequency: 2, case: Some(Case::Lower) }));
    }
}
