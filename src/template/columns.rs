//! The table of attributes that templates and guards read of a sentence.

use super::word::{ABSENT, Attribute, ROOT, WordInput};
use crate::corpus::{MAX_CANDIDATES, Readings, Sentence};
use crate::lexicon::Clusters;

/// The values of some attributes for each word of a sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    /// A row for the root, one for each word, and one that stands for any other position. Where words
    /// have candidates, there is a row for each [reading](Readings) before that last one.
    values: Vec<u32>,
    width: usize,
    last_row: u32,
    /// The hashed morphological features of all words. Those of row `r` are `ends[r]..ends[r + 1]`.
    features: Vec<u32>,
    ends: Vec<usize>,
}

impl Columns {
    /// Computes `attributes` of which none is a cluster, such as those that a grammar reads.
    pub(crate) fn fill(&mut self, attributes: &[Attribute], sentence: &Sentence) {
        self.fill_with_clusters(attributes, sentence, Clusters::none());
    }

    pub(crate) fn fill_with_clusters(
        &mut self,
        attributes: &[Attribute],
        sentence: &Sentence,
        clusters: &Clusters,
    ) {
        self.fill_rows(attributes.len(), sentence, |index, row, features| {
            let input = &WordInput::new(&sentence.words[index], sentence, clusters);
            row.iter_mut()
                .zip(attributes)
                .for_each(|(value, it)| *value = it.value(input, features));
        });
    }

    /// Adds the rows of the further candidates of the words, to a table that has just been filled.
    pub(crate) fn add_candidates(&mut self, attributes: &[Attribute], sentence: &Sentence) {
        let (readings, width) = (Readings::of(sentence.words.len()), self.width);
        self.last_row = readings.count();
        self.values.resize((self.last_row as usize + 1) * width, ABSENT);
        for rank in 1..MAX_CANDIDATES {
            let words = sentence.words.iter().zip(1..);
            for (word, position) in words.filter(|(word, _)| word.candidate_upos(rank).is_some()) {
                let (row, mut word) = (readings.number(position, rank) as usize, word.clone());
                word.choose(rank);
                self.values.copy_within(
                    position as usize * width..(position as usize + 1) * width,
                    row * width,
                );
                self.ends.resize(row + 1, self.features.len());
                let (input, values) = (
                    &WordInput::new(&word, sentence, Clusters::none()),
                    &mut self.values[row * width..],
                );
                for (value, attribute) in
                    values.iter_mut().zip(attributes).filter(|(_, it)| it.follows_tag())
                {
                    *value = attribute.value(input, &mut self.features);
                }
            }
        }
        self.ends.resize(self.last_row as usize + 2, self.features.len());
    }

    /// Calls `fill` with each word's index, its row of `width` values, and the list to which its features are added.
    #[inline]
    pub(super) fn fill_rows(
        &mut self,
        width: usize,
        sentence: &Sentence,
        mut fill: impl FnMut(usize, &mut [u32], &mut Vec<u32>),
    ) {
        (self.width, self.last_row) = (width, sentence.words.len() as u32 + 1);
        self.values.clear();
        self.values.resize((sentence.words.len() + 2) * width, ABSENT);
        self.values[..width].fill(ROOT);
        self.features.clear();
        self.ends.clear();
        self.ends.extend([0, 0]);
        for index in 0..sentence.words.len() {
            fill(index, &mut self.values[(index + 1) * width..][..width], &mut self.features);
            self.ends.push(self.features.len());
        }
        self.ends.push(self.features.len());
    }

    /// A function that gives all values of the word at a position, as [`Columns::get`] gives them. A hot loop
    /// can so keep the table's dimensions in registers.
    #[inline(always)]
    pub(crate) fn rows<'a>(&'a self) -> impl Fn(u32) -> &'a [u32] {
        let (values, width, last_row) = (&self.values[..], self.width, self.last_row);
        move |word| &values[word.min(last_row) as usize * width..][..width]
    }

    /// The value in `column` of the word at a position: 0 is the root, and any position past the
    /// last word gives [`ABSENT`].
    #[inline(always)]
    pub(crate) fn get(&self, word: u32, column: usize) -> u32 {
        self.values[word.min(self.last_row) as usize * self.width + column]
    }

    /// Replaces a value of a word, in all of its `readings` that have a row.
    pub(crate) fn set(&mut self, word: u32, readings: Readings, column: usize, value: u32) {
        let rows = (0..MAX_CANDIDATES).map(|rank| readings.number(word, rank));
        for row in rows.filter(|&row| row < self.last_row) {
            self.values[row as usize * self.width + column] = value;
        }
    }

    /// The values of [`Attribute::EachFeature`], if it has a column.
    #[inline(always)]
    pub(crate) fn each_feature(&self, word: u32) -> &[u32] {
        let row = word.min(self.last_row) as usize;
        &self.features[self.ends[row]..self.ends[row + 1]]
    }
}
