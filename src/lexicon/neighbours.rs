//! Extends a lexicon through word vectors: a word that it lacks borrows the tags of the nearest
//! word that it has (de La Clergerie, Sagot and Seddah 2017).

use fearless_simd::dispatch;
use hashbrown::HashSet;
use rayon::prelude::{ParallelIterator, ParallelSlice};

use super::forms::FormEntry;
use super::morphology::Lexicon;
use super::vectors::Vectors;
use crate::corpus::{Sentence, lower_case, normalize};
use crate::error::Result;
use crate::progress::Observer;
use crate::simd;

/// Neighbours are chosen among this many of the most frequent words, which have the best vectors.
const MAX_NEIGHBOURS: usize = 20_000;
/// The number of query words that are compared with a candidate while its vector is in the CPU cache.
const BLOCK: usize = 32;

/// The unit vectors of `words` in Q14 fixed point, so that dot products do not depend on SIMD order.
fn quantise(vectors: &Vectors, words: &[usize]) -> Vec<Vec<i16>> {
    let mut vector = vec![0.0; vectors.dimension().next_multiple_of(32)];
    let row = |&word: &usize| {
        vectors.write(word, &mut vector[..vectors.dimension()]);
        vector.iter().map(|value| (value * 16384.0) as i16).collect()
    };
    words.iter().map(row).collect()
}

/// For each of `words`, the nearest of `others` by cosine, except itself in any case. All are indices.
pub(super) fn nearest(
    vectors: &Vectors,
    words: &[usize],
    others: &[usize],
    observer: &dyn Observer,
) -> Result<Vec<Option<usize>>> {
    let (candidates, level) = (quantise(vectors, others), simd::level());
    let lower = |word: usize| lower_case(&vectors.words()[word]);
    let search = |block: &[usize]| {
        let (queries, mut best) = (quantise(vectors, block), vec![(0, None); block.len()]);
        dispatch!(level, _simd => {
            for (&other, candidate) in others.iter().zip(&candidates) {
                for ((&word, query), best) in block.iter().zip(&queries).zip(&mut best) {
                    let pairs = query.iter().zip(candidate);
                    let cosine: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
                    if cosine > best.0 && lower(word) != lower(other) {
                        *best = (cosine, Some(other));
                    }
                }
            }
        });
        best.into_iter().map(|(_, other)| other)
    };
    let mut found = Vec::new();
    for batch in words.chunks(64 * BLOCK) {
        observer.advance("lexicon", found.len(), words.len())?;
        found.extend(batch.par_chunks(BLOCK).flat_map_iter(search).collect::<Vec<_>>());
    }
    Ok(found)
}

impl Lexicon {
    /// Copies the nearest listed word's tags to each word of `vectors` that the lexicon lacks, and
    /// to each word of `train`, because jackknifing may hide its entries.
    pub(crate) fn extend(
        &mut self,
        vectors: &Vectors,
        train: &[Sentence],
        observer: &dyn Observer,
    ) -> Result<()> {
        let training = train.iter().flat_map(|sentence| &sentence.words);
        let training: HashSet<_> =
            training.map(|word| lower_case(&normalize(&word.form))).collect();
        let (mut words, mut listed) = (Vec::new(), Vec::new());
        for (index, word) in vectors.words().iter().enumerate() {
            let lower = lower_case(word);
            if self.forms.contains(word) && listed.len() < MAX_NEIGHBOURS {
                listed.push(index);
            }
            if !self.lists(word, &lower) || training.contains(&lower) {
                words.push(index);
            }
        }
        let nearest = nearest(vectors, &words, &listed, observer)?;
        let copied = words.into_iter().zip(nearest).filter_map(|(word, neighbour)| {
            let entries = self.forms.get(&vectors.words()[neighbour?]).into_iter();
            let tags = entries.map(|entry| FormEntry { lemma: "".into(), count: 1, ..entry });
            Some((vectors.words()[word].clone(), tags.collect()))
        });
        let mut borrowed: Vec<(String, Vec<FormEntry>)> = copied.collect();
        borrowed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let added = borrowed.iter().filter(|(form, _)| !self.lists(form, &lower_case(form)));
        observer.note(format!("word vectors add {} forms to the lexicon", added.count()));
        self.borrowed = borrowed.into_iter().collect();
        Ok(())
    }
}
