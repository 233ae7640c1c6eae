//! Gives templates their values for one word of a sentence that is being tagged.

use super::templates::FeatureSpace;
use super::vocabulary::{Address, Atom, TagSource};
use crate::linear::{Weights, lanes};
use crate::tagger::candidates::Candidate;
use crate::tagger::form_info::FormInfo;
use crate::tagger::inventory::TagId;
use crate::template::{ABSENT, Attribute, Valuation, WordSource};

/// How many words the addresses `previous` and `next` search.
const HORIZON: isize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) space: &'a FeatureSpace,
    pub(crate) words: &'a [&'a FormInfo],
    pub(crate) at: usize,
    /// A tag with the UPOS that the first pass chose, for each word that it has reached.
    pub(crate) drafts: &'a [TagId],
    /// The tags that the present pass chose for the words before `at`.
    pub(crate) chosen: &'a [TagId],
    pub(crate) candidate: Option<&'a Candidate>,
}

impl<'a> Context<'a> {
    /// The context of the first word that has no tag in `chosen`.
    pub(crate) fn new(
        space: &'a FeatureSpace,
        words: &'a [&'a FormInfo],
        drafts: &'a [TagId],
        chosen: &'a [TagId],
    ) -> Self {
        Self { space, words, at: chosen.len(), drafts, chosen, candidate: None }
    }

    pub(crate) fn with_candidate(self, candidate: &'a Candidate) -> Self {
        Self { candidate: Some(candidate), ..self }
    }

    /// The index of the word at `address`, which is out of bounds if there is no such word.
    #[inline(always)]
    fn find(&self, address: &Address) -> usize {
        match address {
            Address::Offset(offset) => self.at.wrapping_add_signed(*offset),
            Address::Nearest(direction, wanted) => self.nearest(*direction, wanted),
        }
    }

    fn nearest(&self, direction: isize, wanted: &[u32]) -> usize {
        let tags = if direction < 0 { self.chosen } else { self.drafts };
        let is_wanted = |&tag: &TagId| wanted.contains(&self.space.inventory.parts(tag).hashes.0);
        (1..=HORIZON)
            .map(|distance| self.at.wrapping_add_signed(direction * distance))
            .find(|&index| tags.get(index).is_none_or(is_wanted))
            .unwrap_or(usize::MAX)
    }

    #[inline(never)]
    fn rare_value(&self, atom: &Atom) -> u32 {
        let found = |address| Some(self.find(address)).filter(|&index| index < self.words.len());
        let value = match atom {
            Atom::Member(address, column) => found(address).and_then(|index| {
                let mut members = self.words[index].members.iter();
                members.find(|&&(set, _)| usize::from(set) == *column).map(|&(_, member)| member)
            }),
            Atom::Exists(address) => Some(found(address).is_some().into()),
            Atom::Id(address) => found(address).map(|index| index as u32 + 1),
            Atom::Distance(from, to) => {
                found(to).zip(found(from)).map(|(to, from)| to.wrapping_sub(from) as u32)
            }
            _ => None,
        };
        value.unwrap_or(ABSENT)
    }

    /// The row of a tag in the templates' table of tag attributes: its ID plus 1, or `u32::MAX` for none.
    #[inline(always)]
    fn row(&self, source: &TagSource) -> u32 {
        let tag = match source {
            TagSource::Chosen(address) => self.chosen.get(self.find(address)).copied(),
            TagSource::Draft(address) => self.drafts.get(self.find(address)).copied(),
            TagSource::Likely(address) => {
                self.words.get(self.find(address)).map(|word| word.candidates[0].tag)
            }
            TagSource::Candidate => self.candidate.map(|candidate| candidate.tag),
        };
        tag.map_or(u32::MAX, |tag| u32::from(tag) + 1)
    }
}

/// The kinds of rows of attributes, in the low byte of an address. The offset of the word is above it.
const OF_FORM: u32 = 0;
const OF_CHOSEN: u32 = 1;
const OF_DRAFT: u32 = 2;
const OF_LIKELY: u32 = 3;

impl Atom {
    pub(super) fn source(&self) -> Option<WordSource> {
        let (kind, address, &column) = match self {
            Self::Word(at, column) => (OF_FORM, at, column),
            Self::Tag(TagSource::Chosen(at), column) => (OF_CHOSEN, at, column),
            Self::Tag(TagSource::Draft(at), column) => (OF_DRAFT, at, column),
            Self::Tag(TagSource::Likely(at), column) => (OF_LIKELY, at, column),
            _ => return None,
        };
        let &Address::Offset(offset) = address else { return None };
        // The first attribute of a tag is its UPOS.
        let attribute = match (kind, column) {
            (OF_FORM, _) => Attribute::Form,
            (_, 0) => Attribute::Upos,
            _ => Attribute::Feats,
        };
        let (address, column) = ((offset as u32) << 8 | kind, column as u16);
        Some(WordSource { address, column, detail: attribute.detail() })
    }
}

impl Valuation<Atom> for Context<'_> {
    #[inline(always)]
    fn words<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        let (&Self { words, at, drafts, chosen, .. }, tags) =
            (self, self.space.templates.tags.rows());
        let absent = &self.space.templates.no_word[..];
        move |address| {
            let index = at.wrapping_add_signed((address as i32 >> 8) as isize);
            let tag = match address & 0xff {
                OF_FORM => return words.get(index).map_or(absent, |word| &word.values),
                OF_CHOSEN => chosen.get(index).copied(),
                OF_DRAFT => drafts.get(index).copied(),
                _ => words.get(index).map(|word| word.candidates[0].tag),
            };
            tags(tag.map_or(u32::MAX, |tag| u32::from(tag) + 1))
        }
    }

    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        match atom {
            Atom::Word(address, column) => {
                self.words.get(self.find(address)).map_or(ABSENT, |word| word.values[*column])
            }
            Atom::Tag(source, column) => self.space.templates.tags.get(self.row(source), *column),
            Atom::TagEvidence(column) => {
                self.candidate.map_or(ABSENT, |tag| tag.values[*column].into())
            }
            Atom::Position => self.at as u32,
            Atom::Member(..) | Atom::Exists(_) | Atom::Id(_) | Atom::Distance(..) => {
                self.rare_value(atom)
            }
            Atom::Members(..) | Atom::Novel => ABSENT,
            Atom::LemmaEvidence(_) | Atom::LemmaSuffix(_) => ABSENT,
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, mut each: impl FnMut(u32)) {
        match atom {
            Atom::Members(address, column) => {
                let members =
                    self.words.get(self.find(address)).map_or(&[][..], |word| &word.members);
                let in_set = members.iter().filter(|&&(set, _)| usize::from(set) == *column);
                in_set.for_each(|&(_, member)| each(member));
            }
            Atom::Tag(source, _) => {
                let features = self.space.templates.tags.each_feature(self.row(source));
                features.iter().copied().for_each(each);
            }
            Atom::Novel => {
                let mut bits = self.candidate.map_or(0, |tag| u128::from_le_bytes(tag.novel));
                while bits != 0 {
                    each(bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
            _ => {}
        }
    }
}

/// Overwrites `scores` with the score of `keys` for each class.
#[inline]
pub(crate) fn score_into(weights: &impl Weights, keys: &[u64], scores: &mut Vec<i32>) {
    scores.clear();
    scores.resize(lanes(weights.width()), 0);
    weights.add(keys, scores);
}

/// The score of `keys` under weights that have a single class.
#[inline]
pub(crate) fn single_score(weights: &impl Weights, keys: &[u64]) -> i32 {
    let mut scores = [0; lanes(1)];
    weights.add(keys, &mut scores);
    scores[0]
}
