//! Rules that split a token into words: a dictionary, and rules on endings (Straka and Straková
//! 2017). A rule only proposes. French *des* is one word or two, so a classifier decides.
//!
//! The same rules part tokens that meet inside a pre-token, as *do* and *n't* may.

use std::borrow::Cow;
use std::collections::BTreeMap;

use compact_str::CompactString;
use hashbrown::HashMap;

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
    /// In lower case. In a rule on an ending, the first follows the stem and may be empty.
    pub(super) words: Vec<String>,
    /// Whether the words are tokens of their own. They then spell the token exactly.
    pub(super) as_tokens: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// The token or ending, normalized and in lower case.
    pub(super) text: String,
    pub(super) is_ending: bool,
    pub(super) expansion: Expansion,
    /// Whether it was right more often than not.
    pub(super) is_usual: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rules {
    tokens: HashMap<String, Rule>,
    endings: HashMap<String, Rule>,
    /// Bit `n` is set if an ending has `n` bytes.
    lengths: u32,
}

impl From<Vec<Rule>> for Rules {
    fn from(all: Vec<Rule>) -> Self {
        let mut rules = Self::default();
        for rule in all {
            if rule.is_ending {
                rules.lengths |= 1 << rule.text.len().min(MAX_ENDING + 1);
                rules.endings.insert(rule.text.clone(), rule);
            } else {
                rules.tokens.insert(rule.text.clone(), rule);
            }
        }
        rules
    }
}

impl From<Rules> for Vec<Rule> {
    fn from(rules: Rules) -> Self {
        let mut all: Self = rules.tokens.into_values().chain(rules.endings.into_values()).collect();
        all.sort_by(|a, b| (a.is_ending, &a.text).cmp(&(b.is_ending, &b.text)));
        all
    }
}

/// The spelling under which rules are kept.
pub(super) fn lower(token: &str) -> Cow<'_, str> {
    let normalized = normalize(token);
    if normalized.contains(char::is_uppercase) {
        normalized.to_lowercase().into()
    } else {
        normalized
    }
}

/// How often each token, in lower case, stayed whole (`None`) or had each expansion.
pub(super) type Counts<'a> = BTreeMap<String, BTreeMap<Option<&'a Expansion>, usize>>;

impl Rules {
    /// Adds the rules that `counts` bear out.
    pub(super) fn with(&self, counts: &Counts) -> Self {
        let mut all: Vec<Rule> = self.clone().into();
        let mut endings: BTreeMap<(usize, &str), BTreeMap<Expansion, usize>> = BTreeMap::new();
        for (token, seen) in counts {
            let split = seen.iter().filter_map(|(expansion, &count)| Some((count, (*expansion)?)));
            let Some((count, expansion)) = split.max() else { continue };
            let is_usual = count >= seen.get(&None).copied().unwrap_or(0);
            let text = token.clone();
            all.push(Rule { text, is_ending: false, expansion: expansion.clone(), is_usual });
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
        let mut rules = Self::from(all);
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
                let rule = Rule { text: ending.into(), is_ending: true, expansion, is_usual: true };
                rules.lengths |= 1 << ending.len();
                rules.endings.insert(ending.into(), rule);
            }
        }
        rules.tokens.retain(|_, rule| rule.is_sound());
        rules.endings.retain(|_, rule| rule.is_sound());
        rules
    }

    fn by_ending(&self, token: &str) -> Option<&Rule> {
        let lengths = (1..token.len().min(MAX_ENDING + 1)).rev();
        (lengths.filter(|length| self.lengths >> length & 1 == 1))
            .find_map(|length| self.endings.get(token.get(token.len() - length..)?))
    }

    /// The rule for a token as written. A multiword token may not hold a space.
    #[inline]
    pub(super) fn find(&self, token: &str) -> Option<&Rule> {
        if self.tokens.is_empty() {
            return None;
        }
        let token = lower(token);
        self.tokens.get(&*token).or_else(|| self.by_ending(&token)).filter(|_| !token.contains(' '))
    }

    pub(super) fn is_sound(&self) -> bool {
        self.tokens.values().chain(self.endings.values()).all(Rule::is_sound)
    }
}

impl Rule {
    fn is_sound(&self) -> bool {
        let words = &self.expansion.words;
        let fits = |(index, word): (usize, &String)| {
            (!word.is_empty() || index == 0 && self.is_ending)
                && word.len() <= 256
                && !word.contains(|c: char| c.is_whitespace() || c.is_control())
        };
        (2..=MAX_WORDS).contains(&words.len()) && words.iter().enumerate().all(fits)
    }

    /// What templates read as `guess`: the last word, which a token shares with its ending's rule.
    pub(super) fn name(&self) -> u32 {
        self.expansion.words.last().map_or(0, |word| hash::symbol(word)) ^ u32::from(self.is_usual)
    }

    /// The bytes at which `token` parts into the words, if they spell it.
    pub(super) fn cuts(&self, token: &str) -> Option<Vec<usize>> {
        let words = &self.expansion.words;
        let (mut cuts, mut end) = (vec![token.len()], token.len());
        if words.concat() != self.text {
            return None;
        }
        for word in words[1..].iter().rev() {
            end = suffix_start(&token[..end], word)?;
            cuts.push(end);
        }
        cuts.push(0);
        cuts.reverse();
        Some(cuts)
    }

    /// The words of `token`, which is in NFC, in its own case and spelling as far as they can be.
    pub(super) fn words(&self, token: &str) -> Vec<CompactString> {
        use unicode_normalization::UnicodeNormalization;
        if let Some(cuts) = self.cuts(token) {
            return cuts.windows(2).map(|cut| token[cut[0]..cut[1]].into()).collect();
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

/// Where the end of `token` that reads as `suffix` starts, if something visible comes before it.
fn suffix_start(token: &str, suffix: &str) -> Option<usize> {
    use super::scan::{Kind, kind};
    let starts = token.char_indices().rev();
    let starts =
        starts.filter(|&(_, c)| !matches!(kind(c), Kind::Mark | Kind::Format | Kind::Control));
    let mut starts = starts.map(|(start, _)| start).take(4 * suffix.len());
    starts.find(|&start| lower(&token[start..]) == suffix && !normalize(&token[..start]).is_empty())
}
