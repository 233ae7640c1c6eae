//! Rules that split a token into words: a dictionary, and rules on endings (Straka and Straková
//! 2017). A classifier decides whether a rule applies, since French *des* is one word or two.
//!
//! The same rules part tokens that meet inside a pre-token, as *do* and *n't* may.

use std::borrow::Cow;
use std::collections::BTreeMap;

use compact_str::CompactString;
use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::pretokenize::{CharKind, char_kind};
use crate::corpus::normalize;
use crate::hash;

/// The most words in a token.
const MAX_WORDS: usize = 16;
/// The most bytes in an ending.
const MAX_ENDING: usize = 16;
/// The fewest distinct tokens that make a rule on an ending.
const MIN_TYPES: usize = 3;

/// What a token or an ending becomes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Expansion {
    /// In lower case. In a rule on an ending, the first word is appended to the stem and may be empty.
    pub(super) words: Vec<String>,
    /// Whether the words are tokens of their own. They then spell the token exactly.
    pub(super) as_tokens: bool,
}

#[derive(Clone, Debug)]
pub(super) struct SplitRule {
    /// The token or ending, normalized and in lower case.
    pub(super) text: String,
    pub(super) is_ending: bool,
    pub(super) expansion: Expansion,
    /// Whether training split the token at least as often as not. It is the classifier's guess.
    pub(super) is_usual: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SplitRules {
    tokens: HashMap<String, SplitRule>,
    endings: HashMap<String, SplitRule>,
    /// Bit `n` is set if an ending has `n` bytes.
    lengths: u32,
}

/// The spelling under which rules are kept.
pub(super) fn lower(token: &str) -> Cow<'_, str> {
    let normalized = normalize(token);
    let has_capital = normalized.contains(char::is_uppercase);
    if has_capital { normalized.to_lowercase().into() } else { normalized }
}

/// How often each token, in lower case, stayed whole (`None`) or had each expansion.
pub(super) type ExpansionCounts<'a> = BTreeMap<String, BTreeMap<Option<&'a Expansion>, usize>>;

impl SplitRules {
    pub(super) fn insert(&mut self, rule: SplitRule) {
        self.lengths |= u32::from(rule.is_ending) << rule.text.len().min(MAX_ENDING + 1);
        let map = if rule.is_ending { &mut self.endings } else { &mut self.tokens };
        map.insert(rule.text.clone(), rule);
    }

    pub(super) fn sorted(&self) -> Vec<&SplitRule> {
        let mut rules: Vec<_> = self.tokens.values().chain(self.endings.values()).collect();
        rules.sort_by_key(|&rule| (rule.is_ending, &rule.text));
        rules
    }

    /// A copy of these rules, with the new rules that `counts` support.
    pub(super) fn with(&self, counts: &ExpansionCounts) -> Self {
        let mut rules = self.clone();
        let mut endings: BTreeMap<(usize, &str), BTreeMap<Expansion, usize>> = BTreeMap::new();
        for (token, seen) in counts {
            let split = seen.iter().filter_map(|(expansion, &count)| Some((count, (*expansion)?)));
            let Some((count, expansion)) = split.max() else { continue };
            let is_usual = count >= seen.get(&None).copied().unwrap_or(0);
            let (text, is_ending) = (token.clone(), false);
            rules.insert(SplitRule { text, is_ending, expansion: expansion.clone(), is_usual });
            for (stem, _) in token.char_indices().skip(1) {
                let ending = &token[stem..];
                let Some(rest) = expansion.words[0].strip_prefix(&token[..stem]) else { break };
                let mut expansion = expansion.clone();
                expansion.words[0] = rest.to_owned();
                if is_usual && ending.len() <= MAX_ENDING {
                    let seen = endings.entry((ending.len(), ending)).or_default();
                    *seen.entry(expansion).or_default() += 1;
                }
            }
        }
        // For each ending, the number of distinct tokens that have it.
        let mut types: HashMap<&str, usize> = endings.keys().map(|key| (key.1, 0)).collect();
        for token in counts.keys() {
            for (stem, _) in token.char_indices().skip(1) {
                types.entry(&token[stem..]).and_modify(|count| *count += 1);
            }
        }
        for ((_, ending), seen) in endings {
            let best = seen.into_iter().map(|(expansion, count)| (count, expansion)).max();
            let Some((count, expansion)) = best else { continue };
            let implied = rules.by_ending(ending).is_some_and(|shorter| {
                let stem = &ending[..ending.len() - shorter.text.len()];
                let words = &shorter.expansion.words;
                expansion.words[0] == stem.to_owned() + &words[0]
                    && expansion.words[1..] == words[1..]
            });
            if count >= MIN_TYPES && 2 * count > types[ending] && !implied {
                let text = ending.into();
                rules.insert(SplitRule { text, is_ending: true, expansion, is_usual: true });
            }
        }
        rules.tokens.retain(|_, rule| rule.is_sound());
        rules.endings.retain(|_, rule| rule.is_sound());
        rules
    }

    fn by_ending(&self, token: &str) -> Option<&SplitRule> {
        let lengths = (1..token.len().min(MAX_ENDING + 1)).rev();
        (lengths.filter(|length| self.lengths >> length & 1 == 1))
            .find_map(|length| self.endings.get(token.get(token.len() - length..)?))
    }

    /// The rule for a token as written. A multiword token may not hold a space.
    #[inline]
    pub(super) fn find(&self, token: &str) -> Option<&SplitRule> {
        if self.tokens.is_empty() {
            return None;
        }
        let token = lower(token);
        self.tokens.get(&*token).or_else(|| self.by_ending(&token)).filter(|_| !token.contains(' '))
    }

    pub(super) fn is_sound(&self) -> bool {
        self.tokens.values().chain(self.endings.values()).all(SplitRule::is_sound)
    }
}

impl SplitRule {
    fn is_sound(&self) -> bool {
        let words = &self.expansion.words;
        let fits = |(index, word): (usize, &String)| {
            (!word.is_empty() || index == 0 && self.is_ending)
                && word.len() <= 256
                && !word.contains(|c: char| c.is_whitespace() || c.is_control())
        };
        (2..=MAX_WORDS).contains(&words.len()) && words.iter().enumerate().all(fits)
    }

    /// The value of `guess` in `split:` templates. It hashes only the last word, so that the rule
    /// of a token shares its weights with the rule of its ending.
    pub(super) fn guess(&self) -> u32 {
        self.expansion.words.last().map_or(0, |word| hash::symbol(word)) ^ u32::from(self.is_usual)
    }

    /// The byte offsets of the words in `token`, from 0 to its length, if the words spell it.
    pub(super) fn offsets(&self, token: &str) -> Option<Vec<usize>> {
        let words = &self.expansion.words;
        let (mut offsets, mut end) = (vec![token.len()], token.len());
        if words.concat() != self.text {
            return None;
        }
        for word in words[1..].iter().rev() {
            end = suffix_start(&token[..end], word)?;
            offsets.push(end);
        }
        offsets.push(0);
        offsets.reverse();
        Some(offsets)
    }

    /// The words of `token`, which is in NFC, in its own case and spelling as far as they can be.
    pub(super) fn words(&self, token: &str) -> Vec<CompactString> {
        if let Some(offsets) = self.offsets(token) {
            return offsets.windows(2).map(|pair| token[pair[0]..pair[1]].into()).collect();
        }
        let stem = suffix_start(token, &self.text).filter(|_| self.is_ending);
        let stem = stem.map_or("", |end| &token[..end]);
        let capitals = token.matches(char::is_uppercase).count();
        let all_caps = capitals > 1 && !token.contains(char::is_lowercase);
        let capitalized = stem.is_empty() && normalize(token).starts_with(char::is_uppercase);
        let spell = |(index, word): (usize, &String)| {
            let first = word.chars().next().map_or(0, char::len_utf8);
            let word = match index {
                _ if all_caps => word.to_uppercase(),
                0 if capitalized => word[..first].to_uppercase() + &word[first..],
                _ => word.clone(),
            };
            let stem = if index == 0 { stem } else { "" };
            stem.chars().chain(word.chars()).nfc().collect::<CompactString>()
        };
        let words = self.expansion.words.iter().enumerate().map(spell);
        words.filter(|word| !word.is_empty()).collect()
    }
}

/// The byte offset of the suffix of `token` that lower-cases to `suffix`, if visible text precedes it.
fn suffix_start(token: &str, suffix: &str) -> Option<usize> {
    let is_base =
        |c| !matches!(char_kind(c), CharKind::Mark | CharKind::Format | CharKind::Control);
    let starts = token.char_indices().rev().filter(|&(_, c)| is_base(c));
    let mut starts = starts.map(|(start, _)| start).take(4 * suffix.len());
    starts.find(|&start| lower(&token[start..]) == suffix && !normalize(&token[..start]).is_empty())
}
