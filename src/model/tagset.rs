//! The tags that a parser was trained on, so that input with other tags can be recognised.

use std::collections::{BTreeMap, BTreeSet};

use crate::corpus::{Sentence, Word, normalize};
use crate::error::Result;
use crate::stored::{self, Store};
use crate::tagger::Tagger;
use crate::template::Attribute;

/// The tags in a parser's training data.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tagset {
    /// Each UPOS, and whether over 90% of its words had features.
    upos: BTreeMap<String, bool>,
    xpos: BTreeSet<String>,
    /// Each feature with its value, as in `Case=Nom`.
    features: BTreeSet<String>,
    has_lemmas: bool,
}

impl Tagset {
    pub(crate) fn of(train: &[Sentence]) -> Self {
        let words = train.iter().flat_map(Sentence::words);
        let tags = words.clone().map(|word| ([word.upos(), word.xpos(), word.feats()], 1));
        Self::count(tags, { words }.any(|word| word.lemma != "_"))
    }

    pub(crate) fn of_tagger(tagger: &Tagger) -> Self {
        Self::count(tagger.tags(), tagger.has_lemmas())
    }

    /// `tags` are triples of UPOS, XPOS and FEATS, each with its number of words.
    fn count<'a>(tags: impl Iterator<Item = ([&'a str; 3], u32)>, has_lemmas: bool) -> Self {
        // For each UPOS, the number of its words, and of those among them that have features.
        let mut by_upos = BTreeMap::<_, [u64; 2]>::new();
        let (mut by_xpos, mut features, mut total) = (BTreeMap::new(), BTreeSet::new(), 0);
        for ([upos, xpos, feats], count) in tags.map(|(tag, count)| (tag, u64::from(count))) {
            let [words, with_features] = by_upos.entry(upos).or_default();
            *words += count;
            *with_features += if feats == "_" { 0 } else { count };
            *by_xpos.entry(xpos).or_insert(0) += count;
            features.extend(feats.split('|').filter(|&feature| feature != "_"));
            total += count;
        }
        // A parser learns to do without a tag only if over a quarter of its training words had none.
        by_upos.retain(|&upos, &mut [words, _]| upos != "_" || 4 * words > total);
        by_xpos.retain(|&xpos, &mut words| xpos != "_" || 4 * words > total);
        let text = |tag: &str| normalize(tag).into_owned();
        let upos =
            by_upos.into_iter().map(|(tag, [words, with])| (text(tag), 10 * with > 9 * words));
        Self {
            upos: upos.collect(),
            xpos: by_xpos.into_keys().map(text).collect(),
            features: features.into_iter().map(text).collect(),
            has_lemmas,
        }
    }

    /// Adds the tags of the parser that training started from, whose weights are still there.
    pub(crate) fn with(mut self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        self.upos = earlier.upos.into_iter().chain(self.upos).collect();
        self.xpos.extend(earlier.xpos);
        self.features.extend(earlier.features);
        self
    }

    /// Whether most of the UPOS that `sentences` give are not in this set.
    pub(crate) fn is_foreign_to(&self, sentences: &[Sentence]) -> bool {
        let tagged = sentences.iter().flat_map(Sentence::words).filter(|word| word.upos != "_");
        let unknown = tagged.clone().filter(|word| !self.has_upos_of(word));
        self.has_any_upos() && 2 * unknown.count() > tagged.count()
    }

    pub(crate) fn has_any_upos(&self) -> bool {
        self.upos.keys().any(|upos| upos != "_")
    }

    pub(crate) fn has_upos_of(&self, word: &Word) -> bool {
        self.upos.contains_key(&*normalize(&word.upos))
    }

    /// Whether the set has XPOS, and most of `words` have none that is in it.
    pub(crate) fn lacks_xpos(&self, words: &[Word]) -> bool {
        let unknown = words.iter().filter(|word| !self.xpos.contains(&*normalize(&word.xpos)));
        self.xpos.iter().any(|xpos| xpos != "_") && 2 * unknown.count() > words.len()
    }

    /// Whether the training data had lemmas, and `words` have none.
    pub(crate) fn lacks_lemmas(&self, words: &[Word]) -> bool {
        self.has_lemmas && words.iter().all(|word| word.lemma == "_")
    }

    /// Whether most of the words with features have only unknown ones, or no word has a known feature
    /// although two or more have a UPOS that nearly always had features.
    pub(crate) fn lacks_features(&self, words: &[Word]) -> bool {
        let (mut known, mut unknown) = (0, 0);
        for word in words.iter().filter(|word| word.feats != "_") {
            let is_known =
                normalize(&word.feats).split('|').any(|pair| self.features.contains(pair));
            *if is_known { &mut known } else { &mut unknown } += 1;
        }
        let should = |word: &&Word| self.upos.get(word.upos()) == Some(&true);
        !self.features.is_empty()
            && (unknown > known || known == 0 && words.iter().filter(should).count() >= 2)
    }

    /// Some of the tags in a column, for a message.
    pub(crate) fn examples(&self, column: &Attribute) -> Vec<&str> {
        let (upos, xpos) = (self.upos.keys(), self.xpos.iter());
        let tags: Vec<_> = if *column == Attribute::Upos { upos.collect() } else { xpos.collect() };
        tags.into_iter().map(String::as_str).take(20).collect()
    }
}

impl Store for Tagset {
    type Stored = stored::Tagset;

    fn store(&self) -> Self::Stored {
        let Self { upos, xpos, features, has_lemmas } = self.clone();
        let (xpos, features) = (Vec::from_iter(xpos), Vec::from_iter(features));
        stored::Tagset { upos: Vec::from_iter(upos), xpos, features, has_lemmas }
    }

    fn restore(stored::Tagset { upos, xpos, features, has_lemmas }: Self::Stored) -> Result<Self> {
        let (xpos, features) = (BTreeSet::from_iter(xpos), BTreeSet::from_iter(features));
        Ok(Self { upos: BTreeMap::from_iter(upos), xpos, features, has_lemmas })
    }
}
