//! Computes the attributes of each word type once.
//!
//! The values are cached under the text that they are computed from: those of the form under the form, and
//! those of the features under FEATS. A word that gets another tag therefore needs nothing to be cleared.

use prefetch_index::prefetch_index;

use super::columns::Columns;
use super::word::{Attribute, WordInput};
use crate::corpus::Sentence;
use crate::hash;
use crate::lexicon::Clusters;

/// The rows of the tables of forms and of FEATS. A table is direct-mapped, so a new text evicts an old one.
const ROWS: [usize; 2] = [1 << 15, 1 << 11];
/// A word with more features is not cached.
const MAX_FEATURES: usize = 12;
/// A row starts with the two halves of its text's hash, and the number of its features.
const HEADER: usize = 3;

/// The attributes that are computed from one column of CoNLL-U, and their values for some texts there.
#[derive(Default)]
struct TypeTable {
    /// The indices of the attributes.
    columns: Vec<usize>,
    /// Each row has a header, a value for each of `columns`, and those of [`Attribute::EachFeature`].
    rows: Vec<u32>,
    row_length: usize,
    row_count: usize,
}

/// One thread's cache. It can serve any attributes, but is emptied when they change.
#[derive(Default)]
pub(crate) struct AttributeCache {
    attributes: Vec<Attribute>,
    wanted: Vec<usize>,
    /// For forms and for FEATS.
    tables: [TypeTable; 2],
    /// The indices of the attributes that are computed for each word, as that costs no more than a look-up.
    uncached: Vec<usize>,
    /// The hash of each form of the present sentence.
    keys: Vec<u64>,
}

impl AttributeCache {
    fn new(attributes: &[Attribute], wanted: &[usize]) -> Self {
        use Attribute::{BasicDeprel, BasicHead, Candidate, Contrast, Cost, Rank};
        use Attribute::{Cluster, EachFeature, Feats, Feature, Lemma, Misc, Treebank, Upos, Xpos};
        let (attributes, wanted) = (attributes.to_vec(), wanted.to_vec());
        let mut cache = Self { attributes, wanted, ..Self::default() };
        for &column in &cache.wanted {
            match cache.attributes[column] {
                Feats | Feature(_) | EachFeature => cache.tables[1].columns.push(column),
                Lemma | Upos | Xpos | Cluster(_) | Treebank | Misc(_) | Candidate(_)
                | Contrast(_) | Cost(_) | Rank | BasicDeprel | BasicHead => {
                    cache.uncached.push(column)
                }
                _ => cache.tables[0].columns.push(column),
            }
        }
        for ((table, row_count), features) in
            cache.tables.iter_mut().zip(ROWS).zip([0, MAX_FEATURES])
        {
            (table.row_length, table.row_count) =
                (HEADER + table.columns.len() + features, row_count);
            table.rows = vec![0; table.row_length * row_count];
        }
        cache
    }

    /// Does what [`Columns::fill_with_clusters`] does, but only for the attributes at the indices `wanted`.
    pub(crate) fn fill(
        &mut self,
        columns: &mut Columns,
        (attributes, wanted): (&[Attribute], &[usize]),
        sentence: &Sentence,
        clusters: &Clusters,
    ) {
        if self.tables[0].rows.is_empty() || self.attributes != attributes || self.wanted != wanted
        {
            *self = Self::new(attributes, wanted);
        }
        let Self { tables: [forms, feats], uncached, keys, .. } = self;
        keys.clear();
        keys.extend(sentence.words.iter().map(|word| hash::text(&word.form)));
        keys.iter().for_each(|&key| prefetch_index(&forms.rows, forms.start(key)));
        columns.fill_rows(attributes.len(), sentence, |index, row, features| {
            let word = &sentence.words[index];
            let input = &WordInput::new(word, sentence, clusters);
            forms.copy(keys[index], attributes, input, row, features);
            if !feats.columns.is_empty() {
                feats.copy(hash::text(&word.feats), attributes, input, row, features);
            }
            for &column in &*uncached {
                row[column] = attributes[column].value(input, features);
            }
        });
    }
}

impl TypeTable {
    #[inline(always)]
    fn start(&self, key: u64) -> usize {
        (key as usize & (self.row_count - 1)) * self.row_length
    }

    /// Gives `row` and `features` the values of the text whose hash is `key`. New ones come from `input`.
    #[inline(always)]
    fn copy(
        &mut self,
        key: u64,
        attributes: &[Attribute],
        input: &WordInput,
        row: &mut [u32],
        features: &mut Vec<u32>,
    ) {
        // The lowest bit only chooses the row. It is set here, so that no tag is that of an empty row.
        let (tag, start) = ([key as u32 | 1, (key >> 32) as u32], self.start(key));
        let (header, values) = self.rows[start..][..self.row_length].split_at_mut(HEADER);
        let (values, listed) = values.split_at_mut(self.columns.len());
        if [header[0], header[1]] == tag {
            self.columns.iter().enumerate().for_each(|(at, &column)| row[column] = values[at]);
            return listed[..header[2] as usize].iter().for_each(|&value| features.push(value));
        }
        let earlier = features.len();
        self.columns.iter().for_each(|&it| row[it] = attributes[it].value(input, features));
        if let Some(listed) = listed.get_mut(..features.len() - earlier) {
            listed.copy_from_slice(&features[earlier..]);
            header.copy_from_slice(&[tag[0], tag[1], listed.len() as u32]);
            self.columns.iter().enumerate().for_each(|(at, &column)| values[at] = row[column]);
        }
    }
}
