//! The other tags that a word could have got, and how much worse each scores. A tree that breaks a
//! constraint is often right, and the tag wrong.

use super::features::{Context, score_into, single_score};
use super::form_info::FormInfo;
use super::inventory::TagId;
use super::neural::TAGS;
use super::trained::Tagger;
use super::worker::Worker;
use crate::corpus::{Sentence, Word};
use crate::lexicon::Clusters;
use crate::linear::Weights;
use crate::neural::NetworkOutput;
use crate::template::Keys;

/// A tag is scored with this many words of context on each side, which is more than templates read.
const CONTEXT: usize = 12;
/// A network offers its best tags, up to this many.
const NETWORK_TAGS: usize = 16;
/// How many perceptron updates one nat of a network is worth.
const UPDATES_PER_NAT: f32 = 20.0;

/// The alternatives to the tags of one sentence.
pub(crate) struct TagAlternatives<'a> {
    tagger: &'a Tagger,
    /// The output of the neural tagger's network, if that has chosen the tags.
    network: Option<&'a NetworkOutput>,
    clusters: &'a Clusters,
    worker: &'a mut Worker,
    /// Whether the worker has the forms of this sentence. They are looked up when first needed.
    has_forms: bool,
}

impl<'a> TagAlternatives<'a> {
    pub(crate) fn new(
        tagger: &'a Tagger,
        network: Option<&'a NetworkOutput>,
        clusters: &'a Clusters,
        worker: &'a mut Worker,
    ) -> Self {
        Self { tagger, network, clusters, worker, has_forms: false }
    }

    /// The candidate of `form` that is nearest to the tag that `word` has.
    fn present_tag(&self, word: &Word, form: &FormInfo) -> TagId {
        let distance = |&id: &TagId| {
            let tag = self.tagger.inventory().tags.get(id);
            [tag.upos != word.upos, tag.xpos != word.xpos, tag.feats != word.feats]
        };
        let tags = || form.candidates.iter().map(|candidate| candidate.tag);
        let same = tags().find(|id| form.candidates.len() == 1 || distance(id) == [false; 3]);
        same.or_else(|| tags().min_by_key(distance)).unwrap_or(0)
    }

    /// The tags of the word at `index` that agree with its `given` columns, and how many updates each
    /// trails the best by. Every call must be about the same `sentence`.
    pub(crate) fn costs(
        &mut self,
        sentence: &Sentence,
        index: usize,
        given: &Word,
    ) -> Vec<(TagId, f32)> {
        if !std::mem::replace(&mut self.has_forms, true) {
            self.worker.look_up(&self.tagger.0, sentence, self.clusters);
        }
        let mut scored = match self.network {
            Some(output) => {
                let scores = output.classes(TAGS, index).iter();
                (0..).zip(scores.map(|nats| nats * UPDATES_PER_NAT)).collect()
            }
            None if self.worker.form(index).candidates.len() == 1 => Vec::new(),
            None => self.linear_scores(sentence, index),
        };
        scored.retain(|&(id, _)| self.tagger.inventory().tags.get(id).agrees_with(given));
        scored.sort_by(|one, other| other.1.total_cmp(&one.1));
        if self.network.is_some() {
            scored.truncate(NETWORK_TAGS);
        }
        let top = scored.first().map_or(0.0, |&(_, score)| score);
        scored.into_iter().map(|(id, score)| (id, top - score)).collect()
    }

    /// The score of each candidate in both passes together, in updates, amid the present tags.
    fn linear_scores(&self, sentence: &Sentence, index: usize) -> Vec<(TagId, f32)> {
        let (space, passes) = (&self.tagger.0.space, &self.tagger.0.passes);
        let window = index.saturating_sub(CONTEXT)..sentence.words.len().min(index + CONTEXT + 1);
        let words: Vec<&FormInfo> = window.clone().map(|at| self.worker.form(at)).collect();
        let tag_at = |at| self.present_tag(&sentence.words[at], self.worker.form(at));
        let present: Vec<_> = window.clone().map(tag_at).collect();
        let (form, before) = (self.worker.form(index), &present[..index - window.start]);
        let (keys, mut upos, mut parts) = (&mut Keys::default(), Vec::new(), Vec::new());

        let (first, group) = (Context::new(space, &words, &[], before), &space.templates.upos);
        score_into(&passes.upos, group.local.keys(&first, keys), &mut upos);
        passes.upos.add(group.nonlocal.whole().keys(&first, keys), &mut upos);
        form.add_prior(passes.upos.unit(), &mut upos);
        let second = Context::new(space, &words, &present, before);
        let group = &space.templates.parts;
        score_into(&passes.parts, group.local.keys(&second, keys), &mut parts);
        passes.parts.add(group.nonlocal.whole().keys(&second, keys), &mut parts);

        let scored = form.candidates.iter().map(|candidate| {
            let (context, group) = (second.with_candidate(candidate), &space.templates.joint);
            let joint = single_score(&passes.joint, group.local.keys(&context, keys))
                + single_score(&passes.joint, group.nonlocal.whole().keys(&context, keys));
            let score = upos[usize::from(candidate.upos)] as f32 / passes.upos.unit()
                + space.inventory.score(candidate.tag, &parts) as f32 / passes.parts.unit()
                + joint as f32 / passes.joint.unit();
            (candidate.tag, score)
        });
        scored.collect()
    }

    /// Gives `word`, which is at `index`, a tag from [`Self::costs`]. Unless `given` has a lemma, it gets a new one too.
    pub(crate) fn retag(&mut self, index: usize, id: TagId, given: &Word, word: &mut Word) {
        let tag = self.tagger.inventory().tags.get(id);
        [word.upos, word.xpos, word.feats] = [&tag.upos, &tag.xpos, &tag.feats].map(Into::into);
        if given.lemma == "_" {
            word.lemma = self.worker.lemma(&self.tagger.0, index, word, id).unwrap_or("_".into());
        }
    }
}
