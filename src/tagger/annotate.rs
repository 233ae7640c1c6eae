//! Tags and lemmatizes sentences. Each thread caches all that depends on a form alone.

use std::sync::{Arc, Weak};

use compact_str::CompactString;
use hashbrown::HashMap;

use super::decode::{CachedForm, Decoder};
use super::features::single_score;
use super::form_info::{Analyzer, Scratch};
use super::inventory::{Spelling, TagId};
use super::trained::{Tagger, TaggerData};
use crate::corpus::{Sentence, Word};
use crate::lexicon::Clusters;
use crate::template::Keys;

/// A cache with more forms, or more bytes of forms, is emptied before the next sentence.
const MAX_CACHED_FORMS: usize = 40_000;
const MAX_CACHED_BYTES: usize = 1 << 20;

/// One thread's buffers and cache. It can serve any tagger, but is quickest if kept for one.
#[derive(Default)]
pub(crate) struct Worker {
    /// The tagger that the cache belongs to.
    tagger: Weak<TaggerData>,
    /// Each cached form's index in `forms`, and the cluster and treebank that it was cached for.
    ids: HashMap<CompactString, (usize, (u32, u32))>,
    forms: Vec<CachedForm>,
    bytes: usize,
    sentence: Vec<usize>,
    scratch: Scratch,
    decoder: Decoder,
    keys: Keys,
}

impl Worker {
    /// Fills `self.sentence` with each word's index in `forms`, and caches the forms that are new.
    pub(super) fn look_up(
        &mut self,
        tagger: &Arc<TaggerData>,
        sentence: &Sentence,
        clusters: &Clusters,
    ) {
        let is_full = self.forms.len() > MAX_CACHED_FORMS || self.bytes > MAX_CACHED_BYTES;
        if is_full || self.tagger.as_ptr() != Arc::as_ptr(tagger) {
            (self.tagger, self.bytes) = (Arc::downgrade(tagger), 0);
            self.ids.clear();
            self.forms.clear();
        }
        let attributes = &tagger.space.templates.attributes;
        let analyzer = Analyzer { lookup: tagger.lookup(), attributes, clusters };
        self.sentence.clear();
        for word in &sentence.words {
            let setting = (clusters.path(&word.form), sentence.treebank);
            let cached = self.ids.get(&word.form).filter(|(_, other)| *other == setting);
            let id = cached.map(|&(id, _)| id).unwrap_or_else(|| {
                self.ids.insert(word.form.clone(), (self.forms.len(), setting));
                self.bytes += word.form.len();
                let info = analyzer.analyze(word, sentence.treebank, &mut self.scratch);
                self.forms.push(CachedForm::new(info));
                self.forms.len() - 1
            });
            self.sentence.push(id);
        }
    }

    /// The form of the word at `index` in the sentence that was last passed to [`Self::look_up`].
    pub(super) fn form(&self, index: usize) -> &super::form_info::FormInfo {
        &self.forms[self.sentence[index]].info
    }

    /// The lemma of `word` given `tag`, or `None` if training gave no word of that UPOS a lemma. `index`
    /// is the word's index in the sentence that was last passed to [`Self::look_up`].
    pub(super) fn lemma(
        &mut self,
        tagger: &TaggerData,
        index: usize,
        word: &Word,
        tag: TagId,
    ) -> Option<CompactString> {
        if !tagger.has_lemmas[usize::from(tagger.space.inventory.upos(tag))] {
            return None;
        }
        let form = &mut self.forms[self.sentence[index]];
        if let Some((_, lemma)) = form.lemmas.iter().find(|(other, _)| *other == tag) {
            return Some(lemma.clone());
        }
        let attests = tagger.space.templates.reads_attestation;
        let candidates = tagger.lookup().lemma_candidates(&Spelling::new(&word.form), tag, attests);
        let best = match &candidates[..] {
            [only] => Some(only),
            several => several.iter().min_by_key(|lemma| {
                let keys = lemma.keys(&tagger.space, &form.info, tag, &mut self.keys);
                -single_score(&tagger.lemmas, keys)
            }),
        };
        let lemma = CompactString::new(best.map_or(word.form(), |lemma| &lemma.text));
        form.lemmas.push((tag, lemma.clone()));
        Some(lemma)
    }
}

impl TaggerData {
    /// A bit mask of the candidate tags that agree with the columns that `word` already has. If none
    /// does, it selects those with the word's UPOS, and failing that all candidates.
    fn allowed(&self, form: &CachedForm, word: &Word) -> u64 {
        if word.upos == "_" && word.xpos == "_" && word.feats == "_" {
            return u64::MAX;
        }
        let (mut in_all, mut in_upos) = (0, 0);
        for (index, candidate) in form.info.candidates.iter().enumerate() {
            let tag = self.space.inventory.tags.get(candidate.tag);
            in_all |= u64::from(tag.agrees_with(word)) << index;
            in_upos |= u64::from(tag.upos == word.upos) << index;
        }
        [in_all, in_upos].into_iter().find(|&mask| mask != 0).unwrap_or(u64::MAX)
    }
}

impl Tagger {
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
                for column in [lemma, upos, xpos, feats] {
                    *column = CompactString::const_new("_");
                }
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
        let tagger = &self.0;
        worker.look_up(tagger, sentence, clusters);
        let words = worker.sentence.iter().map(|&id| &worker.forms[id]).zip(&sentence.words);
        let words: Vec<_> = words.map(|(form, word)| (form, tagger.allowed(form, word))).collect();
        worker.decoder.decode(&tagger.space, &tagger.passes, &words);
        for (index, word) in sentence.words.iter_mut().enumerate() {
            let id = worker.decoder.chosen[index];
            let tag = tagger.space.inventory.tags.get(id);
            if wanted(word) && (word.upos == "_" || word.upos == tag.upos) {
                tag.fill(word);
                if word.lemma == "_"
                    && let Some(lemma) = worker.lemma(tagger, index, word, id)
                {
                    word.lemma = lemma;
                }
            }
        }
    }
}
