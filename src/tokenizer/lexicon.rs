//! What is known of a sequence of pre-tokens: whether the treebank has it as a token, with which tags,
//! and how the treebank and plain text use it.

use hashbrown::HashMap;

use super::pretokenize::{Class, scan_all};
use super::usage::{Case, Usage};
use crate::corpus::Word;
use crate::corpus::ud::UPOS;
use crate::hash;

const TOKEN: u8 = 1;
const FINITE: u8 = 2;
const SEEN_LOWER: u8 = 4;
const SEEN_UPPER: u8 = 8;
/// A shift, not a mask: the bits of `flags` from this one up hold [`TokenInfo::longer`].
const LONGER_SHIFT: u8 = 4;

/// What training showed of a sequence of pre-tokens. It is all zeros for an unknown sequence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TokenInfo {
    pub(super) flags: u8,
    pub(super) tag: u8,
    /// A hash of the UPOS with the case, mood and the like.
    pub(super) inflection: u8,
    pub(super) usage: Usage,
}

impl TokenInfo {
    pub(super) fn of(word: &Word) -> Self {
        let small = |hash: u64| 32 + (hash % 224) as u8;
        let upos = hash::text(&word.upos);
        let known = UPOS.iter().position(|tag| *tag == word.upos);
        let inflection = ["Case", "Mood", "Person", "PronType", "VerbForm"]
            .iter()
            .fold(upos, |sum, name| hash::combine(sum, word.feature(name).map_or(0, hash::text)));
        let finite = matches!(word.upos(), "VERB" | "AUX")
            && word.feature("VerbForm").is_none_or(|form| form == "Fin");
        Self {
            flags: TOKEN | if finite { FINITE } else { 0 },
            tag: known.map_or(small(upos), |index| index as u8 + 1),
            inflection: small(inflection),
            usage: Usage::default(),
        }
    }

    /// Bit 0 is set if the sequence is a known token, and bit 1 if it starts a longer token.
    pub(super) fn status(self) -> u8 {
        self.flags & TOKEN | u8::from(self.longer() > 0) << 1
    }

    /// The most pre-tokens that follow this sequence in a known token.
    pub(super) fn longer(self) -> u8 {
        self.flags >> LONGER_SHIFT
    }

    /// The flags for a token that was seen in lower case, and seen capitalised inside a sentence.
    pub(super) fn casing(self) -> u8 {
        self.flags & (SEEN_LOWER | SEEN_UPPER)
    }

    pub(super) fn is_finite(self) -> bool {
        self.flags & FINITE != 0
    }

    pub(super) fn has_tag(self, tags: &[&str]) -> bool {
        UPOS.get(usize::from(self.tag).wrapping_sub(1)).is_some_and(|tag| tags.contains(tag))
    }

    pub(super) fn is_function_word(self) -> bool {
        self.has_tag(&["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"])
    }

    /// How the word is written inside a sentence, by plain text or else by the treebank.
    pub(super) fn case(self) -> Case {
        match (self.usage.case(), self.casing()) {
            (Case::Unknown, SEEN_LOWER) => Case::Lower,
            (Case::Unknown, SEEN_UPPER) => Case::Upper,
            (Case::Unknown, 1..) => Case::Mixed,
            (case, _) => case,
        }
    }
}

/// Holds each known token, and each sequence of pre-tokens that starts one.
#[derive(Clone, Debug, Default)]
pub(super) struct TokenLexicon(pub(super) HashMap<u32, TokenInfo>);

impl TokenLexicon {
    /// The key of a sequence with one more pre-token. A single pre-token's key is its form.
    #[inline]
    pub(super) fn extend(key: u32, form: u32) -> u32 {
        (hash::mix(u64::from(key) << 32 | u64::from(form)) >> 32) as u32
    }

    /// The key of a word that is folded and in lower case.
    pub(super) fn key(word: &str) -> u32 {
        if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return hash::symbol(word);
        }
        let mut key = None;
        scan_all(word, |span| {
            let form = hash::symbol(span.text(word));
            key = Some(key.map_or(form, |key| Self::extend(key, form)));
        });
        key.unwrap_or(0)
    }

    pub(super) fn usage_mut(&mut self, key: u32) -> &mut Usage {
        &mut self.0.entry(key).or_default().usage
    }

    /// Gives the word `key` the tags of `info` if it has none, without making it a token.
    pub(super) fn add_tags(&mut self, key: u32, info: TokenInfo) {
        let known = self.0.entry(key).or_default();
        if known.tag == 0 {
            (known.tag, known.inflection) = (info.tag, info.inflection);
        }
    }

    /// Records that a token has `more` pre-tokens after the sequence `key`.
    pub(super) fn add_prefix(&mut self, key: u32, more: u8) {
        let info = self.0.entry(key).or_default();
        info.flags += more.saturating_sub(info.longer()) << LONGER_SHIFT;
    }

    /// Records the class of the first pre-token of an occurrence of the token `key`.
    pub(super) fn add_casing(&mut self, key: u32, class: Class, starts_sentence: bool) {
        self.0.entry(key).or_default().flags |= match class {
            Class::Lower => SEEN_LOWER,
            Class::Upper if !starts_sentence => SEEN_UPPER,
            _ => 0,
        };
    }

    /// Gives the token `key` the tags of `usual`, and keeps all else that is known of it.
    pub(super) fn set_tags(&mut self, key: u32, usual: TokenInfo) {
        let info = self.0.entry(key).or_default();
        *info = TokenInfo { flags: info.flags & !FINITE | usual.flags, usage: info.usage, ..usual };
    }

    #[inline]
    pub(super) fn get(&self, key: u32) -> TokenInfo {
        self.0.get(&key).copied().unwrap_or_default()
    }
}
