//! The perceptron updates of the two passes. Each pass reads its own earlier choices, not the gold
//! tags, as it will when tagging.

use super::examples::ExampleWord;
use crate::linear::{Perceptron, UNIT, WeightTable, Weights};
use crate::tagger::candidates::Candidate;
use crate::tagger::decode::{DraftUpos, Passes};
use crate::tagger::features::{Context, FeatureSpace, TemplateGroups, score_into, single_score};
use crate::tagger::form_info::FormInfo;
use crate::tagger::inventory::{GoldTag, Inventory, TagId};
use crate::tagger::settings::Settings;
use crate::template::Keys;

pub(super) struct Learner<'a> {
    space: &'a FeatureSpace,
    settings: &'a Settings,
    passes: Passes<Perceptron>,
    margin: i32,
    features: KeyBuffer,
    scores: Vec<i32>,
}

#[derive(Default)]
struct KeyBuffer {
    buffer: Keys,
    keys: Vec<u64>,
}

impl KeyBuffer {
    fn of(&mut self, templates: &TemplateGroups, context: &Context) -> &[u64] {
        self.keys.clear();
        for extractor in [&templates.local, templates.nonlocal.whole()] {
            self.keys.extend_from_slice(extractor.keys(context, &mut self.buffer));
        }
        &self.keys
    }
}

impl<'a> Learner<'a> {
    pub(super) fn new(
        space: &'a FeatureSpace,
        from: Option<&Passes<WeightTable>>,
        settings: &'a Settings,
    ) -> Self {
        let Inventory { commonest, part_names, .. } = &space.inventory;
        let passes = Passes {
            upos: Perceptron::starting_from(from.map(|old| &old.upos), commonest.len()),
            parts: Perceptron::starting_from(from.map(|old| &old.parts), part_names.len()),
            joint: Perceptron::starting_from(from.map(|old| &old.joint), 1),
            doubt: settings.doubt,
        };
        let margin = (settings.margin * UNIT as f32) as i32;
        Self { space, settings, passes, margin, features: KeyBuffer::default(), scores: Vec::new() }
    }

    pub(super) fn freeze(&self) -> Passes<WeightTable> {
        let Passes { upos, parts, joint, doubt } = &self.passes;
        let freeze = |weights: &Perceptron, prune| {
            weights.freeze_thinned(weights.largest_scale(), prune, prune / 2.0)
        };
        // The first pass has few weights for each feature, so it can afford to keep more features.
        let prune = self.settings.prune;
        let (upos, parts, joint) =
            (freeze(upos, prune / 2.0), freeze(parts, prune), freeze(joint, prune));
        Passes { upos, parts, joint, doubt: *doubt }
    }

    /// Learns from a sentence, and returns the tags that were chosen for it meanwhile.
    pub(super) fn learn(
        &mut self,
        infos: &[FormInfo],
        sentence: &[ExampleWord],
        seed: u64,
    ) -> Vec<TagId> {
        let Passes { upos, parts, joint, .. } = &mut self.passes;
        for weights in [upos, parts, joint] {
            weights.tick();
            weights.drop_out(self.settings.dropout, seed);
        }
        let words: Vec<_> = sentence.iter().map(|&(id, _)| &infos[id]).collect();
        let (mut drafts, mut draft_tags, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
        for &(_, gold) in sentence {
            let draft = self.first_pass(Context::new(self.space, &words, &[], &draft_tags), gold);
            drafts.push(draft);
            draft_tags.push(draft.best.0);
        }
        for (&(_, gold), draft) in sentence.iter().zip(drafts) {
            let context = Context::new(self.space, &words, &draft_tags, &chosen);
            let gold = gold.filter(|gold| gold.complete).map(|gold| gold.tag);
            chosen.push(self.second_pass(context, draft, gold));
        }
        chosen
    }

    fn first_pass(&mut self, context: Context, gold: Option<GoldTag>) -> DraftUpos {
        let Self { space, passes, features, scores, .. } = self;
        let word = context.words[context.at];
        if word.has_one_upos() {
            return DraftUpos { best: (word.candidates[0].tag, 0), second: None };
        }
        let keys = features.of(&space.templates.upos, &context);
        score_into(&passes.upos, keys, scores);
        word.add_prior(passes.upos.unit(), scores);
        let is_first = |(index, tag): &(usize, &Candidate)| {
            word.candidates[..*index].iter().all(|earlier| earlier.upos != tag.upos)
        };
        let firsts = word.candidates.iter().enumerate().filter(is_first);
        let draft = DraftUpos::choose(firsts.map(|(_, it)| (it.tag, scores[usize::from(it.upos)])));
        let class = |tag: TagId| usize::from(space.inventory.upos(tag));
        if let Some(right) = gold.map(|gold| class(gold.tag))
            && let Some((rival, score)) =
                if class(draft.best.0) == right { draft.second } else { Some(draft.best) }
            && scores[right] <= score + self.margin
        {
            passes.upos.update(keys, right, UNIT);
            passes.upos.update(keys, class(rival), -UNIT);
        }
        draft
    }

    fn second_pass(&mut self, context: Context, draft: DraftUpos, gold: Option<TagId>) -> TagId {
        let Self { space, passes, features, scores, .. } = self;
        let FeatureSpace { inventory, templates } = space;
        // The first pass is more confident on training data than on new text, so here its runner-up
        // competes whatever `doubt` says.
        let rivals = [Some(draft.best.0), draft.second.map(|(tag, _)| tag), gold];
        let rivals = rivals.map(|tag| tag.map(|tag| inventory.upos(tag)));
        let candidates = context.words[context.at].candidates.iter();
        let eligible = candidates.filter(|tag| rivals.contains(&Some(tag.upos)));
        if eligible.clone().nth(1).is_none() {
            return draft.best.0;
        }
        score_into(&passes.parts, features.of(&templates.parts, &context), scores);
        let part_keys = std::mem::take(&mut features.keys);
        let (mut right, mut wrong) = (None, None::<(&Candidate, i32)>);
        for candidate in eligible {
            let keys = features.of(&templates.joint, &context.with_candidate(candidate));
            let total = single_score(&passes.joint, keys) + inventory.score(candidate.tag, scores);
            if Some(candidate.tag) == gold {
                right = Some((candidate, total));
            } else if wrong.is_none_or(|(_, best)| total > best) {
                wrong = Some((candidate, total));
            }
        }
        let Some((rival, rival_score)) = wrong else { return draft.best.0 };
        let Some((right, right_score)) = right else { return rival.tag };
        if right_score <= rival_score + self.margin {
            for (candidate, other, amount) in [(right, rival, UNIT), (rival, right, -UNIT)] {
                let others = &inventory.parts(other.tag).classes;
                let classes = inventory.parts(candidate.tag).classes.iter();
                for &class in classes.filter(|class| !others.contains(class)) {
                    passes.parts.update(&part_keys, class.into(), amount);
                }
                let keys = features.of(&templates.joint, &context.with_candidate(candidate));
                passes.joint.update(keys, 0, amount);
            }
        }
        features.keys = part_keys;
        if right_score > rival_score { right.tag } else { rival.tag }
    }
}
