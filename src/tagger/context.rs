//! One decision in a sentence, as templates read it.

use super::candidates::Candidate;
use super::lemmatizer::Proposal;
use super::profile::Profile;
use super::tags::TagId;
use super::trained::Scheme;
use super::vocabulary::{Atom, Owner, Place};
use crate::hash;
use crate::template::{ABSENT, Source};

/// How far `previous` and `next` look.
const HORIZON: isize = 8;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) scheme: &'a Scheme,
    pub(super) words: &'a [&'a Profile],
    pub(super) at: usize,
    /// A tag with the UPOS that the first pass chose, for each word that it has reached.
    pub(super) drafts: &'a [TagId],
    /// The tags that the present pass chose for the words before `at`.
    pub(super) chosen: &'a [TagId],
    pub(super) candidate: Option<&'a Candidate>,
    pub(super) lemma: Option<&'a Proposal>,
}

impl<'a> Context<'a> {
    /// The decision on the word after those that have a tag in `chosen`.
    pub(super) fn new(
        scheme: &'a Scheme,
        words: &'a [&'a Profile],
        drafts: &'a [TagId],
        chosen: &'a [TagId],
    ) -> Self {
        Self { scheme, words, at: chosen.len(), drafts, chosen, candidate: None, lemma: None }
    }

    pub(super) fn about(self, candidate: &'a Candidate) -> Self {
        Self { candidate: Some(candidate), ..self }
    }

    /// The index of a word, which is past the end if there is none.
    #[inline(always)]
    fn find(&self, place: &Place) -> usize {
        match place {
            Place::Offset(offset) => self.at.wrapping_add_signed(*offset),
            Place::Nearest(direction, wanted) => self.nearest(*direction, wanted),
        }
    }

    fn nearest(&self, direction: isize, wanted: &[u32]) -> usize {
        let tags = if direction < 0 { self.chosen } else { self.drafts };
        let is_wanted = |&tag: &TagId| wanted.contains(&self.scheme.anatomy.of(tag).symbols.0);
        (1..=HORIZON)
            .map(|distance| self.at.wrapping_add_signed(direction * distance))
            .find(|&index| tags.get(index).is_none_or(is_wanted))
            .unwrap_or(usize::MAX)
    }

    /// A tag's row among the columns of all tags.
    #[inline(always)]
    fn row(&self, owner: &Owner) -> u32 {
        let tag = match owner {
            Owner::Chosen(place) => self.chosen.get(self.find(place)).copied(),
            Owner::Draft(place) => self.drafts.get(self.find(place)).copied(),
            Owner::Likely(place) => {
                self.words.get(self.find(place)).map(|word| word.candidates[0].tag)
            }
            Owner::Candidate => self.candidate.map(|candidate| candidate.tag),
        };
        tag.map_or(u32::MAX, |tag| u32::from(tag) + 1)
    }
}

impl Source<Atom> for Context<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        match atom {
            Atom::Word(place, column) => {
                self.words.get(self.find(place)).map_or(ABSENT, |word| word.values[*column])
            }
            Atom::Tag(owner, column) => self.scheme.templates.tags.get(self.row(owner), *column),
            Atom::Support(column) => {
                self.candidate.map_or(ABSENT, |tag| tag.support[*column].into())
            }
            Atom::Clue(column) => self.lemma.map_or(ABSENT, |lemma| lemma.clues[*column]),
            Atom::LemmaSuffix(length) => self.lemma.map_or(ABSENT, |lemma| {
                let last = lemma.text.chars().rev().take(*length);
                last.fold(0, |state, c| hash::combine(state, c.into())) as u32
            }),
            Atom::Position => self.at as u32,
            Atom::Members(..) | Atom::Novel => ABSENT,
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, mut each: impl FnMut(u32)) {
        match atom {
            Atom::Members(place, column) => {
                let members =
                    self.words.get(self.find(place)).map_or(&[][..], |word| &word.members);
                let own = members.iter().filter(|&&(set, _)| usize::from(set) == *column);
                own.for_each(|&(_, member)| each(member));
            }
            Atom::Tag(owner, _) => {
                self.scheme
                    .templates
                    .tags
                    .each_feature(self.row(owner))
                    .iter()
                    .copied()
                    .for_each(each);
            }
            Atom::Novel => {
                let mut bits = self.candidate.map_or(0, Candidate::novel);
                while bits != 0 {
                    each(bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
            _ => {}
        }
    }
}

/// The best two UPOS of a word after the first pass, each as one of its tags with its score.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub(super) best: (TagId, i32),
    pub(super) second: Option<(TagId, i32)>,
}

impl Draft {
    /// `scored` is not empty, and gives the same score to all tags of one UPOS.
    #[inline]
    pub(super) fn choose<'a>(mut scored: impl Iterator<Item = (&'a Candidate, i32)>) -> Self {
        let mut best = scored.next().expect("every word has a candidate");
        let mut second: Option<(&Candidate, i32)> = None;
        for other in scored {
            if other.1 > best.1 {
                second = Some(std::mem::replace(&mut best, other));
            } else if other.0.upos != best.0.upos && second.is_none_or(|(_, score)| other.1 > score)
            {
                second = Some(other);
            }
        }
        let tag = |(candidate, score): (&Candidate, i32)| (candidate.tag, score);
        Self { best: tag(best), second: second.map(tag) }
    }
}
