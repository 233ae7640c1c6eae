//! Looks a form up in the training dictionary and in the morphological lexicon together.

use super::forms::Dictionary;
use crate::lexicon::{Lexicon, Reading, WordList};
use crate::tagger::inventory::{Inventory, Spelling};

/// The source of candidate tags and lemmas. In training, it leaves out the fold that is being read.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub(crate) inventory: &'a Inventory,
    pub(crate) dictionary: &'a Dictionary,
    pub(crate) lexicon: Option<&'a Lexicon>,
    /// The words of plain text.
    pub(crate) words: Option<&'a WordList>,
}

impl Lookup<'_> {
    pub(crate) fn readings(&self, form: &Spelling) -> Vec<Reading> {
        self.lexicon.map_or_else(Vec::new, |lexicon| lexicon.readings(&form.cased, &form.lower))
    }

    /// The hash of the commonest UPOS of a word in lower case, in training or else in the lexicon.
    pub(crate) fn upos(&self, lower: &str) -> Option<u32> {
        let Some(entry) = self.dictionary.entries(lower).first() else {
            return self.lexicon?.upos(lower);
        };
        Some(self.inventory.parts(entry.analysis.tag).hashes.0)
    }
}
