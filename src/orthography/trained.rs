//! What a model has learned about spelling.

use compact_str::CompactString;

use super::capitals::{Capitals, Recaser};
use super::lemmas::LemmaSpelling;
use crate::corpus::{Letters, Sentence};
use crate::error::Result;
use crate::lexicon::Attested;
use crate::stored::{self, Store};
use crate::tagger::Tagger;

#[derive(Clone, Debug)]
pub(crate) struct Orthography {
    pub(crate) letters: Letters,
    capitals: Capitals,
    lemmas: LemmaSpelling,
}

/// The form and the lemma of each word of a sentence, as they were given.
#[derive(Default)]
pub(crate) struct Written(Vec<[CompactString; 2]>);

impl Orthography {
    /// `treebanks` is the training data as it was written, and as `letters` read it. `listed` has the
    /// lemmas of a lexicon that `letters` changed.
    pub(crate) fn learn(
        letters: Letters,
        treebanks: [&[Sentence]; 2],
        attested: Attested,
        listed: &[String],
        earlier: Option<&Self>,
    ) -> Self {
        let capitals =
            Capitals::learn(treebanks[1], &letters, attested, earlier.map(|old| &old.capitals));
        let lemmas =
            LemmaSpelling::learn(treebanks, listed, &letters, earlier.map(|old| &old.lemmas));
        Self { letters, capitals, lemmas }
    }

    /// Puts the forms and lemmas of `sentence` in the spelling that the steps read. `tagger` is that of
    /// the same model. With `retag`, the given lemmas are not going to be kept.
    pub(crate) fn read(
        &self,
        sentence: &mut Sentence,
        tagger: Option<&Tagger>,
        retag: bool,
    ) -> Written {
        let written = sentence.words.iter().map(|word| {
            [
                word.form.clone(),
                if retag { CompactString::const_new("_") } else { word.lemma.clone() },
            ]
        });
        let written = Written(written.collect());
        self.letters.read_sentence(sentence);
        for word in sentence.words.iter_mut().filter(|word| word.is_broken) {
            word.form.retain(|c| c != '-');
        }
        Recaser { capitals: &self.capitals, letters: &self.letters, tagger }.recase(sentence);
        written
    }

    /// Undoes [`Self::read`], and spells the lemmas that have been predicted since.
    pub(crate) fn write(
        &self,
        sentence: &mut Sentence,
        written: &Written,
        tagger: Option<&Tagger>,
    ) {
        for (word, [form, lemma]) in sentence.words.iter_mut().zip(&written.0) {
            let is_known = || tagger.is_some_and(|tagger| tagger.has_lemma(&word.lemma));
            word.lemma = match lemma == "_" && word.lemma != "_" {
                true => self.lemmas.spell(form, word, &self.letters, is_known),
                false => lemma.clone(),
            };
            word.form.clone_from(form);
        }
    }
}

impl Store for Orthography {
    type Stored = stored::Orthography;

    fn store(&self) -> Self::Stored {
        stored::Orthography {
            letters: self.letters.store(),
            capitals: self.capitals.store(),
            lemmas: self.lemmas.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Ok(Self {
            letters: Store::restore(stored.letters)?,
            capitals: Store::restore(stored.capitals)?,
            lemmas: Store::restore(stored.lemmas)?,
        })
    }
}
