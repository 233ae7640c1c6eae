//! Tags and lemmatizes sentences.

use super::cached_form::CachedForm;
use super::decode::Batch;
use super::trained::{Tagger, TaggerData};
use super::worker::Worker;
use crate::corpus::{BLANK, Sentence, Word};
use crate::error::Result;
use crate::lexicon::Clusters;

impl TaggerData {
    /// A bit mask of the candidate tags that agree with the columns that `word` already has. If none
    /// does, it selects those with the word's UPOS, and failing that all candidates.
    fn allowed(&self, form: &CachedForm, word: &Word) -> u64 {
        if word.upos == "_" && word.xpos == "_" && word.feats == "_" {
            return form.all();
        }
        let (mut in_all, mut in_upos) = (0, 0);
        for (index, candidate) in form.info.candidates.iter().enumerate() {
            let tag = self.space.inventory.tags.get(candidate.tag);
            in_all |= u64::from(tag.agrees_with(word)) << index;
            in_upos |= u64::from(tag.upos == word.upos) << index;
        }
        [in_all, in_upos].into_iter().find(|&mask| mask != 0).unwrap_or(form.all())
    }
}

impl Tagger {
    /// Fails if a predicate that the templates read runs into a mistake or a limit in `sentence`.
    pub(crate) fn check(&self, sentence: &Sentence, worker: &mut Worker) -> Result<()> {
        worker.tokens.read(self.0.space.templates.token_columns(), sentence)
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
        self.annotate_all([sentence], retag, clusters, worker);
    }

    /// [`Self::annotate`] for several sentences, which is quicker than one by one and gives the same tags.
    pub(crate) fn annotate_all<'a>(
        &self,
        sentences: impl IntoIterator<Item = &'a mut Sentence>,
        retag: bool,
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        self.complete(
            &mut Self::untagged(sentences, retag),
            |word| word.upos == "_",
            clusters,
            worker,
        );
    }

    /// The sentences in which some word needs a tag. With `retag` that is all, and their columns are emptied.
    pub(super) fn untagged<'a>(
        sentences: impl IntoIterator<Item = &'a mut Sentence>,
        retag: bool,
    ) -> Vec<&'a mut Sentence> {
        let mut sentences = Vec::from_iter(sentences);
        for word in sentences.iter_mut().filter(|_| retag).flat_map(|it| &mut it.words) {
            [word.lemma, word.upos, word.xpos, word.feats] = [BLANK; 4];
            word.candidates = None;
        }
        sentences.retain(|sentence| sentence.words.iter().any(|word| word.upos == "_"));
        sentences
    }

    /// Fills the empty columns of all words, also of those that have a UPOS.
    ///
    /// FEATS `_` can mean that a word has no features. It is taken so in a finished sentence, in which all words
    /// have a UPOS and an arc and most of those that would get features have some. The later parts of a
    /// `goeswith` word get nothing.
    pub(crate) fn fill(
        &self,
        sentences: &mut [&mut Sentence],
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        let given = Vec::from_iter(sentences.iter().map(|sentence| sentence.words.clone()));
        self.complete(sentences, |_| true, clusters, worker);
        for (sentence, given) in sentences.iter_mut().zip(given) {
            let with_features = |words: &[Word]| words.iter().filter(|it| it.feats != "_").count();
            let is_finished = 2 * with_features(&given) > with_features(&sentence.words)
                && given.iter().all(|it| it.upos != "_" && it.head.is_some() && it.deprel != "_");
            for (word, given) in sentence.words.iter_mut().zip(given) {
                if given.deprel == "goeswith" {
                    *word = given;
                } else if is_finished {
                    word.feats = given.feats;
                }
            }
        }
    }

    /// Fills the empty columns of the words that are `wanted`, in agreement with their other columns.
    pub(crate) fn complete(
        &self,
        sentences: &mut [&mut Sentence],
        wanted: impl Fn(&Word) -> bool,
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        let (tagger, mut end) = (&self.0, 0);
        worker.look_up_all(tagger, sentences.iter().map(|sentence| &**sentence), clusters);
        let ranges = Vec::from_iter(sentences.iter().map(|sentence| {
            end += sentence.words.len();
            end - sentence.words.len()..end
        }));
        let forms = worker.words.iter().map(|&id| &worker.forms[id]);
        let forms = forms.zip(sentences.iter().flat_map(|sentence| &sentence.words));
        let mut allowed = Vec::with_capacity(end);
        allowed.extend(forms.map(|(form, word)| (form, tagger.allowed(form, word))));
        allowed.iter().for_each(|(form, _)| form.prefetch());
        let TaggerData { space, passes, .. } = &**tagger;
        worker.decoder.decode(&Batch { space, passes, forms: &allowed, sentences: &ranges });
        for (index, word) in sentences.iter_mut().flat_map(|it| &mut it.words).enumerate() {
            let (chosen, tags) = (worker.decoder.chosen[index], &space.inventory.tags);
            if !wanted(word) {
                continue;
            }
            // A given UPOS can be one that none of the form's candidates has.
            let fits = word.upos == "_" || word.upos == tags.get(chosen).upos;
            if let Some(id) = if fits { Some(chosen) } else { tags.commonest_for(word) } {
                tags.get(id).fill(word);
                if word.lemma == "_"
                    && let Some(lemma) = worker.lemma(tagger, index, word, id)
                {
                    word.lemma = lemma;
                }
            }
        }
    }
}
