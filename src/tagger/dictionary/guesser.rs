//! Guesses the tags and edit rules of a rare word from the training words with the same suffix.

use std::cmp::Reverse;

use super::entry::{DictionaryEntry, Style, TagAndRule};
use super::list_map::ListMap;
use crate::hash;
use crate::tagger::inventory::{EditRule, EditRules, Spelling};

/// The longest suffix, in characters.
const MAX_SUFFIX: usize = 5;
/// The most analyses kept for a suffix.
const MAX_ANALYSES: usize = 64;

/// For each suffix, its analyses with the number of distinct forms that have them.
#[derive(Clone, Debug)]
pub(crate) struct Guesser(pub(crate) ListMap<(TagAndRule, u16)>);

pub(crate) struct Guess {
    pub(crate) analysis: TagAndRule,
    /// The probability that this suffix contributes. An analysis is guessed once for each suffix.
    pub(crate) share: f32,
    /// The length of the suffix, in characters.
    pub(crate) depth: usize,
}

/// The keys of a form's suffixes, from the empty suffix up. Numbers, symbols and capitalised words each
/// have separate keys.
fn keys(lower: &str, capital: bool) -> impl Iterator<Item = u32> {
    let kind = [capital, lower.contains(char::is_numeric), lower.contains(char::is_alphabetic)];
    let start = hash::mix(kind.into_iter().fold(0, |bits, bit| bits << 1 | u64::from(bit)));
    let longer = lower.chars().rev().take(MAX_SUFFIX).scan(start, |state, c| {
        *state = hash::combine(*state, c.into());
        Some(*state)
    });
    std::iter::once(start).chain(longer).map(|state| (state >> 32) as u32)
}

impl Guesser {
    pub(crate) fn new(records: &[(&str, DictionaryEntry)], rules: &EditRules) -> Self {
        let mut pairs = Vec::new();
        for &(form, DictionaryEntry { mut analysis, style, .. }) in records {
            analysis.rule.take_if(|rule| !matches!(rules.get(*rule), EditRule::Edit { .. }));
            pairs.extend(keys(form, style == Style::Capital).map(|key| (key, analysis)));
        }
        pairs.sort_unstable();
        let (mut index, mut list) = (ListMap::new(), Vec::new());
        for suffix in pairs.chunk_by(|a, b| a.0 == b.0) {
            let runs = suffix.chunk_by(|a, b| a.1 == b.1);
            list.extend(runs.map(|run| (run[0].1, run.len().try_into().unwrap_or(u16::MAX))));
            list.sort_by_key(|&(_, count)| Reverse(count));
            index.push(suffix[0].0, list.drain(..).take(MAX_ANALYSES));
        }
        Self(index)
    }

    /// Calls `each` with every guess whose share is at least `floor`, by Witten-Bell interpolation from
    /// the longest known suffix down. A capitalised word may just start a sentence, so it is also guessed
    /// in lower case.
    #[inline]
    pub(crate) fn guess(&self, form: &Spelling, floor: f32, mut each: impl FnMut(Guess)) {
        let capital = form.has_capital();
        for &as_capital in if capital { &[true, false][..] } else { &[false] } {
            let mut lists = [&[][..]; MAX_SUFFIX + 1];
            let known = keys(&form.lower, as_capital).map(|key| self.0.get(key));
            for (slot, list) in lists.iter_mut().zip(known.take_while(|list| !list.is_empty())) {
                *slot = list;
            }
            let mut remaining = if capital { 0.5 } else { 1.0 };
            for (depth, list) in lists.into_iter().enumerate().rev() {
                let total: u32 = list.iter().map(|&(_, count)| u32::from(count)).sum();
                let unit = remaining / (total as usize + list.len() + 1) as f32;
                let guess =
                    |&(analysis, count)| Guess { analysis, share: unit * f32::from(count), depth };
                list.iter().map(guess).take_while(|guess| guess.share >= floor).for_each(&mut each);
                remaining -= unit * total as f32;
            }
        }
    }

    pub(crate) fn is_sound(&self, tags: usize, rules: usize) -> bool {
        self.0.lists().all(|list| {
            list.len() <= MAX_ANALYSES
                && list.iter().all(|(analysis, _)| analysis.is_within(tags, rules))
        })
    }
}

/// `-log2(probability)` as a bucket, from the float's exponent: 0 from 1/2 up, 1 from 1/4, up to 15.
pub(crate) fn surprisal_bucket(probability: f32) -> u8 {
    126u32.saturating_sub(probability.to_bits() >> 23).min(15) as u8
}
