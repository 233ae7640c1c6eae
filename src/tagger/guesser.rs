//! Proposes analyses for a word from those of the training words that end like it.

use std::cmp::Reverse;

use super::dictionary::{Analysis, Entry, Style};
use super::index::Index;
use super::rules::{Rule, Rules, Spelling};
use crate::hash;

/// The longest suffix, in characters.
const MAX_SUFFIX: usize = 5;
/// The most analyses kept for a suffix.
const MAX_ANALYSES: usize = 64;

/// For each suffix, its analyses with the number of distinct forms that have them.
#[derive(Clone, Debug)]
pub(super) struct Guesser(pub(super) Index<(Analysis, u16)>);

pub(super) struct Guess {
    pub(super) analysis: Analysis,
    /// Its share of the word's probability. An analysis gets one from each suffix that has it.
    pub(super) share: f32,
    /// The length of that suffix.
    pub(super) depth: usize,
}

/// The keys of a form's suffixes, from the empty one up. Numbers, symbols and capitalised words
/// each have their own.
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
    pub(super) fn new(records: &[(&str, Entry)], rules: &Rules) -> Self {
        let mut pairs = Vec::new();
        for &(form, Entry { mut analysis, style, .. }) in records {
            analysis.rule.take_if(|rule| !matches!(rules.get(*rule), Rule::Edit { .. }));
            pairs.extend(keys(form, style == Style::Capital).map(|key| (key, analysis)));
        }
        pairs.sort_unstable();
        let (mut index, mut list) = (Index::new(), Vec::new());
        for suffix in pairs.chunk_by(|one, other| one.0 == other.0) {
            let runs = suffix.chunk_by(|one, other| one.1 == other.1);
            list.extend(runs.map(|run| (run[0].1, run.len().try_into().unwrap_or(u16::MAX))));
            list.sort_by_key(|&(_, count)| Reverse(count));
            index.push(suffix[0].0, list.drain(..).take(MAX_ANALYSES));
        }
        Self(index)
    }

    /// Interpolates from the longest known suffix down, after Witten and Bell. A capital may only
    /// mark the start of a sentence, so such a word is also guessed in lower case. Shares below
    /// `floor` are left out.
    #[inline]
    pub(super) fn guess(&self, form: &Spelling, floor: f32, mut each: impl FnMut(Guess)) {
        let capital = form.has_capital();
        for &chain in if capital { &[true, false][..] } else { &[false] } {
            let mut lists = [&[][..]; MAX_SUFFIX + 1];
            let known = keys(&form.lower, chain).map(|key| self.0.get(key));
            lists
                .iter_mut()
                .zip(known.take_while(|list| !list.is_empty()))
                .for_each(|(to, list)| *to = list);
            let mut left = if capital { 0.5 } else { 1.0 };
            for (depth, list) in lists.into_iter().enumerate().rev() {
                let total: u32 = list.iter().map(|&(_, count)| u32::from(count)).sum();
                let unit = left / (total as usize + list.len() + 1) as f32;
                let guess =
                    |&(analysis, count)| Guess { analysis, share: unit * f32::from(count), depth };
                list.iter().map(guess).take_while(|guess| guess.share >= floor).for_each(&mut each);
                left -= unit * total as f32;
            }
        }
    }

    pub(super) fn is_sound(&self, tags: usize, rules: usize) -> bool {
        self.0.lists().all(|list| {
            list.len() <= MAX_ANALYSES
                && list.iter().all(|(analysis, _)| analysis.is_within(tags, rules))
        })
    }
}
