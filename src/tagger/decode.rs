//! The two greedy passes from left to right. The first drafts the UPOS of each word. The second
//! sees the whole draft, chooses whole tags, and may overturn a UPOS that won narrowly.

use std::cell::Cell;

use compact_str::CompactString;

use super::candidates::Candidate;
use super::features::{Atom, Context, FeatureSpace, score_into, single_score};
use super::form_info::FormInfo;
use super::inventory::TagId;
use crate::linear::{WeightTable, Weights};
use crate::template::{Extractor, Keys};

/// The weights of the two passes, named after the groups of templates that feed them.
pub(super) struct Passes<W> {
    pub(super) upos: W,
    pub(super) parts: W,
    pub(super) joint: W,
    /// The second pass reconsiders a UPOS whose lead in the first pass, in updates, is below this.
    pub(super) doubt: f32,
}

/// The best two UPOS of a word after the first pass, each as a tag with that UPOS and its score.
#[derive(Clone, Copy)]
pub(super) struct DraftUpos {
    pub(super) best: (TagId, i32),
    pub(super) second: Option<(TagId, i32)>,
}

impl DraftUpos {
    /// `scored` is not empty, and gives the same score to all tags of one UPOS.
    #[inline]
    pub(super) fn choose<'a>(mut scored: impl Iterator<Item = (&'a Candidate, i32)>) -> Self {
        let mut best = scored.next().expect("every word has a candidate");
        let mut second: Option<(&Candidate, i32)> = None;
        for other @ (candidate, score) in scored {
            if score > best.1 {
                second = Some(std::mem::replace(&mut best, other));
            } else if candidate.upos != best.0.upos && second.is_none_or(|(_, old)| score > old) {
                second = Some(other);
            }
        }
        let tag = |(candidate, score): (&Candidate, i32)| (candidate.tag, score);
        Self { best: tag(best), second: second.map(tag) }
    }
}

/// A candidate's scores from the templates that read only the word itself, each computed lazily.
#[derive(Clone, Default)]
struct LocalScores {
    upos: Cell<Option<i32>>,
    parts: Cell<Option<i32>>,
    joint: Cell<Option<i32>>,
}

pub(super) struct CachedForm {
    pub(super) info: FormInfo,
    scores: Vec<LocalScores>,
    /// The lemma that was chosen for this form with each tag.
    pub(super) lemmas: Vec<(TagId, CompactString)>,
}

impl CachedForm {
    pub(super) fn new(info: FormInfo) -> Self {
        let scores = vec![LocalScores::default(); info.candidates.len()];
        Self { info, scores, lemmas: Vec::new() }
    }

    /// Drops the cached scores, as is necessary when the weights change.
    pub(super) fn clear_scores(&mut self) {
        self.scores.fill(LocalScores::default());
    }

    /// The candidates whose bits are set in `allowed`.
    fn allowed(&self, allowed: u64) -> impl Iterator<Item = (&Candidate, &LocalScores)> + Clone {
        let pairs = self.info.candidates.iter().zip(&self.scores).enumerate();
        pairs.filter(move |(index, _)| allowed >> index & 1 == 1).map(|(_, pair)| pair)
    }
}

/// What both passes read while they tag one sentence.
struct Input<'a> {
    space: &'a FeatureSpace,
    passes: &'a Passes<WeightTable>,
    words: &'a [&'a FormInfo],
}

/// Runs the two passes, and keeps their buffers from sentence to sentence.
#[derive(Default)]
pub(super) struct Decoder {
    keys: Keys,
    scores: Vec<i32>,
    drafts: Vec<DraftUpos>,
    draft_tags: Vec<TagId>,
    /// The tag of each word, from the last call of [`Self::decode`].
    pub(super) chosen: Vec<TagId>,
}

impl Decoder {
    /// The tag of each word. A word comes with a bit mask of the candidates that it may take.
    pub(super) fn decode(
        &mut self,
        space: &FeatureSpace,
        passes: &Passes<WeightTable>,
        forms: &[(&CachedForm, u64)],
    ) -> &[TagId] {
        let words: Vec<_> = forms.iter().map(|(form, _)| &form.info).collect();
        let input = Input { space, passes, words: &words };
        self.drafts.clear();
        self.draft_tags.clear();
        self.chosen.clear();
        for &(form, allowed) in forms {
            let draft = self.first_pass(&input, form, allowed);
            self.drafts.push(draft);
            self.draft_tags.push(draft.best.0);
        }
        for &(form, allowed) in forms {
            let tag = self.second_pass(&input, form, allowed);
            self.chosen.push(tag);
        }
        &self.chosen
    }

    fn first_pass(&mut self, input: &Input, form: &CachedForm, allowed: u64) -> DraftUpos {
        let Input { space, passes, words } = *input;
        let Self { keys, scores, draft_tags, .. } = self;
        if form.info.has_one_upos() {
            return DraftUpos::choose(form.allowed(allowed).map(|(tag, _)| (tag, 0)).take(1));
        }
        let context = Context::new(space, words, &[], draft_tags);
        let templates = &space.templates.upos;
        if form.scores[0].upos.get().is_none() {
            score_into(&passes.upos, templates.local.keys(&context, keys), scores);
            form.info.add_prior(passes.upos.unit(), scores);
            for (candidate, cached) in form.allowed(u64::MAX) {
                cached.upos.set(Some(scores[usize::from(candidate.upos)]));
            }
        }
        score_into(&passes.upos, templates.nonlocal.keys(&context, keys), scores);
        DraftUpos::choose(form.allowed(allowed).map(|(candidate, cached)| {
            (candidate, scores[usize::from(candidate.upos)] + cached.upos.get().unwrap_or(0))
        }))
    }

    fn second_pass(&mut self, input: &Input, form: &CachedForm, allowed: u64) -> TagId {
        let Input { space, passes, words } = *input;
        let Self { keys, scores, drafts, draft_tags, chosen } = self;
        let (FeatureSpace { inventory, templates }, draft) = (space, drafts[chosen.len()]);
        let best = inventory.upos(draft.best.0);
        let lead_over = |score: i32| (draft.best.1 - score) as f32 / passes.upos.unit();
        let second = draft.second.map(|(tag, score)| (inventory.upos(tag), lead_over(score)));
        let second = second.filter(|&(_, lead)| lead < passes.doubt);
        let (other, lead) = second.unwrap_or((best, 0.0));
        let eligible =
            form.allowed(allowed).filter(|(tag, _)| tag.upos == best || tag.upos == other);
        if eligible.clone().nth(1).is_none() {
            return draft.best.0;
        }
        let context = Context::new(space, words, draft_tags, chosen);
        if form.scores[0].parts.get().is_none() {
            score_into(&passes.parts, templates.parts.local.keys(&context, keys), scores);
            for (candidate, cached) in form.allowed(u64::MAX) {
                cached.parts.set(Some(inventory.score(candidate.tag, scores)));
            }
        }
        score_into(&passes.parts, templates.parts.nonlocal.keys(&context, keys), scores);
        let mut winner = (f32::MIN, draft.best.0);
        for (candidate, cached) in eligible {
            let context = context.with_candidate(candidate);
            let mut score =
                |group: &Extractor<Atom>| single_score(&passes.joint, group.keys(&context, keys));
            let local = cached.joint.get().unwrap_or_else(|| score(&templates.joint.local));
            cached.joint.set(Some(local));
            let joint = local + score(&templates.joint.nonlocal);
            let parts = inventory.score(candidate.tag, scores) + cached.parts.get().unwrap_or(0);
            let penalty = if candidate.upos == best { 0.0 } else { lead };
            let total =
                parts as f32 / passes.parts.unit() + joint as f32 / passes.joint.unit() - penalty;
            if total > winner.0 {
                winner = (total, candidate.tag);
            }
        }
        winner.1
    }
}
