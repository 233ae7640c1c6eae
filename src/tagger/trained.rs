//! A trained tagger and lemmatizer.

use std::fmt;
use std::sync::Arc;

use super::decode::Passes;
use super::dictionary::{Dictionary, DictionaryEntry, Lookup};
use super::features::FeatureSpace;
use super::inventory::{Inventory, Spelling};
use crate::corpus::lower_case;
use crate::hash;
use crate::lexicon::{Attested, Lexicon, WordList};
use crate::linear::WeightTable;
use crate::syntax::Sources;

pub(super) struct TaggerData {
    pub(super) space: FeatureSpace,
    pub(super) dictionary: Dictionary,
    pub(super) lexicon: Option<Lexicon>,
    /// The words of plain text, which a model file holds in an entry of their own.
    pub(super) words: Option<Arc<WordList>>,
    pub(super) passes: Passes<WeightTable>,
    /// The weights that rank candidate lemmas.
    pub(super) lemmas: WeightTable,
    /// Indexed by UPOS class: whether training gave any word of that UPOS a lemma.
    pub(super) has_lemmas: Vec<bool>,
}

impl TaggerData {
    pub(super) fn lookup(&self) -> Lookup<'_> {
        let Self { space, dictionary, lexicon, words, .. } = self;
        Lookup {
            inventory: &space.inventory,
            dictionary,
            lexicon: lexicon.as_ref(),
            words: words.as_deref(),
        }
    }
}

/// Predicts UPOS, XPOS, FEATS and lemmas. Clones share their data.
#[derive(Clone)]
pub(crate) struct Tagger(pub(super) Arc<TaggerData>);

impl Tagger {
    pub(super) fn new(
        space: FeatureSpace,
        dictionary: Dictionary,
        lexicon: Option<Lexicon>,
        words: Option<Arc<WordList>>,
        passes: Passes<WeightTable>,
        lemmas: WeightTable,
    ) -> Self {
        let mut has_lemmas = vec![false; space.inventory.commonest.len()];
        for (_, DictionaryEntry { analysis, .. }) in dictionary.records() {
            has_lemmas[usize::from(space.inventory.upos(analysis.tag))] |= analysis.rule.is_some();
        }
        Self(Arc::new(TaggerData { space, dictionary, lexicon, words, passes, lemmas, has_lemmas }))
    }

    pub(super) fn inventory(&self) -> &Inventory {
        &self.0.space.inventory
    }

    /// The UPOS, XPOS and FEATS of each tag, with its number of training words.
    pub(crate) fn tags(&self) -> impl Iterator<Item = ([&str; 3], u32)> {
        let tags = self.inventory().tags.iter();
        tags.map(|(tag, count)| ([&tag.upos, &tag.xpos, &tag.feats].map(String::as_str), count))
    }

    pub(crate) fn has_lemmas(&self) -> bool {
        self.0.has_lemmas.contains(&true)
    }

    /// Whether the training data has a lemma, ignoring case.
    pub(crate) fn has_lemma(&self, lemma: &str) -> bool {
        !self.0.dictionary.paradigm(&lower_case(lemma)).is_empty()
    }

    /// Whether a form is most often a noun, a name or an adjective, ignoring case.
    pub(crate) fn is_nominal(&self, form: &str) -> bool {
        let upos = self.0.lookup().upos(&lower_case(form));
        upos.is_some_and(|upos| ["NOUN", "PROPN", "ADJ"].map(hash::symbol).contains(&upos))
    }

    /// The words that it knows from outside its treebank.
    pub(crate) fn attested(&self) -> Attested<'_> {
        Attested { text: self.0.words.as_deref(), lexicon: self.0.lexicon.as_ref() }
    }

    /// How often the training data has a form, ignoring case.
    pub(crate) fn frequency(&self, form: &str) -> u64 {
        let entries = self.0.dictionary.entries(&Spelling::new(form).lower);
        entries.iter().map(|entry| u64::from(entry.count)).sum()
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.0.space.templates.sources
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tagger").field("tags", &self.tags().count()).finish_non_exhaustive()
    }
}
