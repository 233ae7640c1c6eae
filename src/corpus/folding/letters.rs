//! The letters that a tagger and a parser read: folded, and with the capitals of *i* and *ı* kept apart.

use std::borrow::Cow;

use super::table::Folding;
use crate::corpus::case::DOTLESS_I;
use crate::corpus::sentence::Sentence;
use crate::error::Result;
use crate::stored::{self, Store};

/// An alphabet has *ı* if a treebank has at least one for this many *i*. Foreign names bring far fewer.
const DOTLESS_RARITY: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Letters {
    folding: Folding,
    /// Whether *I* is the capital of *ı*, as in Turkish.
    has_dotless_i: bool,
}

impl Letters {
    /// The characters of `named` are not folded.
    pub(crate) fn learn(treebank: &[Sentence], named: &str) -> Self {
        let words = treebank.iter().flat_map(Sentence::words);
        let count = |c| words.clone().map(|word| word.form.matches(c).count()).sum::<usize>();
        let has_dotless_i = DOTLESS_RARITY * count('ı') > count('i');
        Self { folding: Folding::learn(treebank).without(named), has_dotless_i }
    }

    /// A form or a lemma as the steps read it. It is empty only if `text` is.
    #[inline]
    pub(crate) fn read<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut read = self.folding.apply(text);
        if self.has_dotless_i && read.contains('I') {
            read = read.replace('I', DOTLESS_I.encode_utf8(&mut [0; 4])).into();
        }
        match read {
            _ if read.trim().is_empty() => text.into(),
            _ if !read.is_ascii() && read.contains('İ') => read.replace('İ', "I").into(),
            _ => read,
        }
    }

    /// The ordinary letters for text that the steps have read or made.
    #[inline]
    pub(crate) fn write<'a>(&self, read: &'a str) -> Cow<'a, str> {
        match self.has_dotless_i && read.contains(['I', DOTLESS_I]) {
            true => read.replace('I', "İ").replace(DOTLESS_I, "I").into(),
            false => read.into(),
        }
    }

    /// A copy of `sentences` with their forms and lemmas as the steps read them.
    pub(crate) fn read_all(&self, sentences: &[Sentence]) -> Vec<Sentence> {
        let mut sentences = sentences.to_vec();
        sentences.iter_mut().for_each(|sentence| self.read_sentence(sentence));
        sentences
    }

    pub(crate) fn read_sentence(&self, sentence: &mut Sentence) {
        for text in sentence.words.iter_mut().flat_map(|word| [&mut word.form, &mut word.lemma]) {
            if let Cow::Owned(read) = self.read(text) {
                *text = read.into();
            }
        }
    }

    /// Whether `c` can be read as something else, or as nothing.
    pub(crate) fn changes(&self, c: char) -> bool {
        self.folding.changes(c) || (c == 'İ' && !self.has_dotless_i)
    }

    /// The capital of a letter that the steps read.
    pub(crate) fn capital(&self, c: char) -> impl Iterator<Item = char> + use<> {
        if c == 'ı' && self.has_dotless_i { DOTLESS_I } else { c }.to_uppercase()
    }
}

impl Store for Letters {
    type Stored = stored::Letters;

    fn store(&self) -> Self::Stored {
        stored::Letters { folding: self.folding.store(), has_dotless_i: self.has_dotless_i }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Ok(Self { folding: Store::restore(stored.folding)?, has_dotless_i: stored.has_dotless_i })
    }
}
