//! The tags that a parser was trained on, and what stands in for tags that it does not know.
//!
//! A parser leans on tags. Given none, or those of another tag set, it makes poor trees. So it then
//! reads the tags of its own model's tagger, and the given columns are put back afterwards.

use std::collections::{BTreeMap, BTreeSet};

use super::backend::Backend;
use crate::corpus::{Sentence, Word, fold};
use crate::error::Result;
use crate::stored::{self, Store};
use crate::tagger::{self, Revision, Tagger};
use crate::template::Attribute;

/// The tags in a parser's training data.
#[derive(Clone, Debug, Default)]
pub(super) struct Tagset {
    /// Each UPOS, and whether nearly all of its words had features.
    upos: BTreeMap<String, bool>,
    xpos: BTreeSet<String>,
    /// Each feature with its value, as in `Case=Nom`.
    features: BTreeSet<String>,
    has_lemmas: bool,
}

impl Tagset {
    pub(super) fn of(train: &[Sentence]) -> Self {
        let words = super::data::words(train);
        let tags = words.clone().map(|word| ([word.upos(), word.xpos(), word.feats()], 1));
        Self::count(tags, { words }.any(|word| word.lemma != "_"))
    }

    pub(super) fn of_tagger(tagger: &Tagger) -> Self {
        Self::count(tagger.tags(), tagger.has_lemmas())
    }

    /// `tags` are triples of UPOS, XPOS and FEATS, each with its number of words.
    fn count<'a>(tags: impl Iterator<Item = ([&'a str; 3], u32)>, has_lemmas: bool) -> Self {
        let (mut by_upos, mut by_xpos) =
            (BTreeMap::<_, [u64; 2]>::new(), BTreeMap::<_, u64>::new());
        let (mut features, mut total) = (BTreeSet::new(), 0);
        for ([upos, xpos, feats], count) in tags {
            let ([all, with_features], count) =
                (by_upos.entry(upos).or_default(), u64::from(count));
            *all += count;
            *with_features += if feats == "_" { 0 } else { count };
            *by_xpos.entry(xpos).or_default() += count;
            features.extend(feats.split('|').filter(|&feature| feature != "_"));
            total += count;
        }
        // A few words without a tag do not teach a parser to do without tags.
        by_upos.retain(|&upos, &mut [all, _]| upos != "_" || 4 * all > total);
        by_xpos.retain(|&xpos, &mut all| xpos != "_" || 4 * all > total);
        let text = |tag: &str| fold(tag).into_owned();
        let upos = by_upos.into_iter().map(|(upos, [all, with])| (text(upos), 10 * with > 9 * all));
        Self {
            upos: upos.collect(),
            xpos: by_xpos.into_keys().map(text).collect(),
            features: features.into_iter().map(text).collect(),
            has_lemmas,
        }
    }

    /// Adds the tags of the parser that training started from, whose weights are still there.
    pub(super) fn with(mut self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        self.upos = earlier.upos.into_iter().chain(self.upos).collect();
        self.xpos.extend(earlier.xpos);
        self.features.extend(earlier.features);
        self
    }

    /// Whether most of the UPOS that `sentences` give are not in this set.
    pub(super) fn is_foreign_to(&self, sentences: &[Sentence]) -> bool {
        let tagged = super::data::words(sentences).filter(|word| word.upos != "_");
        let unknown = tagged.clone().filter(|word| !self.upos.contains_key(&*fold(&word.upos)));
        self.upos.keys().any(|upos| upos != "_") && 2 * unknown.count() > tagged.count()
    }

    /// Whether most of the features that `words` have are unknown, or they have none although two or
    /// more of them should.
    fn lacks_features(&self, words: &[Word]) -> bool {
        let (mut known, mut unknown) = (0, 0);
        for word in words.iter().filter(|word| word.feats != "_") {
            let is_known = fold(&word.feats).split('|').any(|pair| self.features.contains(pair));
            *if is_known { &mut known } else { &mut unknown } += 1;
        }
        let should = |word: &&Word| self.upos.get(word.upos()) == Some(&true);
        !self.features.is_empty()
            && (unknown > known || known == 0 && words.iter().filter(should).count() >= 2)
    }

    /// Some of the tags in a column, for a message.
    pub(super) fn examples(&self, column: &Attribute) -> Vec<&str> {
        let (upos, xpos) = (self.upos.keys(), self.xpos.iter());
        let tags: Vec<_> = if *column == Attribute::Upos { upos.collect() } else { xpos.collect() };
        tags.into_iter().map(String::as_str).take(20).collect()
    }
}

/// The values in one sentence that a parser reads and does not know.
///
/// UPOS is judged word by word. The other columns are judged for the whole sentence, because large
/// tag sets always have some values that training did not see.
pub(super) struct Unknown {
    /// The indices of the words whose UPOS is missing or unknown.
    upos: Vec<usize>,
    xpos: bool,
    feats: bool,
    lemmas: bool,
}

impl Unknown {
    /// Without a `tagset`, only missing UPOS are found.
    pub(super) fn find(parser: &Backend, tagset: Option<&Tagset>, words: &[Word]) -> Option<Self> {
        let reads = |column| parser.reads(&column, tagset.is_some());
        let is_unknown = |word: &Word| match tagset {
            Some(tagset) => !tagset.upos.contains_key(&*fold(&word.upos)),
            None => word.upos == "_",
        };
        // A network reads a column even if it was always empty in training.
        let had_upos = tagset.is_none_or(|tagset| tagset.upos.keys().any(|upos| upos != "_"));
        let checked = if had_upos && reads(Attribute::Upos) { words.len() } else { 0 };
        let upos = (0..checked).filter(|&index| is_unknown(&words[index])).collect();
        let mut unknown = Self { upos, xpos: false, feats: false, lemmas: false };
        if let Some(tagset) = tagset {
            let others = words.iter().filter(|word| !tagset.xpos.contains(&*fold(&word.xpos)));
            unknown.xpos = tagset.xpos.iter().any(|xpos| xpos != "_")
                && reads(Attribute::Xpos)
                && 2 * others.count() > words.len();
            unknown.feats = reads(Attribute::Feats) && tagset.lacks_features(words);
            unknown.lemmas = tagset.has_lemmas
                && words.iter().all(|word| word.lemma == "_")
                && reads(Attribute::Lemma);
        }
        let Self { upos, xpos, feats, lemmas } = &unknown;
        (!upos.is_empty() || *xpos || *feats || *lemmas).then_some(unknown)
    }

    /// The column of tags that matters most to `parser`, and the indices of the words at fault in it.
    pub(super) fn in_main_column(self, parser: &Backend, words: usize) -> (Attribute, Vec<usize>) {
        if self.xpos && !parser.reads(&Attribute::Upos, false) && self.upos.is_empty() {
            return (Attribute::Xpos, (0..words).collect());
        }
        (Attribute::Upos, self.upos)
    }

    /// Replaces the unknown values by those of `tagger`, and returns what puts the given ones back.
    pub(super) fn replace(
        &self,
        sentence: &mut Sentence,
        tagger: &Tagger,
        worker: &mut tagger::Worker,
    ) -> Revision {
        let given = Revision::restoring(sentence);
        self.upos.iter().for_each(|&index| sentence.words[index].set_upos("_"));
        for word in &mut sentence.words {
            for (is_unknown, column) in [(self.xpos, &mut word.xpos), (self.feats, &mut word.feats)]
            {
                if is_unknown {
                    *column = "_".into();
                }
            }
        }
        let mut completed = sentence.clone();
        tagger.complete(&mut completed, |_| true, worker);
        for (word, completed) in sentence.words.iter_mut().zip(completed.words) {
            if word.upos == "_" {
                *word = completed;
                continue;
            }
            for (is_unknown, column, value) in [
                (self.xpos, &mut word.xpos, completed.xpos),
                (self.feats, &mut word.feats, completed.feats),
                (self.lemmas, &mut word.lemma, completed.lemma),
            ] {
                if is_unknown {
                    *column = value;
                }
            }
        }
        given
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
