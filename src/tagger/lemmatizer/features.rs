//! Extracts the features by which candidate lemmas are ranked.

use super::candidates::LemmaCandidate;
use crate::hash;
use crate::tagger::candidates::Candidate;
use crate::tagger::features::{Atom, Context, FeatureSpace};
use crate::tagger::form_info::FormInfo;
use crate::tagger::inventory::TagId;
use crate::template::{Keys, Valuation};

/// What the `lemma:` templates read: a word on its own, its tag and a candidate lemma.
struct LemmaContext<'a>(Context<'a>, &'a LemmaCandidate);

impl Valuation<Atom> for LemmaContext<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        let Self(context, lemma) = self;
        match *atom {
            Atom::LemmaEvidence(column) => lemma.values[column],
            Atom::LemmaSuffix(length) => {
                let last = lemma.text.chars().rev().take(length);
                last.fold(0, |state, c| hash::combine(state, c.into())) as u32
            }
            _ => context.value(atom),
        }
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        self.0.values(atom, each);
    }
}

impl LemmaCandidate {
    /// The features of this lemma for `word` with `tag`.
    pub(crate) fn keys<'k>(
        &self,
        space: &FeatureSpace,
        word: &FormInfo,
        tag: TagId,
        buffer: &'k mut Keys,
    ) -> &'k [u64] {
        let (words, candidate) = ([word], Candidate { tag, ..Candidate::default() });
        let context = Context::new(space, &words, &[], &[]).with_candidate(&candidate);
        space.templates.lemma.keys(&LemmaContext(context, self), buffer)
    }
}
