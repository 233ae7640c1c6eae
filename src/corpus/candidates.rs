//! The tagger's best few tags for a word, among which a parser may choose.

use std::sync::Arc;

use super::sentence::{Candidate, Candidates};
use super::{Sentence, Word};

/// The most candidates of a word. They have ranks from 0, and the tagger's own choice has rank 0.
pub(crate) const MAX_CANDIDATES: u8 = 3;
/// The numbers that are left free between the readings of one rank and those of the next. A template reaches
/// fewer words past the end of the sentence.
const GAP: u32 = 16;

/// The error of a candidate with the wrong UPOS. It is more than any number of wrong features.
const WRONG_UPOS: u32 = 1000;

/// A *reading* is a word with one of its candidates, as one number. That of rank 0 is the word's position.
#[derive(Clone, Copy)]
pub(crate) struct Readings {
    stride: u32,
}

impl Readings {
    pub(crate) fn of(words: usize) -> Self {
        Self { stride: words as u32 + GAP }
    }

    #[inline]
    pub(crate) fn number(self, position: u32, rank: u8) -> u32 {
        position + u32::from(rank) * self.stride
    }

    /// The position and the rank of a reading. The position may lie past the sentence.
    pub(crate) fn split(self, reading: u32) -> (u32, u8) {
        if reading < self.count() {
            (reading % self.stride, (reading / self.stride) as u8)
        } else {
            (reading, 0)
        }
    }

    /// All readings are below this number.
    pub(crate) fn count(self) -> u32 {
        self.number(0, MAX_CANDIDATES)
    }
}

impl Word {
    /// Its candidates, the best first. There are none if the tagger has no doubt, or was not asked.
    pub(crate) fn candidates(&self) -> &[Candidate] {
        self.candidates.as_ref().map_or(&[], |candidates| &candidates.list)
    }

    /// Adds the next best candidate. The first is made of the word's own columns.
    pub(crate) fn add_candidate(&mut self, candidate: Candidate) {
        let [lemma, upos, xpos, feats] =
            [&self.lemma, &self.upos, &self.xpos, &self.feats].map(Clone::clone);
        let own = || Candidates {
            list: vec![Candidate { lemma, upos, xpos, feats, cost: 0, error: 0 }],
            chosen: 0,
        };
        Arc::make_mut(self.candidates.get_or_insert_with(|| own().into())).list.push(candidate);
    }

    /// The UPOS of the candidate of this rank. A word without candidates has its own at rank 0.
    pub(crate) fn candidate_upos(&self, rank: u8) -> Option<&str> {
        let listed = self.candidates().get(usize::from(rank)).map(|it| it.upos.as_str());
        listed.or((rank == 0).then_some(&self.upos))
    }

    pub(crate) fn chosen_rank(&self) -> u8 {
        self.candidates.as_ref().map_or(0, |candidates| candidates.chosen)
    }

    /// Gives the word the tags and the lemma of a candidate, if it has one of this rank.
    pub(crate) fn choose(&mut self, rank: u8) {
        let is_new =
            |it: &&mut Arc<Candidates>| it.chosen != rank && usize::from(rank) < it.list.len();
        let Some(candidates) = self.candidates.as_mut().filter(is_new).map(Arc::make_mut) else {
            return;
        };
        let Candidate { lemma, upos, xpos, feats, .. } = candidates.list[usize::from(rank)].clone();
        (self.lemma, self.upos, self.xpos, self.feats, candidates.chosen) =
            (lemma, upos, xpos, feats, rank);
    }

    /// The key by which ranks are sorted, from the one that agrees best with the gold tag. Of two that agree as well, the tagger's favourite is first.
    pub(crate) fn order_of_rank(&self, rank: u8) -> (u32, u8) {
        (self.candidates().get(usize::from(rank)).map_or(u32::MAX, |it| it.error), rank)
    }

    /// How the candidate of this rank differs from the first: in its UPOS, or else in its features or its XPOS.
    pub(crate) fn contrast(&self, rank: u8) -> Option<String> {
        let (first, other) =
            (self.candidates().first()?, self.candidates().get(usize::from(rank))?);
        Some(if first.upos != other.upos {
            format!("{}>{}", first.upos, other.upos)
        } else if first.feats != other.feats {
            let [lost, gained] = [(first, other), (other, first)].map(|(one, two)| {
                Vec::from_iter(missing_features(&one.feats, &two.feats)).join("|")
            });
            format!("{lost}>{gained}")
        } else {
            format!("{}>{}", first.xpos, other.xpos)
        })
    }
}

/// The features among `feats` that `other` lacks.
fn missing_features<'a>(feats: &'a str, other: &'a str) -> impl Iterator<Item = &'a str> {
    feats.split('|').filter(|&feature| other.split('|').all(|it| it != feature))
}

impl Sentence {
    pub(crate) fn has_candidates(&self) -> bool {
        self.words.iter().any(|word| word.candidates.is_some())
    }

    /// Notes how far each candidate is from the tag of the same word in `gold`.
    pub(crate) fn grade_candidates(&mut self, gold: &Self) {
        for (word, gold) in
            self.words.iter_mut().zip(&gold.words).filter(|(_, gold)| gold.upos != "_")
        {
            for candidate in word.candidates.iter_mut().flat_map(|it| &mut Arc::make_mut(it).list) {
                let features = missing_features(&candidate.feats, &gold.feats)
                    .chain(missing_features(&gold.feats, &candidate.feats));
                candidate.error = match candidate.upos == gold.upos {
                    true => features.count() as u32 + u32::from(candidate.xpos != gold.xpos),
                    false => WRONG_UPOS,
                };
            }
        }
    }

    pub(crate) fn drop_candidates(&mut self) {
        self.words.iter_mut().for_each(|word| word.candidates = None);
    }
}
