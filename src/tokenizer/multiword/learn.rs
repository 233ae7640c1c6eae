//! Makes split rules from the multiword tokens of a treebank.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::align::{Affix, Alignment, align};
use super::compose::compose;
use super::rules::{Evidence, Expansion, MAX_AFFIX, Place, SplitRule, SplitRules, edge};
use super::split::{bare, drop_accent};

/// The fewest distinct tokens that make a rule on an affix.
const MIN_TYPES: usize = 2;
/// A rule must be right for one in this many of the distinct tokens that have its affix.
const MAX_RARITY: usize = 25;
/// An unknown stem of this many letters is never too short for an affix.
const MAX_SHORTEST_STEM: usize = 5;
/// A longer token is not aligned with its words, in bytes.
const MAX_ALIGNED: usize = 96;

/// How the treebank splits one occurrence of a token.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tokenizer) struct GoldSplit {
    pub(in crate::tokenizer) expansion: Expansion,
    /// The index of the word that the others are attached to.
    pub(in crate::tokenizer) stem: usize,
}

#[derive(Default)]
struct Occurrences<'a> {
    whole: usize,
    splits: BTreeMap<&'a GoldSplit, usize>,
    is_split_as_name: bool,
    /// How many of the splits are misspellings, as `its` is for `it's`.
    split_typos: usize,
}

/// How often each token, in lower case, stayed whole or was split in each way.
#[derive(Default)]
pub(in crate::tokenizer) struct TokenCounts<'a>(HashMap<&'a str, Occurrences<'a>>);

impl<'a> TokenCounts<'a> {
    pub(in crate::tokenizer) fn add_whole(&mut self, token: &'a str) {
        self.0.entry(token).or_default().whole += 1;
    }

    /// `is_name` says that the token has a capital inside a sentence.
    pub(in crate::tokenizer) fn add_split(
        &mut self,
        token: &'a str,
        split: &'a GoldSplit,
        is_typo: bool,
        is_name: bool,
    ) {
        let seen = self.0.entry(token).or_default();
        *seen.splits.entry(split).or_default() += 1;
        seen.is_split_as_name |= is_name;
        seen.split_typos += usize::from(is_typo);
    }

    /// For each word, the number of distinct tokens that it is or is a part of.
    fn words(&self) -> HashMap<&'a str, usize> {
        let mut counts = HashMap::new();
        for (&token, seen) in &self.0 {
            let parts = seen.splits.keys().flat_map(|split| &split.expansion.words);
            let words = parts.map(|word| bare(word)).chain((seen.whole > 0).then_some(token));
            BTreeSet::from_iter(words)
                .into_iter()
                .for_each(|word| *counts.entry(word).or_default() += 1);
        }
        counts
    }
}

/// The numbers of distinct tokens that an affix fits, and for which it is right or wrong.
#[derive(Clone, Copy, Default)]
struct Tally {
    right: usize,
    wrong: usize,
}

#[derive(Default)]
struct AffixCounts {
    known_stems: Tally,
    unknown_stems: Tally,
    neighbours: BTreeSet<String>,
    shortest_stem: Option<usize>,
    splits_names: bool,
}

impl AffixCounts {
    fn tally(&mut self, is_known: bool) -> &mut Tally {
        if is_known { &mut self.known_stems } else { &mut self.unknown_stems }
    }

    fn total(&self) -> Tally {
        let (known, unknown) = (self.known_stems, self.unknown_stems);
        Tally { right: known.right + unknown.right, wrong: known.wrong + unknown.wrong }
    }
}

impl SplitRules {
    /// A copy of these rules, with the new rules that `counts` support.
    pub(in crate::tokenizer) fn with(&self, counts: &TokenCounts) -> Self {
        let mut rules = self.clone();
        let (mut aligned, mut accents) = (Vec::new(), BTreeMap::<char, usize>::new());
        for (&token, seen) in &counts.0 {
            let best = seen.splits.iter().map(|(&split, &count)| (count, split)).max();
            let Some((count, split)) = best else { continue };
            if 2 * seen.split_typos > count && count < seen.whole {
                continue;
            }
            rules.insert(token_rule(token, split, count, seen.whole));
            let is_aligned = count >= seen.whole && token.len() <= MAX_ALIGNED;
            if let Some(alignment) =
                is_aligned.then(|| align(token, &split.expansion, split.stem)).flatten()
            {
                alignment
                    .added_accent
                    .into_iter()
                    .for_each(|accent| *accents.entry(accent).or_default() += 1);
                aligned.push((token, bare(&split.expansion.words[split.stem]), alignment));
            }
        }
        for (accent, dropped) in accents {
            let kept =
                aligned.iter().filter(|(_, stem, _)| stem.nfd().any(|c| c == accent)).count();
            if dropped >= MIN_TYPES.max(kept) && !rules.stem_accents.contains(accent) {
                rules.stem_accents.push(accent);
            }
        }
        let affixes = affix_rules(&count_affixes(counts, &aligned, &rules.stem_accents));
        let composed = compose(&affixes);
        for rule in affixes.into_iter().chain(composed) {
            rules.insert(rule);
        }
        rules
    }
}

/// The class of [`Evidence::support`].
fn support(right: usize, wrong: usize) -> u8 {
    let amount = [1, 2, 4, 16].iter().filter(|&&least| right >= least).count();
    let share = [wrong == 0, right >= 4 * wrong, right >= wrong, 4 * right >= wrong];
    (5 * amount + share.iter().filter(|&&holds| holds).count()) as u8
}

fn token_rule(token: &str, split: &GoldSplit, count: usize, whole: usize) -> SplitRule {
    // Tokens that meet between letters only once have more likely lost a space by accident.
    let is_slip = count == 1 && split.expansion.as_tokens && token.chars().all(char::is_alphabetic);
    let is_usual = count >= whole && !is_slip;
    let evidence = Evidence {
        is_usual,
        splits_names: true,
        support: support(count, whole),
        ..Evidence::default()
    };
    SplitRule {
        text: token.into(),
        place: Place::Token,
        expansion: split.expansion.clone(),
        evidence,
    }
}

/// `aligned` has each token that is usually split, with its stem.
fn count_affixes(
    counts: &TokenCounts,
    aligned: &[(&str, &str, Alignment)],
    accents: &str,
) -> BTreeMap<Affix, AffixCounts> {
    let (words, mut affixes) = (counts.words(), BTreeMap::<Affix, AffixCounts>::new());
    for (token, stem, alignment) in aligned {
        for affix in &alignment.affixes {
            let seen = affixes.entry(affix.clone()).or_default();
            seen.tally(words.get(stem).is_some_and(|&tokens| tokens > 1)).right += 1;
            seen.neighbours.insert(edge(&alignment.middle, &affix.text, affix.place).to_owned());
            let length = alignment.middle.chars().count().min(MAX_SHORTEST_STEM);
            seen.shortest_stem =
                Some(seen.shortest_stem.map_or(length, |shortest| shortest.min(length)));
            seen.splits_names |= counts.0[token].is_split_as_name;
        }
    }
    affixes.retain(|affix, seen| affix.text.len() <= MAX_AFFIX && seen.total().right >= MIN_TYPES);
    // A token that is split in another way counts for nothing, as it may hold the affix among others.
    let whole = counts.0.iter().filter(|(_, seen)| seen.whole > seen.splits.values().sum());
    let whole: Vec<&str> = whole.map(|(&token, _)| token).collect();
    for (Affix { place, text, expansion }, seen) in &mut affixes {
        for token in &whole {
            let stem = match (*place, &expansion.words[..]) {
                (Place::Prefix, [.., start]) => {
                    token.strip_prefix(&**text).map(|rest| [&**start, rest])
                }
                (_, words) => token.strip_suffix(&**text).map(|rest| [rest, &*words[0]]),
            };
            if let Some(stem) =
                stem.filter(|_| token.len() > text.len()).map(|parts| parts.concat())
            {
                let plain = drop_accent(&stem, accents).unwrap_or_default();
                let is_known = [&*stem, &*plain].iter().any(|stem| words.contains_key(bare(stem)));
                seen.tally(is_known).wrong += 1;
            }
        }
    }
    affixes
}

/// The rules for the affixes that are common enough, from the commonest down.
fn affix_rules(affixes: &BTreeMap<Affix, AffixCounts>) -> Vec<SplitRule> {
    let mut rules = Vec::new();
    for (Affix { place, text, expansion }, seen) in affixes {
        let (Tally { right, wrong }, known, unknown) =
            (seen.total(), seen.known_stems, seen.unknown_stems);
        if MAX_RARITY * right < right + wrong {
            continue;
        }
        // A hyphen or an apostrophe is evidence by itself.
        let is_marked = !text.chars().all(char::is_alphabetic);
        let is_sign = *place == Place::Ending && !text.contains(char::is_alphabetic);
        let is_unfailing = wrong == 0 && right > MIN_TYPES && text.chars().count() > 1;
        let is_usual = is_unfailing
            || if is_marked { right > wrong } else { unknown.right > unknown.wrong + 1 };
        let evidence = Evidence {
            is_usual,
            is_usual_if_known: is_usual || known.right > known.wrong,
            is_composed: false,
            splits_names: seen.splits_names || is_marked,
            neighbours: seen.neighbours.iter().filter(|_| !is_marked || is_sign).cloned().collect(),
            shortest_stem: seen.shortest_stem.filter(|_| !is_marked).unwrap_or(0) as u8,
            support: support(right, wrong),
        };
        rules.push((
            right,
            SplitRule { text: text.clone(), place: *place, expansion: expansion.clone(), evidence },
        ));
    }
    rules.sort_by_key(|&(right, _)| std::cmp::Reverse(right));
    rules.into_iter().map(|(_, rule)| rule).collect()
}
