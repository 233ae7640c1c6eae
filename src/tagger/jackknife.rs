//! Tags the training data with models that did not see it, so that a parser meets real errors.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::examples::folds;
use super::train::{Job, is_annotated};
use super::{Settings, Tagger, Worker};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::hash;
use crate::lexicon::Lexicon;
use crate::progress::{Filter, Observer};
use crate::syntax::Sources;

const STEP: &str = "jackknife";

/// `train` with predicted tags and lemmas. The arguments are those of [`Tagger::train`].
#[expect(clippy::too_many_arguments, reason = "they are of distinct types")]
pub(crate) fn jackknife(
    train: &[Sentence],
    dev: &[Sentence],
    features: Sources,
    lexicon: Option<&Lexicon>,
    settings: &Settings,
    seed: u64,
    from: Option<&Tagger>,
    observer: &dyn Observer,
) -> Result<Vec<Sentence>> {
    let mut job = Job::new(train, dev, features, lexicon, settings, from)?;
    job.settings.epochs = settings.jackknife_epochs.min(settings.epochs);
    let (folds, done) = (folds(train.len(), settings.jackknife_folds), AtomicUsize::new(0));
    let total = folds.len();
    // The progress of each fold's model is not shown.
    let quiet = Filter { observer, passes: |_| false };
    observer.advance(STEP, 0, total)?;
    let tagged = folds.into_par_iter().enumerate().map(|(fold, range)| {
        let rest = [&train[..range.start], &train[range.end..]].concat();
        let mut held = train[range].to_vec();
        if !rest.iter().flat_map(|sentence| &sentence.words).any(is_annotated) {
            observer.note("too few tagged sentences to jackknife: the parser sees the given tags");
            return Ok(held);
        }
        let lexicon = job.lexicon.as_ref().map(|lexicon| lexicon.unaware_of(&held));
        let tagger = job.run(&rest, &[], lexicon, hash::combine(seed, fold as u64), &quiet)?;
        let mut worker = Worker::default();
        held.iter_mut().for_each(|sentence| tagger.annotate(sentence, true, &mut worker));
        observer.advance(STEP, done.fetch_add(1, Ordering::Relaxed) + 1, total)?;
        Ok(held)
    });
    Ok(tagged.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
