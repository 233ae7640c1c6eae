//! Draws a sample of a limited number of words from files that are read once, in any order.
//!
//! The sentences are cut into short runs, so that the tokenizer still sees what follows a sentence. Each
//! run gets a random key, and the runs with the lowest keys are kept, as many as the limit allows. Only
//! those are in memory, and every part of every file is equally likely to be among them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::corpus::{Sentence, count_words};
use crate::hash::{self, combine};
use crate::random::Random;

/// A full sample has about this many runs.
const RUNS: usize = 1000;
const MAX_RUN_WORDS: usize = 500;

/// The random key of a run. Its file and its line break ties.
type Key = (u64, Arc<str>, usize);

pub(super) struct Sample {
    max_words: usize,
    seed: u64,
    runs: BTreeMap<Key, Vec<Sentence>>,
    /// The words in `runs`.
    kept_words: usize,
    /// The lowest key that was dropped. No run with a higher one is taken, even if it would fit, so the
    /// order of the files does not matter.
    lowest_dropped: Option<Key>,
    /// The run that is being read.
    run: Vec<Sentence>,
    run_words: usize,
    /// The words of all sentences that were offered.
    pub(super) offered_words: usize,
}

impl Sample {
    pub(super) fn new(max_words: usize, seed: u64) -> Self {
        Self {
            max_words,
            seed,
            runs: BTreeMap::new(),
            kept_words: 0,
            lowest_dropped: None,
            run: Vec::new(),
            run_words: 0,
            offered_words: 0,
        }
    }

    pub(super) fn offer(&mut self, sentence: Sentence) {
        let is_full = self.run_words >= (self.max_words / RUNS).min(MAX_RUN_WORDS);
        if is_full || self.run.last().is_some_and(|last| last.file != sentence.file) {
            self.end_run();
        }
        self.offered_words += sentence.words.len();
        self.run_words += sentence.words.len();
        self.run.push(sentence);
    }

    /// The sentences of a sample of at most `max_words`, in the order of their files' names and their lines.
    pub(super) fn finish(mut self, max_words: usize) -> Vec<Sentence> {
        self.end_run();
        self.shrink_to(max_words);
        let mut runs = Vec::from_iter(self.runs);
        runs.sort_by_key(|((_, file, line), _)| (file.clone(), *line));
        runs.into_iter().flat_map(|(_, run)| run).collect()
    }

    fn end_run(&mut self) {
        let (run, words) = (std::mem::take(&mut self.run), std::mem::take(&mut self.run_words));
        let Some(Sentence { file, line, .. }) = run.first() else { return };
        let place = [hash::text(file), *line as u64].into_iter().fold(self.seed, combine);
        let key = (Random::new(place).next(), file.clone(), *line);
        if self.lowest_dropped.as_ref().is_none_or(|dropped| key < *dropped) {
            self.kept_words += words;
            self.runs.insert(key, run);
            self.shrink_to(self.max_words);
        }
    }

    /// One run stays, even if it is longer than the limit.
    fn shrink_to(&mut self, max_words: usize) {
        while self.kept_words > max_words
            && self.runs.len() > 1
            && let Some((key, run)) = self.runs.pop_last()
        {
            self.kept_words -= count_words(&run);
            self.lowest_dropped = Some(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: usize = 10_000;

    fn draw(files: [&str; 3], seed: u64) -> Vec<(Arc<str>, usize)> {
        let mut sample = Sample::new(LIMIT, seed);
        for (file, line) in files.into_iter().flat_map(|it| (0..5000).map(move |line| (it, line))) {
            let words = Sentence::from_forms(std::iter::repeat_n("w", 1 + line % 7));
            sample.offer(Sentence { file: file.into(), line, ..words });
            assert!(sample.kept_words <= LIMIT);
        }
        let sentences = sample.finish(LIMIT);
        assert!((LIMIT - 20..=LIMIT).contains(&count_words(&sentences)));
        sentences.into_iter().map(|sentence| (sentence.file, sentence.line)).collect()
    }

    #[test]
    fn a_sample_covers_all_files_and_depends_on_the_seed_alone() {
        let drawn = draw(["a", "b", "c"], 1);
        assert!(drawn.is_sorted());
        for file in drawn.chunk_by(|a, b| a.0 == b.0) {
            assert!(4 * file.len() > drawn.len() && 5 * file.len() < 2 * drawn.len());
            assert!(file[0].1 < 500 && file[file.len() - 1].1 > 4500);
        }
        assert_eq!(drawn, draw(["c", "a", "b"], 1));
        assert_ne!(drawn, draw(["a", "b", "c"], 2));
    }
}
