//! One thread's buffers, and its cache of all that depends on a form alone.

use std::sync::{Arc, Weak};

use compact_str::{CompactString, format_compact};
use hashbrown::HashMap;

use super::cached_form::CachedForm;
use super::decode::Decoder;
use super::features::single_score;
use super::form_info::{Analyzer, Scratch};
use super::inventory::{Spelling, TagId};
use super::token_values::TokenReader;
use super::trained::TaggerData;
use crate::corpus::{Sentence, Word};
use crate::lexicon::Clusters;
use crate::template::Keys;

/// A cache with more forms, or more bytes of forms, is emptied before the next sentences.
const MAX_CACHED_FORMS: usize = 40_000;
const MAX_CACHED_BYTES: usize = 1 << 20;

/// One thread's buffers and cache. It can serve any tagger, but is quickest if kept for one.
#[derive(Default)]
pub(crate) struct Worker {
    /// The tagger that the cache belongs to.
    tagger: Weak<TaggerData>,
    /// Each cached form's index in `forms`, and the cluster and treebank that it was cached for.
    ids: HashMap<CompactString, (usize, (u32, u32))>,
    pub(super) forms: Vec<CachedForm>,
    bytes: usize,
    /// The index in `forms` of each word that was looked up last.
    pub(super) words: Vec<usize>,
    scratch: Scratch,
    pub(super) tokens: TokenReader,
    pub(super) decoder: Decoder,
    keys: Keys,
}

impl Worker {
    pub(super) fn look_up(
        &mut self,
        tagger: &Arc<TaggerData>,
        sentence: &Sentence,
        clusters: &Clusters,
    ) {
        self.look_up_all(tagger, [sentence].into_iter(), clusters);
    }

    /// Fills `words`, and caches the forms that are new.
    pub(super) fn look_up_all<'a>(
        &mut self,
        tagger: &Arc<TaggerData>,
        sentences: impl Iterator<Item = &'a Sentence>,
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
        self.words.clear();
        for sentence in sentences {
            // A predicate's failure is reported by `Tagger::check`, and the word is tagged without it.
            self.tokens.read(tagger.space.templates.token_columns(), sentence).ok();
            for (index, word) in sentence.words.iter().enumerate() {
                let (setting, of_token) =
                    ((clusters.path(&word.form), sentence.treebank), self.tokens.of(index));
                let with_values =
                    (!of_token.is_empty()).then(|| format_compact!("{}\t{of_token:?}", word.form));
                let key = with_values.as_ref().unwrap_or(&word.form);
                let cached = self.ids.get(key).filter(|(_, other)| *other == setting);
                let id = cached.map(|&(id, _)| id).unwrap_or_else(|| {
                    self.ids.insert(key.clone(), (self.forms.len(), setting));
                    self.bytes += key.len();
                    let info =
                        analyzer.analyze(word, (sentence.treebank, of_token), &mut self.scratch);
                    self.forms.push(CachedForm::new(info));
                    self.forms.len() - 1
                });
                self.words.push(id);
            }
        }
    }

    /// The form of the word at `index` among those that were looked up last.
    pub(super) fn form(&self, index: usize) -> &super::form_info::FormInfo {
        &self.forms[self.words[index]].info
    }

    /// The lemma of `word` given `tag`, or `None` if training gave no word of that UPOS a lemma. `index`
    /// is the word's index among those that were looked up last.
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
        let form = &mut self.forms[self.words[index]];
        if let Some(lemma) = form.lemma(tag) {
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
        form.add_lemma(tag, lemma.clone());
        Some(lemma)
    }
}
