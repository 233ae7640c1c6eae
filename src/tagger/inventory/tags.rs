//! Whole tags: the combinations of UPOS, XPOS and FEATS seen in training.

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::corpus::limits::MAX_FEATURES;
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};
use crate::lexicon::sorted_feats;

const MAX_TAGS: usize = 30_000;

pub(crate) type TagId = u16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tag {
    pub(crate) upos: String,
    pub(crate) xpos: String,
    pub(crate) feats: String,
}

impl Tag {
    fn of(word: &Word) -> Self {
        let (upos, xpos) = (word.upos.nfc().collect(), word.xpos.nfc().collect());
        Self { upos, xpos, feats: sorted_feats(&word.feats) }
    }

    /// Whether this tag equals `word` in each column where `word` is not `_`.
    pub(crate) fn agrees_with(&self, word: &Word) -> bool {
        [(&self.upos, &word.upos), (&self.xpos, &word.xpos), (&self.feats, &word.feats)]
            .into_iter()
            .all(|(value, given)| given == "_" || given == value)
    }

    /// Fills the columns of `word` that are `_`.
    pub(crate) fn fill(&self, word: &mut Word) {
        let Word { upos, xpos, feats, .. } = word;
        for (value, column) in [(&self.upos, upos), (&self.xpos, xpos), (&self.feats, feats)] {
            if *column == "_" {
                *column = value.into();
            }
        }
    }
}

/// The tag of a training word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GoldTag {
    pub(crate) tag: TagId,
    /// False if XPOS or FEATS was missing, and `tag` is only the commonest that agrees with the rest.
    pub(crate) complete: bool,
}

/// Tags with their counts. A tag keeps its number when more are learned.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tags(pub(crate) Vec<(Tag, u32)>);

impl Tags {
    /// Adds the tags of `train`, and returns the tag of each word that has one. Complete tags are
    /// counted first, so that an incomplete one can be completed from them.
    pub(crate) fn learn(&mut self, train: &[Sentence]) -> Result<Vec<Vec<Option<GoldTag>>>> {
        let usage = ColumnUsage::of(self, train);
        let mut ids: HashMap<Tag, usize> =
            self.iter().map(|(tag, _)| tag.clone()).zip(0..).collect();
        let mut golds: Vec<_> = train.iter().map(|s| vec![None; s.words.len()]).collect();
        let mut completions = HashMap::new();
        for complete in [true, false] {
            for (sentence, golds) in train.iter().zip(&mut golds) {
                let lacks_feats = usage.lacks_feats(sentence);
                for (word, gold) in sentence.words.iter().zip(golds) {
                    let is_partial = lacks_feats || usage.lacks_xpos(word);
                    if usage.lacks_upos(word) || complete == is_partial {
                        continue;
                    }
                    let tag = Tag::of(word);
                    let commonest = || self.commonest(word);
                    let completion = (!complete)
                        .then(|| *completions.entry(tag.clone()).or_insert_with(commonest));
                    let id = completion.flatten().unwrap_or_else(|| {
                        *ids.entry(tag).or_insert_with_key(|tag| {
                            self.0.push((tag.clone(), 0));
                            self.0.len() - 1
                        })
                    });
                    if id >= MAX_TAGS {
                        let message = format!("the limit is {MAX_TAGS} distinct tags");
                        return Err(Error::input(&sentence.file, sentence.line, message));
                    }
                    self.0[id].1 = self.0[id].1.saturating_add(complete.into());
                    *gold = Some(GoldTag { tag: id as TagId, complete });
                }
            }
        }
        Ok(golds)
    }

    fn commonest(&self, word: &Word) -> Option<usize> {
        let agreeing = self.iter().enumerate().filter(|(_, (tag, _))| tag.agrees_with(word));
        agreeing.max_by_key(|&(_, (_, count))| count).map(|(id, _)| id)
    }

    /// The most frequent tag that agrees with `word`, or failing that with its UPOS.
    pub(crate) fn commonest_for(&self, word: &Word) -> Option<TagId> {
        let fitting = (0..).zip(self.iter()).filter(|(_, (tag, _))| tag.upos == word.upos);
        fitting.max_by_key(|(_, (tag, count))| (tag.agrees_with(word), *count)).map(|(id, _)| id)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn get(&self, id: TagId) -> &Tag {
        &self.0[usize::from(id)].0
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Tag, u32)> {
        self.0.iter().map(|(tag, count)| (tag, *count))
    }

    /// Whether an inventory read from a file can be used and written as CoNLL-U.
    pub(crate) fn is_sound(&self) -> bool {
        let column = |text: &String| !text.is_empty() && !text.contains(['\t', '\n', '\r']);
        let is_sound = |Tag { upos, xpos, feats }: &Tag| {
            [upos, xpos, feats].into_iter().all(column) && feats.split('|').count() <= MAX_FEATURES
        };
        (1..=MAX_TAGS).contains(&self.len()) && self.iter().all(|(tag, _)| is_sound(tag))
    }
}

/// Tells a `_` that is a value from one that stands for a missing value. For each UPOS, it counts
/// all words, those with an XPOS and those with FEATS.
struct ColumnUsage(HashMap<String, [u64; 3]>);

impl ColumnUsage {
    fn of(known: &Tags, train: &[Sentence]) -> Self {
        let mut counts: HashMap<String, [u64; 3]> = HashMap::new();
        let words = train.iter().flat_map(Sentence::words);
        let new = words.map(|w| (w.upos(), w.xpos(), w.feats(), 1));
        let old = known.iter().map(|(tag, count)| (&*tag.upos, &*tag.xpos, &*tag.feats, count));
        for (upos, xpos, feats, count) in old.chain(new) {
            let totals = counts.entry_ref(upos).or_default();
            for (total, given) in totals.iter_mut().zip([true, xpos != "_", feats != "_"]) {
                *total += u64::from(given) * u64::from(count);
            }
        }
        Self(counts)
    }

    fn lacks_upos(&self, word: &Word) -> bool {
        word.upos == "_" && self.0.len() > 1
    }

    fn lacks_xpos(&self, word: &Word) -> bool {
        let [total, with_xpos, _] = self.0[word.upos()];
        word.xpos == "_" && 4 * with_xpos > total
    }

    /// Many words have no features, so only a whole sentence without any shows that they are missing.
    fn lacks_feats(&self, sentence: &Sentence) -> bool {
        let expected = sentence.words.iter().map(|word| {
            let [total, _, with_feats] = self.0[word.upos()];
            with_feats as f32 / total as f32
        });
        sentence.words.iter().all(|word| word.feats == "_") && expected.sum::<f32>() >= 2.0
    }
}
