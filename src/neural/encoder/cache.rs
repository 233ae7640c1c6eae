//! Keeps the sum of the embeddings of each word type, which takes dozens of look-ups to compute.

use std::ops::Range;

use hashbrown::HashMap;

use super::inputs::{EmbeddingRows, Reader, Spelling, root_and_words};
use crate::corpus::{Sentence, Word};
use crate::neural::layers::Bags;
use crate::neural::tensor::{Graph, Matrix};

/// A cache that holds more bytes is emptied before the next batch.
const MAX_BYTES: usize = 12 << 20;
/// About how many bytes an entry takes beside its key, its sum and its characters.
const ENTRY_BYTES: usize = 64;

/// The input of one network's encoder for the word types that it has read.
#[derive(Default)]
pub(crate) struct WordCache {
    /// The index of each type in `sums` and `spans`. The root has the empty key.
    types: HashMap<Box<[u8]>, usize>,
    sums: Matrix,
    /// The characters of all types, and the range of those of each.
    characters: Vec<usize>,
    spans: Vec<Range<usize>>,
    bytes: usize,
}

/// Writes all that the encoder can read of a word.
fn write_key(reader: Reader, word: &Word, treebank: u32, key: &mut Vec<u8>) {
    let Word { form, upos, xpos, feats, lemma, .. } = word;
    let columns = [form, upos, xpos, feats, lemma];
    for column in &columns[..if reader.shape.given_tags { columns.len() } else { 1 }] {
        key.extend(column.as_bytes());
        // UTF-8 never has this byte.
        key.push(0xFF);
    }
    key.extend(reader.clusters.path(form).to_le_bytes());
    key.extend(treebank.to_le_bytes());
}

impl WordCache {
    /// For the root and the words of each sentence, the sum of their rows of `table`, and their characters.
    pub(super) fn read(
        &mut self,
        reader: Reader,
        table: &Matrix,
        batch: &[&Sentence],
        graph: &mut Graph,
    ) -> (Matrix, Spelling) {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        let (mut bags, mut key, mut types) = (Bags::default(), Vec::new(), Vec::new());
        for sentence in batch {
            for word in root_and_words(sentence) {
                key.clear();
                word.inspect(|word| write_key(reader, word, sentence.treebank, &mut key));
                types.push(self.types.get(&key[..]).copied().unwrap_or_else(|| {
                    let first = self.characters.len();
                    let rows = EmbeddingRows { bags: &mut bags, characters: &mut self.characters };
                    reader.read(word, sentence.treebank, graph, rows);
                    self.insert(&key, first, table.columns)
                }));
            }
        }
        self.sums.append(bags.sum(&table.data, table.columns));
        let mut spelling = Spelling::default();
        for &index in &types {
            spelling.characters.extend(&self.characters[self.spans[index].clone()]);
            spelling.end_word();
        }
        (self.sums.select(types.into_iter()), spelling)
    }

    /// Adds a type whose characters start at `first` and whose sum has `width` values, and returns its index.
    fn insert(&mut self, key: &[u8], first: usize, width: usize) -> usize {
        let index = self.spans.len();
        self.types.insert(key.into(), index);
        self.spans.push(first..self.characters.len());
        let values = width * size_of::<f32>() + size_of_val(&self.characters[first..]);
        self.bytes += ENTRY_BYTES + key.len() + values;
        index
    }

    #[cfg(test)]
    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }
}
