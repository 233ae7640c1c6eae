//! Tags and lemmatizes sentences. All that depends on a form alone is computed once per thread.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use compact_str::CompactString;
use hashbrown::HashMap;

use super::candidates::Candidate;
use super::context::{Context, Draft};
use super::lemmatizer::{self, score};
use super::profile::{Profile, Scratch};
use super::rules::Spelling;
use super::tags::TagId;
use super::trained::{Model, Passes, Scheme, Tagger};
use crate::corpus::{Sentence, Word};
use crate::lexicon::Clusters;
use crate::linear::{Table, Weights, lanes};
use crate::template::Keys;

/// A cache with more forms, or more bytes of forms, is emptied before the next sentence.
const MAX_CACHED: (usize, usize) = (40_000, 1 << 20);

/// What the templates that read only the word itself give one of its candidates.
#[derive(Clone, Default)]
struct Own {
    upos: Cell<Option<i32>>,
    parts: Cell<Option<i32>>,
    fit: Cell<Option<i32>>,
}

/// A form's profile, with scores that are filled in when they are first needed.
pub(super) struct Form {
    profile: Profile,
    own: Vec<Own>,
    lemmas: Vec<(TagId, CompactString)>,
}

impl Form {
    pub(super) fn new(profile: Profile) -> Self {
        Self { own: vec![Own::default(); profile.candidates.len()], profile, lemmas: Vec::new() }
    }

    /// Drops the scores, for new weights.
    pub(super) fn forget(&mut self) {
        self.own.fill(Own::default());
    }

    /// The candidates whose bits are set in `allowed`.
    fn allowed(&self, allowed: u64) -> impl Iterator<Item = (&Candidate, &Own)> + Clone {
        let all = self.profile.candidates.iter().zip(&self.own).enumerate();
        all.filter(move |(index, _)| allowed >> index & 1 == 1).map(|(_, pair)| pair)
    }
}

/// Runs the two passes.
#[derive(Default)]
pub(super) struct Decoder {
    keys: Keys,
    scores: Vec<i32>,
    drafts: Vec<Draft>,
    draft_tags: Vec<TagId>,
    chosen: Vec<TagId>,
}

/// Scores `keys` into a cleared vector.
#[inline]
pub(super) fn rescore(weights: &impl Weights, keys: &[u64], scores: &mut Vec<i32>) {
    scores.clear();
    scores.resize(lanes(weights.width()), 0);
    weights.add(keys, scores);
}

impl Decoder {
    /// The tag of each word, which comes with a mask of the candidates that it may take.
    pub(super) fn decode(
        &mut self,
        scheme: &Scheme,
        passes: &Passes<Table>,
        forms: &[(&Form, u64)],
    ) -> &[TagId] {
        let words: Vec<_> = forms.iter().map(|(form, _)| &form.profile).collect();
        self.drafts.clear();
        self.draft_tags.clear();
        self.chosen.clear();
        for &(form, allowed) in forms {
            let draft = self.draft(scheme, passes, &words, form, allowed);
            self.drafts.push(draft);
            self.draft_tags.push(draft.best.0);
        }
        for &(form, allowed) in forms {
            let tag = self.choose(scheme, passes, &words, form, allowed);
            self.chosen.push(tag);
        }
        &self.chosen
    }

    fn draft(
        &mut self,
        scheme: &Scheme,
        passes: &Passes<Table>,
        words: &[&Profile],
        form: &Form,
        allowed: u64,
    ) -> Draft {
        let Self { keys, scores, draft_tags, .. } = self;
        if form.profile.has_one_upos() {
            return Draft::choose(
                form.allowed(allowed).map(|(candidate, _)| (candidate, 0)).take(1),
            );
        }
        let (context, templates) =
            (Context::new(scheme, words, &[], draft_tags), &scheme.templates.upos);
        if form.own[0].upos.get().is_none() {
            rescore(&passes.upos, templates.own.keys(&context, keys), scores);
            form.profile.add_prior(passes.upos.unit(), scores);
            for (candidate, own) in form.allowed(u64::MAX) {
                own.upos.set(Some(scores[usize::from(candidate.upos)]));
            }
        }
        rescore(&passes.upos, templates.around.keys(&context, keys), scores);
        Draft::choose(form.allowed(allowed).map(|(candidate, own)| {
            (candidate, scores[usize::from(candidate.upos)] + own.upos.get().unwrap_or(0))
        }))
    }

    fn choose(
        &mut self,
        scheme: &Scheme,
        passes: &Passes<Table>,
        words: &[&Profile],
        form: &Form,
        allowed: u64,
    ) -> TagId {
        let Self { keys, scores, drafts, draft_tags, chosen } = self;
        let (Scheme { anatomy, templates, .. }, draft) = (scheme, drafts[chosen.len()]);
        let best = anatomy.of(draft.best.0).upos;
        let second = (draft.second)
            .map(|(tag, score)| {
                (anatomy.of(tag).upos, (draft.best.1 - score) as f32 / passes.upos.unit())
            })
            .filter(|&(_, lead)| lead < passes.doubt);
        let (other, lead) = second.unwrap_or((best, 0.0));
        let open = form.allowed(allowed).filter(|(tag, _)| tag.upos == best || tag.upos == other);
        if open.clone().nth(1).is_none() {
            return draft.best.0;
        }
        let context = Context::new(scheme, words, draft_tags, chosen);
        if form.own[0].parts.get().is_none() {
            rescore(&passes.parts, templates.parts.own.keys(&context, keys), scores);
            for (candidate, own) in form.allowed(u64::MAX) {
                own.parts.set(Some(anatomy.score(candidate.tag, scores)));
            }
        }
        rescore(&passes.parts, templates.parts.around.keys(&context, keys), scores);
        let mut winner = (f32::MIN, draft.best.0);
        for (candidate, own) in open {
            let context = context.about(candidate);
            let own_fit = own
                .fit
                .get()
                .unwrap_or_else(|| score(&passes.fit, templates.fit.own.keys(&context, keys)));
            own.fit.set(Some(own_fit));
            let fit = own_fit + score(&passes.fit, templates.fit.around.keys(&context, keys));
            let parts = anatomy.score(candidate.tag, scores) + own.parts.get().unwrap_or(0);
            let handicap = if candidate.upos == best { 0.0 } else { lead };
            let total =
                parts as f32 / passes.parts.unit() + fit as f32 / passes.fit.unit() - handicap;
            if total > winner.0 {
                winner = (total, candidate.tag);
            }
        }
        winner.1
    }
}

/// One thread's buffers and cache. It can serve any tagger, but is quickest if kept for one.
#[derive(Default)]
pub(crate) struct Worker {
    /// The model that the cache belongs to.
    model: Weak<Model>,
    /// Each cached form's place in `forms`, and the cluster and treebank that it had.
    places: HashMap<CompactString, (usize, (u32, u32))>,
    forms: Vec<Form>,
    bytes: usize,
    sentence: Vec<usize>,
    scratch: Scratch,
    decoder: Decoder,
    keys: Keys,
}

impl Worker {
    /// Finds the cached form of each word, and caches those that are new.
    pub(super) fn look_up(&mut self, model: &Arc<Model>, sentence: &Sentence, clusters: &Clusters) {
        if self.model.as_ptr() != Arc::as_ptr(model)
            || self.forms.len() > MAX_CACHED.0
            || self.bytes > MAX_CACHED.1
        {
            (self.model, self.bytes) = (Arc::downgrade(model), 0);
            self.places.clear();
            self.forms.clear();
        }
        self.sentence.clear();
        for word in &sentence.words {
            let setting = (clusters.path(&word.form), sentence.treebank);
            let cached = self.places.get(&word.form).filter(|(_, other)| *other == setting);
            let place = cached.map(|&(place, _)| place).unwrap_or_else(|| {
                self.places.insert(word.form.clone(), (self.forms.len(), setting));
                self.bytes += word.form.len();
                self.forms.push(Form::new(model.knowledge(clusters).profile(
                    word,
                    sentence.treebank,
                    &mut self.scratch,
                )));
                self.forms.len() - 1
            });
            self.sentence.push(place);
        }
    }
}

impl Model {
    /// The candidates that agree with all that `word` gives; or else with its UPOS; or else all.
    fn allowed(&self, form: &Form, word: &Word) -> u64 {
        if word.upos == "_" && word.xpos == "_" && word.feats == "_" {
            return u64::MAX;
        }
        let (mut in_all, mut in_upos) = (0, 0);
        for (index, candidate) in form.profile.candidates.iter().enumerate() {
            let tag = self.scheme.inventory.tags.get(candidate.tag);
            in_all |= u64::from(tag.agrees_with(word)) << index;
            in_upos |= u64::from(tag.upos == word.upos) << index;
        }
        [in_all, in_upos].into_iter().find(|&mask| mask != 0).unwrap_or(u64::MAX)
    }

    fn lemma(&self, form: &mut Form, text: &str, tag: TagId, keys: &mut Keys) -> CompactString {
        if let Some((_, lemma)) = form.lemmas.iter().find(|(other, _)| *other == tag) {
            return lemma.clone();
        }
        let proposals = self.knowledge(Clusters::none()).proposals(&Spelling::new(text), tag);
        let best = match &proposals[..] {
            [only] => Some(only),
            several => several.iter().min_by_key(|proposal| {
                -score(
                    &self.lemmas,
                    lemmatizer::keys(&self.scheme, &form.profile, tag, proposal, keys),
                )
            }),
        };
        let lemma = CompactString::new(best.map_or(text, |proposal| &proposal.text));
        form.lemmas.push((tag, lemma.clone()));
        lemma
    }
}

impl Tagger {
    /// The lemma, under any tag, of the word at `index` in the sentence that `worker` looked up last.
    pub(super) fn lemmatize(
        &self,
        index: usize,
        text: &str,
        tag: TagId,
        worker: &mut Worker,
    ) -> Option<CompactString> {
        let (model, form) = (&self.0, &mut worker.forms[worker.sentence[index]]);
        model.has_lemmas[usize::from(model.scheme.anatomy.of(tag).upos)]
            .then(|| model.lemma(form, text, tag, &mut worker.keys))
    }

    /// Fills the empty columns of the words whose UPOS is `_`. With `retag`, it first empties
    /// LEMMA, UPOS, XPOS and FEATS in all words.
    pub(crate) fn annotate(
        &self,
        sentence: &mut Sentence,
        retag: bool,
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        if retag {
            for Word { lemma, upos, xpos, feats, .. } in &mut sentence.words {
                [lemma, upos, xpos, feats]
                    .into_iter()
                    .for_each(|column| *column = CompactString::const_new("_"));
            }
        } else if sentence.words.iter().all(|word| word.upos != "_") {
            return;
        }
        self.complete(sentence, |word| word.upos == "_", clusters, worker);
    }

    /// Fills the empty columns of the words that are `wanted`, in agreement with their other columns.
    pub(crate) fn complete(
        &self,
        sentence: &mut Sentence,
        wanted: impl Fn(&Word) -> bool,
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        let model = &self.0;
        worker.look_up(model, sentence, clusters);
        let Worker { forms, sentence: places, decoder, keys, .. } = worker;
        let words = places.iter().zip(&sentence.words);
        let words: Vec<_> = words
            .map(|(&place, word)| (&forms[place], model.allowed(&forms[place], word)))
            .collect();
        let tags = decoder.decode(&model.scheme, &model.passes, &words);
        let Scheme { inventory, anatomy, .. } = &model.scheme;
        for ((word, &tag), &place) in sentence.words.iter_mut().zip(tags).zip(&*places) {
            if wanted(word) && (word.upos == "_" || word.upos == inventory.tags.get(tag).upos) {
                inventory.tags.get(tag).fill(word);
                if word.lemma == "_" && model.has_lemmas[usize::from(anatomy.of(tag).upos)] {
                    word.lemma = model.lemma(&mut forms[place], &word.form, tag, keys);
                }
            }
        }
    }
}
