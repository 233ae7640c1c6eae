//! The perceptron updates of the two passes. Each reads its own earlier choices, not the gold tags.

use super::Settings;
use super::annotate::rescore;
use super::candidates::Candidate;
use super::context::{Context, Draft};
use super::lemmatizer::score;
use super::profile::Profile;
use super::tags::{Gold, TagId};
use super::templates::Split;
use super::trained::{Passes, Scheme};
use crate::linear::{Perceptron, Table, UNIT, Weights};
use crate::template::Keys;

pub(super) struct Learner<'a> {
    scheme: &'a Scheme,
    settings: &'a Settings,
    passes: Passes<Perceptron>,
    margin: i32,
    features: Features,
    scores: Vec<i32>,
}

#[derive(Default)]
struct Features {
    space: Keys,
    keys: Vec<u64>,
}

impl Features {
    fn of(&mut self, templates: &Split, context: &Context) -> &[u64] {
        self.keys.clear();
        for extractor in [&templates.own, &templates.around] {
            self.keys.extend_from_slice(extractor.keys(context, &mut self.space));
        }
        &self.keys
    }
}

impl<'a> Learner<'a> {
    pub(super) fn new(
        scheme: &'a Scheme,
        from: Option<&Passes<Table>>,
        settings: &'a Settings,
    ) -> Self {
        let passes = Passes {
            upos: Perceptron::starting_from(
                from.map(|old| &old.upos),
                scheme.anatomy.commonest.len(),
            ),
            parts: Perceptron::starting_from(
                from.map(|old| &old.parts),
                scheme.inventory.parts.len(),
            ),
            fit: Perceptron::starting_from(from.map(|old| &old.fit), 1),
            doubt: settings.doubt,
        };
        let margin = (settings.margin * UNIT as f32) as i32;
        Self { scheme, settings, passes, margin, features: Features::default(), scores: Vec::new() }
    }

    pub(super) fn freeze(&self) -> Passes<Table> {
        let Passes { upos, parts, fit, doubt } = &self.passes;
        let freeze = |weights: &Perceptron, prune| {
            weights.freeze_thinned(weights.finest_unit(), prune, prune / 2.0)
        };
        // The rows of the first pass are short, so it can keep more of them.
        let prune = self.settings.prune;
        let (upos, parts, fit) =
            (freeze(upos, prune / 2.0), freeze(parts, prune), freeze(fit, prune));
        Passes { upos, parts, fit, doubt: *doubt }
    }

    pub(super) fn learn(
        &mut self,
        profiles: &[Profile],
        sentence: &[(usize, Option<Gold>)],
        seed: u64,
    ) {
        let Passes { upos, parts, fit, .. } = &mut self.passes;
        for weights in [upos, parts, fit] {
            weights.tick();
            weights.drop_out(self.settings.dropout, seed);
        }
        let words: Vec<_> = sentence.iter().map(|&(place, _)| &profiles[place]).collect();
        let (mut drafts, mut draft_tags, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
        for &(_, gold) in sentence {
            let draft = self.draft(Context::new(self.scheme, &words, &[], &draft_tags), gold);
            drafts.push(draft);
            draft_tags.push(draft.best.0);
        }
        for (&(_, gold), draft) in sentence.iter().zip(drafts) {
            let context = Context::new(self.scheme, &words, &draft_tags, &chosen);
            chosen.push(self.choose(
                context,
                draft,
                gold.filter(|gold| gold.complete).map(|gold| gold.tag),
            ));
        }
    }

    fn draft(&mut self, context: Context, gold: Option<Gold>) -> Draft {
        let Self { scheme, passes, features, scores, .. } = self;
        let word = context.words[context.at];
        if word.has_one_upos() {
            return Draft { best: (word.candidates[0].tag, 0), second: None };
        }
        let keys = features.of(&scheme.templates.upos, &context);
        rescore(&passes.upos, keys, scores);
        word.add_prior(passes.upos.unit(), scores);
        let draft =
            Draft::choose(word.candidates.iter().map(|tag| (tag, scores[usize::from(tag.upos)])));
        let class = |tag: TagId| usize::from(scheme.anatomy.of(tag).upos);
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

    fn choose(&mut self, context: Context, draft: Draft, gold: Option<TagId>) -> TagId {
        let Self { scheme: Scheme { anatomy, templates, .. }, passes, features, scores, .. } = self;
        // The first pass is surer on training data than on new text, so its runner-up always competes.
        let rivals = [Some(draft.best.0), draft.second.map(|(tag, _)| tag), gold];
        let rivals = rivals.map(|tag| tag.map(|tag| anatomy.of(tag).upos));
        let open = context.words[context.at]
            .candidates
            .iter()
            .filter(|tag| rivals.contains(&Some(tag.upos)));
        if open.clone().nth(1).is_none() {
            return draft.best.0;
        }
        rescore(&passes.parts, features.of(&templates.parts, &context), scores);
        let shared = std::mem::take(&mut features.keys);
        let (mut right, mut wrong) = (None, None::<(&Candidate, i32)>);
        for candidate in open {
            let fit = score(&passes.fit, features.of(&templates.fit, &context.about(candidate)));
            let total = fit + anatomy.score(candidate.tag, scores);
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
                let (own, others) =
                    (&anatomy.of(candidate.tag).classes, &anatomy.of(other.tag).classes);
                for &class in own.iter().filter(|class| !others.contains(class)) {
                    passes.parts.update(&shared, class.into(), amount);
                }
                passes.fit.update(
                    features.of(&templates.fit, &context.about(candidate)),
                    0,
                    amount,
                );
            }
        }
        features.keys = shared;
        if right_score > rival_score { right.tag } else { rival.tag }
    }
}
