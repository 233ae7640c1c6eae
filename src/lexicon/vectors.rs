//! Word vectors, quantised to a signed byte for each coordinate, and read back as unit vectors.

use compact_str::CompactString;
use hashbrown::HashMap;

use crate::corpus::{Letters, lower_case, normalize};
use crate::error::Result;
use crate::privacy::is_contact;
use crate::stored::{self, Store, require};

pub(crate) const MAX_DIMENSION: usize = 4096;

/// Looks for a form as it is written, then in lower case.
pub(super) fn find_form<T>(form: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
    let form = normalize(form);
    find(&form).or_else(|| find(&lower_case(&form)))
}

/// The dot product of two vectors, summed in lanes so that it is vectorised.
pub(super) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        (0..8).for_each(|lane| lanes[lane] += left[lane] * right[lane]);
    }
    lanes.into_iter().chain(left_rest.iter().zip(right_rest).map(|(a, b)| a * b)).sum()
}

/// A vector for each of a list of words, usually the most frequent first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vectors {
    dimension: usize,
    words: Vec<String>,
    /// The coordinates as `i8` bits, in a row of `dimension` for each word.
    values: Vec<u8>,
    indices: HashMap<CompactString, usize>,
}

impl Store for Vectors {
    type Stored = stored::Vectors;

    /// Vectors from a model of format 1 may include those of contact details, which are left out.
    fn store(&self) -> Self::Stored {
        let (mut words, mut values) = (Vec::new(), Vec::new());
        for (word, vector) in self.words.iter().zip(self.values.chunks(self.dimension)) {
            if !is_contact(word) {
                words.push(word.clone());
                values.extend(vector);
            }
        }
        stored::Vectors { dimension: self.dimension, words, values }
    }

    fn restore(stored::Vectors { dimension, words, values }: Self::Stored) -> Result<Self> {
        let is_valid = (1..=MAX_DIMENSION).contains(&dimension)
            && words.len().checked_mul(dimension) == Some(values.len());
        require(is_valid, "the word vectors are invalid")?;
        let indices = words.iter().map(CompactString::from).zip(0..).collect();
        Ok(Self { dimension, words, values, indices })
    }
}

impl Vectors {
    pub(super) fn new(dimension: usize) -> Self {
        Self { dimension, words: Vec::new(), values: Vec::new(), indices: HashMap::new() }
    }

    /// Adds a word, unless it is a contact detail or an earlier word has the same normalized form.
    pub(super) fn push(&mut self, word: &str, vector: &[f32]) {
        assert_eq!(vector.len(), self.dimension());
        let (word, index) = (normalize(word), self.len());
        if !is_contact(&word) && self.indices.try_insert(word.as_ref().into(), index).is_ok() {
            let largest = vector.iter().map(|value| value.abs()).fold(f32::MIN_POSITIVE, f32::max);
            let quantise = |value: &f32| (value / largest * 127.0).round() as i8 as u8;
            self.values.extend(vector.iter().map(quantise));
            self.words.push(word.into_owned());
        }
    }

    /// The same vectors, under the spellings that a model reads. Of several variants the first is kept.
    pub(crate) fn respelled(self, letters: &Letters) -> Self {
        if self.words.iter().all(|word| letters.read(word) == **word) {
            return self;
        }
        let mut respelled = Self::new(self.dimension);
        for (word, values) in self.words.iter().zip(self.values.chunks(self.dimension)) {
            let (word, index) = (letters.read(word), respelled.len());
            if respelled.indices.try_insert(word.as_ref().into(), index).is_ok() {
                respelled.values.extend(values);
                respelled.words.push(word.into_owned());
            }
        }
        respelled
    }

    pub(crate) fn dimension(&self) -> usize {
        self.dimension
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    /// The normalized words, by index.
    pub(crate) fn words(&self) -> &[String] {
        &self.words
    }

    /// The index of a form, or else of its lower case.
    pub(crate) fn find(&self, form: &str) -> Option<usize> {
        find_form(form, |form| self.indices.get(form).copied())
    }

    /// Writes the vector of the word at `index`, scaled to length 1, into `vector`.
    pub(crate) fn write(&self, index: usize, vector: &mut [f32]) {
        let bytes = &self.values[index * self.dimension()..][..self.dimension()];
        vector.iter_mut().zip(bytes).for_each(|(value, &byte)| *value = f32::from(byte as i8));
        let scale = dot(vector, vector).max(1.0).sqrt().recip();
        vector.iter_mut().for_each(|value| *value *= scale);
    }
}

#[cfg(test)]
mod tests {
    use super::{Store, Vectors};

    #[test]
    fn storage_keeps_vectors_and_refuses_a_wrong_dimension() {
        let mut vectors = Vectors::new(2);
        for (word, vector) in [("cat", [3.0, 4.0]), ("dog", [4.0, 4.0]), ("l’or", [-1.0, 0.0])] {
            vectors.push(word, &vector);
        }
        let mut bytes = vectors.to_bytes().unwrap();
        assert_eq!(Vectors::from_bytes(&bytes).unwrap(), vectors);
        bytes[0] += 1;
        assert!(Vectors::from_bytes(&bytes).is_err());
    }
}
