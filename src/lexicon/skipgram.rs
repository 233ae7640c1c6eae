//! Skip-gram with negative sampling (Mikolov et al. 2013). It runs on one thread, because the
//! unsynchronised updates of word2vec's threads would make training irreproducible.

use std::cmp::Reverse;

use compact_str::CompactString;
use hashbrown::HashMap;

use super::vectors::{Vectors, dot};
use crate::corpus::{lower_case, normalize};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::random::Random;

/// A narrow window groups words by their syntax more than by their topic.
const WINDOW: usize = 3;
const NEGATIVES: usize = 5;
const RATE: f32 = 0.05;
/// The subsampling threshold: some occurrences of words that are more frequent are skipped.
const SUBSAMPLING: f32 = 1e-3;
const MIN_COUNT: usize = 2;
/// A short text is read again until about this many words have been seen.
const WORDS_TO_SEE: usize = 5_000_000;

/// Tokenized text, held as a `u32` ID for each word, from which to learn vectors.
#[derive(Default)]
pub(crate) struct SkipGram {
    ids: HashMap<CompactString, u32>,
    counts: Vec<usize>,
    text: Vec<u32>,
    sentence_ends: Vec<usize>,
}

impl SkipGram {
    /// Adds a sentence. Case is ignored.
    pub(crate) fn add<'a>(&mut self, forms: impl IntoIterator<Item = &'a str>) {
        for form in forms {
            let next = self.ids.len() as u32;
            let id = *self.ids.entry(lower_case(&normalize(form)).into()).or_insert(next);
            self.counts.resize(self.ids.len(), 0);
            self.counts[id as usize] += 1;
            self.text.push(id);
        }
        self.sentence_ends.push(self.text.len());
    }

    /// Learns vectors for the `limit` most frequent words that occur twice or more. `dimension` is not 0.
    pub(crate) fn train(
        &self,
        dimension: usize,
        limit: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Vectors> {
        let mut words: Vec<_> = self.ids.iter().map(|(word, &id)| (id as usize, word)).collect();
        words.retain(|&(id, _)| self.counts[id] >= MIN_COUNT);
        words.sort_unstable_by_key(|&(id, _)| (Reverse(self.counts[id]), id));
        words.truncate(limit);
        if words.is_empty() {
            return Err(Error::Invalid("the raw text is too short: no word occurs twice".into()));
        }
        // Indexed by word ID: the word's frequency rank, and the probability that subsampling keeps it.
        let mut ranks = vec![(0, 0.0); self.counts.len()];
        let mut noise = Vec::new();
        for (rank, &(id, _)) in words.iter().enumerate() {
            let rarity = SUBSAMPLING * self.text.len() as f32 / self.counts[id] as f32;
            ranks[id] = (rank, rarity.sqrt() + rarity);
            let root = (self.counts[id] as f64).sqrt();
            noise.extend(std::iter::repeat_n(rank as u32, (root * root.sqrt()) as usize));
        }
        let mut random = Random::new(seed);
        let draw = |_| (random.unit() - 0.5) / dimension as f32;
        let centres = (0..words.len() * dimension).map(draw).collect();
        let contexts = vec![0.0; words.len() * dimension];
        let update = vec![0.0; dimension];
        let mut embeddings = Embeddings { centres, contexts, update, noise, random };
        let epochs = (WORDS_TO_SEE / self.text.len()).clamp(3, 30);
        let (total, mut kept) = (epochs * self.text.len(), Vec::new());
        for epoch in 0..epochs {
            let starts = [0].into_iter().chain(self.sentence_ends.iter().copied());
            for (index, (start, &end)) in starts.zip(&self.sentence_ends).enumerate() {
                let done = epoch * self.text.len() + start;
                if index % 256 == 0 {
                    observer.advance("vectors", done, total)?;
                }
                let sentence = self.text[start..end].iter().map(|&id| ranks[id as usize]);
                kept.clear();
                let sampled = sentence.filter(|&(_, chance)| embeddings.random.unit() < chance);
                kept.extend(sampled.map(|(rank, _)| rank));
                embeddings.learn_sentence(&kept, RATE * (1.0 - done as f32 / total as f32));
            }
        }
        let mut vectors = Vectors::new(dimension);
        for ((_, word), vector) in words.iter().zip(embeddings.centres.chunks_exact(dimension)) {
            vectors.push(word, vector);
        }
        Ok(vectors)
    }
}

struct Embeddings {
    centres: Vec<f32>,
    contexts: Vec<f32>,
    update: Vec<f32>,
    /// The unigram table that negatives are drawn from. It holds each word's rank `count^0.75` times.
    noise: Vec<u32>,
    random: Random,
}

impl Embeddings {
    fn learn_sentence(&mut self, sentence: &[usize], rate: f32) {
        for (position, &word) in sentence.iter().enumerate() {
            let window = 1 + self.random.below(WINDOW);
            let around = position.saturating_sub(window)..sentence.len().min(position + window + 1);
            for other in around.filter(|&other| other != position) {
                self.learn_pair(word, sentence[other], rate);
            }
        }
    }

    fn learn_pair(&mut self, word: usize, neighbour: usize, rate: f32) {
        let dimension = self.update.len();
        let centre = &mut self.centres[word * dimension..][..dimension];
        let negatives = (0..NEGATIVES).map(|_| self.noise[self.random.below(self.noise.len())]);
        let negatives = negatives.map(|other| other as usize).filter(|&other| other != neighbour);
        self.update.fill(0.0);
        for (other, target) in negatives.map(|other| (other, 0.0)).chain([(neighbour, 1.0)]) {
            let context = &mut self.contexts[other * dimension..][..dimension];
            let step = rate * (target - 1.0 / (1.0 + (-dot(centre, context)).exp()));
            for ((update, context), centre) in self.update.iter_mut().zip(context).zip(&*centre) {
                *update += step * *context;
                *context += step * centre;
            }
        }
        centre.iter_mut().zip(&self.update).for_each(|(centre, update)| *centre += update);
    }
}

#[cfg(test)]
mod tests {
    use super::SkipGram;
    use crate::lexicon::neighbours::nearest;
    use crate::progress::Silent;
    use crate::random::Random;

    #[test]
    fn words_in_like_contexts_are_near_and_a_seed_repeats() {
        let (mut text, mut random) = (SkipGram::default(), Random::new(1));
        for _ in 0..1500 {
            let topic = random.below(4);
            let forms: Vec<_> = (0..5).map(|_| format!("{topic}-{}", random.below(10))).collect();
            text.add(forms.iter().map(String::as_str));
        }
        text.add(["once"]);
        let vectors = text.train(12, 100, 7, &Silent).unwrap();
        assert_eq!(vectors.len(), 40);
        let indices: Vec<_> = (0..40).collect();
        let neighbours = nearest(&vectors, &indices, &indices, &Silent).unwrap();
        for (word, near) in vectors.words().iter().zip(neighbours) {
            assert_eq!(vectors.words()[near.unwrap()][..1], word[..1]);
        }
        assert_eq!(vectors, text.train(12, 100, 7, &Silent).unwrap());
        assert!(SkipGram::default().train(12, 100, 7, &Silent).is_err());
    }
}
