//! The table of the characters that a model reads as others.

use std::borrow::Cow;
use std::collections::BTreeMap;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

use crate::corpus::normalize::{is_invisible, normalize, plain};
use crate::error::Result;
use crate::stored::{self, Store, require};

/// The acute and the grave accent. They are folded only on Cyrillic letters, where they mark stress.
pub(super) const STRESS_MARKS: [char; 2] = ['\u{301}', '\u{300}'];
/// The most bytes that one character is read as.
pub(super) const MAX_REPLACEMENT_BYTES: usize = 12;

/// The spelling variants that a model reads alike. The default has none, and only normalizes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Folding {
    /// What each variant is read as, which may be nothing.
    replacements: BTreeMap<char, CompactString>,
    /// A bit for each code point up to the last variant, so that most characters need no search.
    is_variant: Vec<u64>,
}

impl Folding {
    pub(super) fn new(replacements: BTreeMap<char, CompactString>) -> Self {
        let length = replacements.keys().next_back().map_or(0, |&last| last as usize / 64 + 1);
        let mut is_variant = vec![0; length];
        replacements.keys().for_each(|&c| is_variant[c as usize / 64] |= 1 << (c as usize % 64));
        Self { replacements, is_variant }
    }

    /// This folding with one more variant.
    pub(crate) fn with(mut self, variant: char, read: &str) -> Self {
        self.replacements.insert(variant, read.into());
        Self::new(self.replacements)
    }

    #[inline]
    fn is_variant(&self, c: char) -> bool {
        self.is_variant.get(c as usize / 64).is_some_and(|bits| bits >> (c as usize % 64) & 1 == 1)
    }

    /// The same folding, except for the characters of `kept` in either case.
    pub(super) fn without(mut self, kept: &str) -> Self {
        let kept = [kept.to_lowercase(), kept.to_uppercase()].concat();
        self.replacements.retain(|&variant, _| !kept.contains(variant));
        Self::new(self.replacements)
    }

    /// Whether `c` can be read as something else, or as nothing.
    pub(super) fn changes(&self, c: char) -> bool {
        self.is_variant(c) || plain(c) != c || is_invisible(c)
    }

    /// The spelling that models see of a word, or of a part of one. It is normalized, and keeps its
    /// letter case. Text that folding would leave empty, such as a lone vowel mark, is only normalized.
    #[inline]
    pub(crate) fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        // The backtick is the only variant in ASCII.
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'`') {
            return Cow::Borrowed(text);
        }
        let normalized = normalize(text);
        if !normalized.chars().any(|c| self.is_variant(c)) {
            return normalized;
        }
        let folded = self.replace(&normalized);
        if folded.is_empty() { normalized } else { Cow::Owned(folded.nfc().collect()) }
    }

    /// `text` with each variant replaced.
    pub(super) fn replace(&self, text: &str) -> String {
        let mut folded = String::with_capacity(text.len());
        for (offset, c) in text.char_indices() {
            let is_accent = STRESS_MARKS.contains(&c) && !folded.ends_with(is_cyrillic);
            match self.replacements.get(&c).filter(|_| !is_accent) {
                Some(_)
                    if c == 'Œ'
                        && text[offset + c.len_utf8()..].starts_with(char::is_lowercase) =>
                {
                    folded.push_str("Oe")
                }
                Some(replacement) => folded.push_str(replacement),
                None => folded.push(c),
            }
        }
        folded
    }
}

fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{52f}')
}

impl Store for Folding {
    type Stored = stored::Folding;

    fn store(&self) -> Self::Stored {
        stored::Folding(self.replacements.iter().map(|(&c, text)| (c, text.to_string())).collect())
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let is_sound = |(c, text): &(char, String)| {
            (*c == '`' || !c.is_ascii())
                && text.len() <= MAX_REPLACEMENT_BYTES
                && !text.contains(|c: char| c.is_control() || c.is_whitespace())
        };
        require(stored.0.iter().all(is_sound), "the spelling variants are invalid")?;
        Ok(Self::new(stored.0.into_iter().map(|(c, text)| (c, text.into())).collect()))
    }
}
