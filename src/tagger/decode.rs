//! The two greedy passes from left to right. The first drafts the UPOS of each word. The second
//! sees the whole draft, chooses whole tags, and may overturn a UPOS that won narrowly.
//!
//! A pass goes through several sentences at once. In each round, every sentence moves on to its next word
//! that has a choice, and those words are scored together.

use std::ops::Range;

use super::cached_form::{CachedForm, bits};
use super::decisions::{TagChoice, TagChoices, UposChoices, WordDecision};
use super::features::{Atom, Context, FeatureSpace, score_into, single_score};
use super::form_info::FormInfo;
use super::inventory::TagId;
use crate::linear::{Scoring, WeightTable, Weights, lanes};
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
#[derive(Clone, Copy, Default)]
pub(super) struct DraftUpos {
    pub(super) best: (TagId, i32),
    pub(super) second: Option<(TagId, i32)>,
}

impl DraftUpos {
    /// `scored` is not empty, and has one tag for each UPOS.
    #[inline]
    pub(super) fn choose(mut scored: impl Iterator<Item = (TagId, i32)>) -> Self {
        let (mut best, mut second) = (scored.next().expect("every word has a candidate"), None);
        for other @ (_, score) in scored {
            if score > best.1 {
                second = Some(std::mem::replace(&mut best, other));
            } else if second.is_none_or(|(_, old)| score > old) {
                second = Some(other);
            }
        }
        Self { best, second }
    }
}

/// The sentences that are tagged together.
pub(super) struct Batch<'a> {
    pub(super) space: &'a FeatureSpace,
    pub(super) passes: &'a Passes<WeightTable>,
    /// The words of all sentences, each with a bit mask of the candidates that it may take.
    pub(super) forms: &'a [(&'a CachedForm, u64)],
    /// Where each sentence lies in `forms`.
    pub(super) sentences: &'a [Range<usize>],
}

/// A sentence that a pass has not finished, and the index of its next word.
type Cursor = (Range<usize>, usize);

/// Runs the two passes, and keeps their buffers from batch to batch.
#[derive(Default)]
pub(super) struct Decoder {
    keys: Keys,
    scores: Vec<i32>,
    /// The buffers and caches of each pass.
    pub(super) scoring: [Scoring; 2],
    drafts: Vec<DraftUpos>,
    draft_tags: Vec<TagId>,
    /// The choices of the words of one round of the second pass.
    choices: Vec<TagChoice>,
    /// The tag of each word, from the last call of [`Self::decode`].
    pub(super) chosen: Vec<TagId>,
    /// If it is `Some`, it gets the tags that were not chosen.
    pub(super) rivals: Option<Vec<LosingTag>>,
}

/// A tag that lost, by the index of its word in the batch, and by how many updates.
pub(super) struct LosingTag {
    pub(super) word: usize,
    pub(super) tag: TagId,
    pub(super) cost: f32,
}

/// The context of the word at a cursor. `drafts` is empty in the first pass.
#[inline]
fn context<'a>(
    space: &'a FeatureSpace,
    words: &'a [&'a FormInfo],
    [drafts, chosen]: [&'a [TagId]; 2],
    (sentence, at): &Cursor,
) -> Context<'a> {
    let drafts = drafts.get(sentence.clone()).unwrap_or_default();
    Context::new(space, &words[sentence.clone()], drafts, &chosen[sentence.start..*at])
}

impl Decoder {
    /// The tag of each word of the batch.
    pub(super) fn decode(&mut self, batch: &Batch) -> &[TagId] {
        let words: Vec<_> = batch.forms.iter().map(|(form, _)| &form.info).collect();
        self.drafts.resize(words.len(), DraftUpos::default());
        self.draft_tags.resize(words.len(), 0);
        self.chosen.resize(words.len(), 0);
        for round in [Self::first_round, Self::second_round] {
            let mut cursors =
                Vec::from_iter(batch.sentences.iter().map(|it| (it.clone(), it.start)));
            while !cursors.is_empty() {
                round(self, batch, &words, &mut cursors);
                cursors.iter_mut().for_each(|(_, at)| *at += 1);
            }
        }
        if let Some(rivals) = &mut self.rivals {
            // The second pass has not seen a UPOS that lost the first by much.
            for (word, draft) in self.drafts.iter().enumerate() {
                let lead = |(tag, score): (_, i32)| {
                    (tag, (draft.best.1 - score) as f32 / batch.passes.upos.unit())
                };
                let unseen = draft.second.map(lead).filter(|&(_, cost)| cost >= batch.passes.doubt);
                rivals.extend(unseen.map(|(tag, cost)| LosingTag { word, tag, cost }));
            }
        }
        &self.chosen
    }

    fn first_round(&mut self, batch: &Batch, words: &[&FormInfo], cursors: &mut Vec<Cursor>) {
        let (&Batch { space, passes, forms, .. }, templates) = (batch, &batch.space.templates.upos);
        let Self { keys, scores, scoring, drafts, draft_tags, .. } = self;
        let (doubt, mut choices) = ((passes.doubt * passes.upos.unit()) as i32, Vec::new());
        cursors.retain_mut(|(sentence, at)| {
            while *at < sentence.end {
                let (form, allowed) = forms[*at];
                let is_free = allowed == form.all();
                let mask =
                    if is_free { form.first_of_upos } else { form.first_of_each_upos(allowed) };
                if !mask.is_power_of_two() {
                    choices.push(UposChoices { form, mask, doubt });
                    return true;
                }
                draft_tags[*at] = form.info.candidates[mask.ilog2() as usize].tag;
                drafts[*at] = DraftUpos { best: (draft_tags[*at], 0), second: None };
                *at += 1;
            }
            false
        });
        let decisions = cursors.iter().zip(choices).map(|(cursor, choices)| {
            let (context, form) = (context(space, words, [&[], draft_tags], cursor), choices.form);
            if !form.has_scores[0].replace(true) {
                score_into(&passes.upos, templates.local.keys(&context, keys), scores);
                form.info.add_prior(passes.upos.unit(), scores);
                for (candidate, local) in form.scored(form.all()) {
                    local.upos.set(scores[usize::from(candidate.upos)]);
                }
            }
            WordDecision { context, choices }
        });
        let (decisions, lanes) = (Vec::from_iter(decisions), lanes(passes.upos.width()));
        scores.clear();
        scores.resize(decisions.len() * lanes, 0);
        templates.nonlocal.add(&passes.upos, &decisions, scores, &mut scoring[0]);
        for ((decision, scores), &(_, at)) in
            decisions.iter().zip(scores.chunks(lanes)).zip(&*cursors)
        {
            drafts[at] = DraftUpos::choose(decision.choices.totals(scores));
        }
        cursors.iter().for_each(|&(_, at)| draft_tags[at] = drafts[at].best.0);
    }

    fn second_round(&mut self, batch: &Batch, words: &[&FormInfo], cursors: &mut Vec<Cursor>) {
        let (&Batch { space, passes, .. }, mut ranges) = (batch, Vec::new());
        self.choices.clear();
        cursors.retain_mut(|cursor| {
            while cursor.1 < cursor.0.end {
                let start = self.choices.len();
                if self.list_tags(batch, words, cursor) {
                    ranges.push(start..self.choices.len());
                    return true;
                }
                self.chosen[cursor.1] = self.draft_tags[cursor.1];
                cursor.1 += 1;
            }
            false
        });
        let Self { scores, scoring, draft_tags, choices, chosen, rivals, .. } = self;
        let decisions = cursors.iter().zip(ranges).map(|(cursor, range)| WordDecision {
            context: context(space, words, [draft_tags, chosen], cursor),
            choices: TagChoices { tags: &choices[range], unit: passes.parts.unit() },
        });
        let (decisions, lanes) = (Vec::from_iter(decisions), lanes(passes.parts.width()));
        scores.clear();
        scores.resize(decisions.len() * lanes, 0);
        space.templates.parts.nonlocal.add(&passes.parts, &decisions, scores, &mut scoring[1]);
        let scored = decisions.iter().zip(scores.chunks(lanes)).zip(&*cursors);
        let winners = scored.map(|((decision, scores), &(_, word))| {
            let totals = || decision.choices.totals(&decision.context, scores);
            let best =
                totals().reduce(|best, other| if other.1 > best.1 { other } else { best })?;
            if let Some(rivals) = rivals {
                let others = totals().filter(|&(tag, _)| tag != best.0);
                rivals.extend(others.map(|(tag, total)| LosingTag {
                    word,
                    tag,
                    cost: best.1 - total,
                }));
            }
            Some(best)
        });
        for (winner, &(_, at)) in Vec::from_iter(winners).into_iter().zip(&*cursors) {
            chosen[at] = winner.map_or(draft_tags[at], |(tag, _)| tag);
        }
    }

    /// Adds to `choices` the tags that the word at `cursor` can still get, if there are several.
    #[inline]
    fn list_tags(&mut self, batch: &Batch, words: &[&FormInfo], cursor: &Cursor) -> bool {
        let (Batch { space, passes, .. }, (form, allowed)) = (batch, batch.forms[cursor.1]);
        if allowed.is_power_of_two() {
            return false;
        }
        let Self { keys, scores, drafts, draft_tags, choices, chosen, .. } = self;
        let (FeatureSpace { inventory, templates }, draft) = (space, drafts[cursor.1]);
        let best = inventory.upos(draft.best.0);
        let lead_over = |score: i32| (draft.best.1 - score) as f32 / passes.upos.unit();
        let second = draft.second.map(|(tag, score)| (inventory.upos(tag), lead_over(score)));
        let (other, lead) = second.filter(|&(_, lead)| lead < passes.doubt).unwrap_or((best, 0.0));
        let is_eligible = |index: usize| [best, other].contains(&form.info.candidates[index].upos);
        let eligible = bits(allowed).fold(0u64, |mask, it| mask | u64::from(is_eligible(it)) << it);
        if eligible.is_power_of_two() {
            return false;
        }
        let context = context(space, words, [draft_tags, chosen], cursor);
        if !form.has_scores[1].replace(true) {
            score_into(&passes.parts, templates.parts.local.keys(&context, keys), scores);
            for (candidate, local) in form.scored(form.all()) {
                local.parts.set(inventory.score(candidate.tag, scores));
            }
        }
        choices.extend(form.scored(eligible).map(|(candidate, local)| {
            let context = context.with_candidate(candidate);
            let mut score =
                |group: &Extractor<Atom>| single_score(&passes.joint, group.keys(&context, keys));
            let cached = local.joint.get().unwrap_or_else(|| score(&templates.joint.local));
            local.joint.set(Some(cached));
            let nonlocal = templates.joint.nonlocal.whole();
            let joint = cached + if nonlocal.is_empty() { 0 } else { score(nonlocal) };
            TagChoice {
                tag: candidate.tag,
                parts: local.parts.get(),
                joint: joint as f32 / passes.joint.unit(),
                penalty: if candidate.upos == best { 0.0 } else { lead },
            }
        }));
        true
    }
}
