//! The tokens of the training data, as sequences of pre-tokens, with their usual tags.

use hashbrown::HashMap;

use super::window::{Piece, REACH, Window};
use crate::corpus::Word;
use crate::hash;

const UPOS: [&str; 17] = [
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
];
const TOKEN: u8 = 1;
const FINITE: u8 = 2;
const SEEN_LOWER: u8 = 4;
const SEEN_UPPER: u8 = 8;
/// The flags from this bit up hold the most pre-tokens that follow the sequence in a token.
const LONGER: u8 = 4;

/// All zeros for an unknown sequence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Entry {
    pub(super) flags: u8,
    pub(super) tag: u8,
    /// A hash of the tag with the case, mood and the like.
    pub(super) inflection: u8,
}

impl Entry {
    pub(super) fn of(word: &Word) -> Self {
        let small = |hash: u64| 32 + (hash % 224) as u8;
        let upos = hash::text(&word.upos);
        let known = UPOS.iter().position(|tag| *tag == word.upos);
        let inflection = ["Case", "Mood", "Person", "PronType", "VerbForm"]
            .iter()
            .fold(upos, |all, name| hash::combine(all, word.feature(name).map_or(0, hash::text)));
        let finite = matches!(word.upos(), "VERB" | "AUX")
            && word.feature("VerbForm").is_none_or(|form| form == "Fin");
        Self {
            flags: TOKEN | if finite { FINITE } else { 0 },
            tag: known.map_or(small(upos), |index| index as u8 + 1),
            inflection: small(inflection),
        }
    }

    /// Whether it is a token (1), the start of a longer one (2), or both.
    pub(super) fn status(self) -> u8 {
        self.flags & TOKEN | u8::from(self.longer() > 0) << 1
    }

    fn longer(self) -> u8 {
        self.flags >> LONGER
    }

    /// Whether it was seen in lower case, and whether capitalised inside a sentence.
    pub(super) fn casing(self) -> u8 {
        self.flags & (SEEN_LOWER | SEEN_UPPER)
    }

    pub(super) fn is_finite(self) -> bool {
        self.flags & FINITE != 0
    }
}

/// The lengths, in pre-tokens, of the longest known tokens around a boundary.
#[derive(Clone, Copy, Default)]
pub(super) struct Matches {
    /// Of one that ends at it.
    pub(super) before: u8,
    /// Of one that starts at it.
    pub(super) after: u8,
    /// Of one that spans it.
    pub(super) across: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lexicon(pub(super) HashMap<u32, Entry>);

impl Lexicon {
    /// The key of a sequence with one more pre-token. A single pre-token's key is its form.
    #[inline]
    pub(super) fn extend(key: u32, form: u32) -> u32 {
        (hash::mix(u64::from(key) << 32 | u64::from(form)) >> 32) as u32
    }

    /// Adds the tokens that end at the given pieces of a settled window.
    pub(super) fn with(
        &self,
        window: &Window,
        tokens: impl Iterator<Item = (usize, Entry)>,
    ) -> Self {
        use super::window::Class::{Lower, Upper};
        let (mut entries, mut counts) = (self.0.clone(), HashMap::new());
        for (last, entry) in tokens {
            let pieces = &window.pieces[window.token_start(last)..=last];
            let (key, first) = (window.pieces[last].history.token, &pieces[0]);
            if pieces.len() > REACH {
                continue;
            }
            for (more, piece) in (0..).zip(pieces.iter().rev()) {
                let entry = entries.entry(piece.history.token).or_default();
                entry.flags += (more.max(entry.longer()) - entry.longer()) << LONGER;
            }
            entries.entry(key).or_default().flags |= match first.class {
                Lower => SEEN_LOWER,
                Upper if first.history.length > 1 => SEEN_UPPER,
                _ => 0,
            };
            *counts.entry((key, entry)).or_insert(0u32) += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().map(|((key, e), n)| (key, n, e)).collect();
        counts.sort_unstable();
        for (key, _, usual) in counts {
            let entry = entries.entry(key).or_default();
            *entry = Entry { flags: entry.flags & !FINITE | usual.flags, ..usual };
        }
        Self(entries)
    }

    #[inline]
    pub(super) fn get(&self, key: u32) -> Entry {
        self.0.get(&key).copied().unwrap_or_default()
    }

    /// The known tokens around the boundary after the piece at `index`.
    pub(super) fn matches(&self, window: &Window, index: usize) -> Matches {
        let mut found = Matches::default();
        for start in 1 - REACH as isize..=1 {
            let reaches = |first: &&Piece| start + isize::from(first.entry.longer()) >= 0;
            let Some(first) = window.near(index, start).filter(reaches) else { continue };
            let (mut key, mut entry) = (first.form, first.entry);
            for end in start..start + REACH as isize {
                let longest = match (start, end) {
                    (1, _) => Some(&mut found.after),
                    (_, 0) => Some(&mut found.before),
                    (_, 1..) => Some(&mut found.across),
                    _ => None,
                };
                if let Some(longest) = longest.filter(|_| entry.flags & TOKEN != 0) {
                    *longest = (*longest).max((end - start + 1) as u8);
                }
                if entry.longer() == 0 || end == REACH as isize {
                    break;
                }
                let Some(next) = window.near(index, end + 1) else { break };
                key = Self::extend(key, next.form);
                entry = self.get(key);
            }
        }
        found
    }
}
