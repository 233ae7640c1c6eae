//! Tags the training data with taggers that did not see it, so that a parser learns from tags with
//! as many errors as those of new text.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::examples::is_annotated;
use super::spec::TaggerSpec;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::hash;
use crate::learn::{Fold, TrainContext};
use crate::lexicon::Clusters;
use crate::progress::Filter;
use crate::tagger::{Tagger, Worker};

const STEP: &str = "jackknife";

impl TaggerSpec<'_> {
    /// Replaces the gold tags of `sentences` by what the parser will get from `tagger`.
    pub(crate) fn retag(
        &self,
        tagger: &Tagger,
        sentences: &mut [Sentence],
        clusters: &Clusters,
        worker: &mut Worker,
    ) {
        if !self.offers_candidates {
            return tagger.annotate_all(sentences, true, clusters, worker);
        }
        let gold = sentences.to_vec();
        tagger.propose_all(&mut *sentences, true, clusters, worker);
        sentences
            .iter_mut()
            .zip(&gold)
            .for_each(|(sentence, gold)| sentence.grade_candidates(gold));
    }

    /// The training sentences, each with the tags and lemmas of a tagger that was trained without it.
    pub(crate) fn jackknife(&self, context: &TrainContext) -> Result<Vec<Sentence>> {
        let TrainContext { train, clusters, observer, .. } = *context;
        let (mut spec, jackknifed) = (self.clone(), self.lexicon(context));
        spec.settings.epochs = self.settings.jackknife_epochs.min(self.settings.epochs);
        let folds = Fold::contiguous(train.len(), self.settings.jackknife_folds);
        let (done, total) = (AtomicUsize::new(0), folds.len());
        // Progress is counted in folds, so the progress of each fold's tagger is not shown.
        let quiet = Filter::new(observer, |_| false);
        observer.advance(STEP, 0, total)?;
        let tagged = folds.into_par_iter().enumerate().map(|(number, fold)| {
            let (rest, mut held) = fold.split(train);
            if !rest.iter().flat_map(Sentence::words).any(is_annotated) {
                let note = "too few tagged sentences to jackknife: the parser sees the given tags";
                observer.note(note);
                return Ok(held);
            }
            let seed = hash::combine(context.seed, number as u64);
            // Selecting templates would take longer than it saves in these few epochs.
            let context = TrainContext {
                train: &rest,
                dev: &[],
                tradeoff: None,
                seed,
                observer: &quiet,
                ..*context
            };
            let lexicon = jackknifed.as_ref().map(|lexicon| lexicon.without_fold(&held));
            let tagger = spec.train_with(&context, jackknifed.as_ref(), lexicon)?;
            let mut worker = Worker::default();
            for sentences in held.chunks_mut(64) {
                self.retag(&tagger, sentences, clusters, &mut worker);
            }
            observer.advance(STEP, done.fetch_add(1, Ordering::Relaxed) + 1, total)?;
            Ok(held)
        });
        Ok(tagged.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
