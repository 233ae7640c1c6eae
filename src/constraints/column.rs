//! The values of a word that a plan can read, and the sets that it looks them up in.

use std::borrow::Cow;

use compact_str::CompactString;
use hashbrown::HashSet;

use crate::corpus::Word;
use crate::corpus::ud::label_type;
use crate::template::Domain;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Column {
    Label,
    /// The label without its subtype.
    Relation,
    Upos,
    /// FORM, LEMMA, XPOS or FEATS, in the spelling of the rule language.
    Spelled(Domain),
    Feature(CompactString),
    Misc(CompactString),
}

/// A set of texts with a one-word Bloom filter, so that most look-ups that fail need no hash.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct TextSet {
    pub(super) texts: HashSet<CompactString>,
    /// The union of the [`Self::bit`] of each text.
    filter: u64,
}

impl TextSet {
    pub(super) fn of(text: CompactString) -> Self {
        Self { filter: Self::bit(&text), texts: HashSet::from_iter([text]) }
    }

    #[inline(always)]
    fn bit(text: &str) -> u64 {
        1 << ((usize::from(*text.as_bytes().first().unwrap_or(&0)) + 11 * text.len()) % 64)
    }

    pub(super) fn add(&mut self, other: Self) {
        self.filter |= other.filter;
        self.texts.extend(other.texts);
    }

    #[inline(always)]
    pub(super) fn contains(&self, text: &str) -> bool {
        self.filter & Self::bit(text) != 0 && self.texts.contains(text)
    }
}

/// The label of `word` without its subtype.
#[inline]
pub(super) fn relation(word: &Word) -> &str {
    label_type(word.deprel())
}

impl Column {
    /// Whether every word has a value in it.
    pub(super) fn is_total(&self) -> bool {
        matches!(self, Self::Label | Self::Upos | Self::Spelled(_))
    }

    /// Whether a tagger chooses its value.
    pub(super) fn is_tag(&self) -> bool {
        matches!(self, Self::Upos | Self::Spelled(_) | Self::Feature(_))
    }

    /// Whether `word` has a value in it that is one of `set`.
    pub(super) fn is_in(&self, word: &Word, set: &TextSet) -> bool {
        // All arms but the last only save time, on the commonest columns.
        match self {
            Self::Upos => set.contains(word.upos()),
            Self::Label => set.contains(word.deprel()),
            Self::Relation => matches!(relation(word), name if set.contains(name) && name != "_"),
            _ => self.of(word).is_some_and(|text| set.contains(&text)),
        }
    }

    pub(super) fn of<'w>(&self, word: &'w Word) -> Option<Cow<'w, str>> {
        Some(match self {
            Self::Label => word.deprel().into(),
            Self::Relation => Some(relation(word)).filter(|&name| name != "_")?.into(),
            Self::Upos => word.upos().into(),
            Self::Spelled(Domain::Lemma) => Domain::Lemma.spelling(&word.lemma),
            Self::Spelled(Domain::Xpos) => Domain::Xpos.spelling(&word.xpos),
            Self::Spelled(Domain::Feats) => Domain::Feats.spelling(&word.feats),
            Self::Spelled(domain) => domain.spelling(&word.form),
            Self::Feature(name) => Domain::Feats.spelling(word.feature(name)?),
            Self::Misc(name) => word.misc_field(name)?.into(),
        })
    }
}
