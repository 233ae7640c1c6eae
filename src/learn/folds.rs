//! Cuts training data into folds, each of which is held out in turn.

use std::ops::Range;

use crate::corpus::{Sentence, count_words};
use crate::random::Random;

/// In place of a dev file, folds are held out until they have this many words together.
const WANTED_WORDS: usize = 2000;
/// The range of the number of folds. A small treebank gets few, as each fold costs a training.
const FOLDS: std::ops::RangeInclusive<usize> = 4..=10;
/// The most sentences in a fold.
const MAX_SENTENCES: usize = 1000;
/// Sentences are held out in runs of this many, so that the tokenizer is scored on running text.
const RUN: usize = 5;

/// Cuts `0..length` into `count` contiguous folds, or into fewer if there are fewer items.
///
/// Neighbouring sentences share their rare words, so a contiguous fold has as many words that are
/// unknown to the other folds as new text has.
pub(crate) fn fold_ranges(length: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
    let count = count.min(length);
    (0..count).map(move |fold| fold * length / count..(fold + 1) * length / count)
}

/// For each sentence of a treebank, whether it is held out.
pub(crate) struct Fold(Vec<bool>);

impl Fold {
    /// The folds of [`fold_ranges`], for a treebank of so many `sentences`.
    pub(crate) fn contiguous(sentences: usize, count: usize) -> Vec<Self> {
        let fold = |range: Range<usize>| Self((0..sentences).map(|i| range.contains(&i)).collect());
        fold_ranges(sentences, count).map(fold).collect()
    }

    /// `count` folds, each of which holds out every `count`th sentence.
    pub(crate) fn interleaved(sentences: usize, count: usize) -> Vec<Self> {
        (0..count).map(|fold| Self((0..sentences).map(|i| i % count == fold).collect())).collect()
    }

    /// Random folds that stand in for a dev file: as many as it takes to hold out enough words. A
    /// treebank of one sentence has none.
    pub(crate) fn for_dev(treebank: &[Sentence], seed: u64) -> Vec<Self> {
        let (sentences, words) = (treebank.len(), count_words(treebank));
        let folds = (words / WANTED_WORDS).clamp(*FOLDS.start(), *FOLDS.end());
        let folds = folds.max(sentences.div_ceil(MAX_SENTENCES)).min(sentences);
        let run = if sentences >= 2 * RUN * folds { RUN } else { 1 };
        let mut fold_of_run: Vec<_> =
            (0..sentences.div_ceil(run)).map(|index| index % folds).collect();
        Random::new(seed).shuffle(&mut fold_of_run);
        let wanted = if folds < 2 { 0 } else { (WANTED_WORDS * folds).div_ceil(words).min(folds) };
        let fold =
            |fold| Self((0..sentences).map(|index| fold_of_run[index / run] == fold).collect());
        (0..wanted).map(fold).collect()
    }

    pub(crate) fn holds_out(&self, sentence: usize) -> bool {
        self.0[sentence]
    }

    /// The sentences to train on, and those that are held out.
    pub(crate) fn split(&self, treebank: &[Sentence]) -> (Vec<Sentence>, Vec<Sentence>) {
        let part = |held: bool| {
            let sentences = treebank.iter().zip(&self.0).filter(|&(_, &is_held)| is_held == held);
            sentences.map(|(sentence, _)| sentence.clone()).collect()
        };
        (part(false), part(true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held_out_sizes(sentences: usize) -> Vec<usize> {
        let treebank = vec![Sentence::from_forms(["w"; 20]); sentences];
        Fold::for_dev(&treebank, 1).iter().map(|fold| fold.split(&treebank).1.len()).collect()
    }

    #[test]
    fn a_small_treebank_is_held_out_whole_and_a_large_one_in_part() {
        assert_eq!(held_out_sizes(1), [0; 0]);
        assert_eq!(held_out_sizes(3), [1, 1, 1]);
        assert_eq!(held_out_sizes(60), [15; 4]);
        assert_eq!(held_out_sizes(1000), [100]);
        assert_eq!(held_out_sizes(20_000), [1000]);
    }
}
