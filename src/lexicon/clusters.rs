//! Hierarchical word clusters, like Brown's, made by bisecting k-means over word vectors.

use std::collections::BTreeMap;

use super::vectors::{Vectors, dot, find_form};
use crate::error::Result;
use crate::hash;
use crate::progress::Observer;
use crate::stored::{self, Store};

/// The most bits in a path, which gives about a thousand clusters.
const DEPTH: u32 = 10;
/// A cluster of fewer words is not split.
const SMALLEST_SPLIT: usize = 8;
/// A split is fitted on at most this many words: the most frequent, which have the best vectors.
const SAMPLE: usize = 4096;
/// The iterations of 2-means for each split.
const ROUNDS: usize = 12;

/// Each word's path from the root of the hierarchy, as bits below a leading 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Clusters {
    /// By the hash of the word.
    paths: BTreeMap<u64, u32>,
}

/// The hyperplane `normal · x = offset` with which 2-means splits `points`, as `(normal, offset)`.
fn bisect(points: &[Vec<f32>]) -> (Vec<f32>, f32) {
    let mean = |keep: &dyn Fn(&[f32]) -> bool| {
        let (mut sum, mut count) = (vec![0.0; points[0].len()], 0.0_f32);
        for point in points.iter().filter(|point| keep(point)) {
            sum.iter_mut().zip(point).for_each(|(sum, value)| *sum += value);
            count += 1.0;
        }
        sum.into_iter().map(|sum| sum / count.max(1.0)).collect::<Vec<f32>>()
    };
    let between = |low: &[f32], high: &[f32]| {
        let normal: Vec<f32> = high.iter().zip(low).map(|(high, low)| high - low).collect();
        (normal, (dot(high, high) - dot(low, low)) / 2.0)
    };
    // The first plane passes through the centre, so that neither side starts as a lone outlier.
    let centre = mean(&|_| true);
    let farthest = points.iter().min_by(|a, b| dot(a, &centre).total_cmp(&dot(b, &centre)));
    let (normal, _) = between(&centre, farthest.unwrap_or(&centre));
    let start = (normal.clone(), dot(&normal, &centre));
    (0..ROUNDS).fold(start, |(normal, offset), _| {
        let [low, high] = [false, true].map(|side| mean(&|x| (dot(x, &normal) > offset) == side));
        between(&low, &high)
    })
}

impl Clusters {
    pub(crate) fn from_vectors(vectors: &Vectors, observer: &dyn Observer) -> Result<Self> {
        let vector = |&index: &usize| {
            let mut vector = vec![0.0; vectors.dimension()];
            vectors.write(index, &mut vector);
            vector
        };
        let mut paths = BTreeMap::new();
        let mut open = vec![(1_u32, (0..vectors.len()).collect::<Vec<usize>>())];
        while let Some((path, words)) = open.pop() {
            observer.poll()?;
            if path.ilog2() < DEPTH && words.len() >= SMALLEST_SPLIT {
                let sample: Vec<_> = words.iter().take(SAMPLE).map(vector).collect();
                let (normal, offset) = bisect(&sample);
                let (high, low): (Vec<usize>, Vec<usize>) =
                    words.iter().partition(|word| dot(&vector(word), &normal) > offset);
                if !high.is_empty() && !low.is_empty() {
                    open.extend([(2 * path, low), (2 * path + 1, high)]);
                    continue;
                }
            }
            paths.extend(words.iter().map(|&word| (hash::text(&vectors.words()[word]), path)));
        }
        Ok(Self { paths })
    }

    /// The number of words that have a cluster.
    pub(crate) fn len(&self) -> usize {
        self.paths.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// The clusters of a model that was trained without word vectors.
    pub(crate) fn none() -> &'static Self {
        static NONE: Clusters = Clusters { paths: BTreeMap::new() };
        &NONE
    }

    /// The path of a form, or else of its lower-cased spelling. It is 0 for a form without a cluster.
    pub(crate) fn path(&self, form: &str) -> u32 {
        if self.is_empty() {
            return 0;
        }
        find_form(form, |form| self.paths.get(&hash::text(form)).copied()).unwrap_or(0)
    }
}

impl Store for Clusters {
    type Stored = stored::Clusters;

    fn store(&self) -> Self::Stored {
        stored::Clusters(self.paths.iter().map(|(&word, &path)| (word, path)).collect())
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Ok(Self { paths: stored.0.into_iter().collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::{Clusters, Vectors};
    use crate::progress::Silent;
    use crate::random::Random;

    #[test]
    fn nearer_words_share_longer_paths() {
        let (mut vectors, mut random) = (Vectors::new(3), Random::new(1));
        let corners = [("a", 1.0, 0.4), ("b", 1.0, -0.4), ("c", -1.0, 0.4), ("d", -1.0, -0.4)];
        for (name, x, y) in corners {
            (0..6).for_each(|n| vectors.push(&format!("{name}{n}"), &[x, y, random.unit() / 20.0]));
        }
        let clusters = Clusters::from_vectors(&vectors, &Silent).unwrap();
        let [a, same, b, c, unknown] =
            ["a0", "A5", "b0", "c0", "x"].map(|form| clusters.path(form));
        assert_eq!((a >> 2, same, b, c >> 1, unknown), (1, a, a ^ 1, (a >> 1) ^ 1, 0));
    }
}
