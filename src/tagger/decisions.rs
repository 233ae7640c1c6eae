//! What each of the two passes has to choose between at one word.

use super::cached_form::CachedForm;
use super::features::{Atom, Context};
use super::inventory::TagId;
use crate::linear::{Decision, Lead};
use crate::template::Valuation;

/// A word whose `choices` are scored in its `context`.
pub(super) struct WordDecision<'a, C> {
    pub(super) context: Context<'a>,
    pub(super) choices: C,
}

pub(super) trait Choices {
    /// The best choice, given the score of each class from the templates that read other words.
    fn lead(&self, context: &Context, scores: &[i32]) -> Lead;
}

/// The candidates of `form` in `mask`, each of which stands for its UPOS.
pub(super) struct UposChoices<'a> {
    pub(super) form: &'a CachedForm,
    pub(super) mask: u64,
    /// The lead, in integer points, below which the second pass reconsiders the runner-up.
    pub(super) doubt: i32,
}

impl UposChoices<'_> {
    /// Each choice with its whole score.
    #[inline(always)]
    pub(super) fn totals<'a>(&'a self, scores: &'a [i32]) -> impl Iterator<Item = (TagId, i32)> {
        let scored = self.form.scored(self.mask);
        scored.map(|(it, local)| (it.tag, scores[usize::from(it.upos)] + local.upos.get()))
    }
}

impl Choices for UposChoices<'_> {
    #[inline]
    fn lead(&self, _: &Context, scores: &[i32]) -> Lead {
        Lead::of(self.totals(scores).map(|(tag, score)| (tag.into(), score)), self.doubt)
    }
}

/// A whole tag, with all of its score that is known before the templates that read other words.
#[derive(Clone, Copy)]
pub(super) struct TagChoice {
    pub(super) tag: TagId,
    /// In integer points of the weights of parts.
    pub(super) parts: i32,
    /// These two are in updates. The penalty is what its UPOS trailed by in the first pass.
    pub(super) joint: f32,
    pub(super) penalty: f32,
}

pub(super) struct TagChoices<'a> {
    pub(super) tags: &'a [TagChoice],
    /// The integer points of one update, in the weights of parts.
    pub(super) unit: f32,
}

impl TagChoices<'_> {
    /// Each choice with its whole score, in updates.
    #[inline(always)]
    pub(super) fn totals<'a>(
        &'a self,
        context: &'a Context,
        scores: &'a [i32],
    ) -> impl Iterator<Item = (TagId, f32)> {
        self.tags.iter().map(|&TagChoice { tag, parts, joint, penalty }| {
            let parts = parts + context.space.inventory.score(tag, scores);
            (tag, parts as f32 / self.unit + joint - penalty)
        })
    }
}

impl Choices for TagChoices<'_> {
    #[inline]
    fn lead(&self, context: &Context, scores: &[i32]) -> Lead {
        let totals = self.totals(context, scores);
        Lead::of(totals.map(|(tag, total)| (tag.into(), (total * self.unit) as i32)), 0)
    }
}

impl<C> Valuation<Atom> for WordDecision<'_, C> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        self.context.value(atom)
    }

    #[inline(always)]
    fn words<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        self.context.words()
    }

    #[inline(always)]
    fn values(&self, atom: &Atom, each: impl FnMut(u32)) {
        self.context.values(atom, each);
    }
}

impl<C: Choices> Decision<Atom> for WordDecision<'_, C> {
    fn may_skip(&self) -> bool {
        true
    }

    #[inline]
    fn lead(&self, scores: &[i32]) -> Lead {
        self.choices.lead(&self.context, scores)
    }
}
