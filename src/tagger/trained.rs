//! A trained tagger and lemmatizer.

use std::fmt;
use std::sync::Arc;

use super::dictionary::{Dictionary, Entry};
use super::parts::Anatomy;
use super::profile::Knowledge;
use super::rules::{Rules, Spelling};
use super::tags::Tags;
use super::templates::Templates;
use crate::error::Result;
use crate::lexicon::{Clusters, Lexicon};
use crate::linear::Table;
use crate::syntax::Sources;
use crate::template::Constants;

/// The classes and templates of a model.
#[derive(Clone)]
pub(super) struct Inventory {
    pub(super) sources: Sources,
    pub(super) tags: Tags,
    /// The hashed name of each class of the second pass.
    pub(super) parts: Vec<u64>,
    pub(super) rules: Rules,
}

/// An inventory, compiled.
pub(super) struct Scheme {
    pub(super) inventory: Inventory,
    pub(super) anatomy: Anatomy,
    pub(super) templates: Templates,
}

impl Scheme {
    pub(super) fn new(
        mut inventory: Inventory,
        constants: Constants,
        has_lexicon: bool,
    ) -> Result<Self> {
        let templates =
            Templates::new(&mut inventory.sources, &inventory.tags, constants, has_lexicon)?;
        Ok(Self { anatomy: Anatomy::new(&inventory.tags, &inventory.parts), templates, inventory })
    }
}

/// The weights of the two passes, named after their [`Templates`].
pub(super) struct Passes<W> {
    pub(super) upos: W,
    pub(super) parts: W,
    pub(super) fit: W,
    /// The second pass reconsiders a UPOS that won the first by fewer updates than this.
    pub(super) doubt: f32,
}

pub(super) struct Model {
    pub(super) scheme: Scheme,
    pub(super) dictionary: Dictionary,
    pub(super) lexicon: Option<Lexicon>,
    pub(super) passes: Passes<Table>,
    pub(super) lemmas: Table,
    /// For each UPOS, whether training gave any of its words a lemma.
    pub(super) has_lemmas: Vec<bool>,
}

impl Model {
    pub(super) fn knowledge<'a>(&'a self, clusters: &'a Clusters) -> Knowledge<'a> {
        Knowledge {
            scheme: &self.scheme,
            dictionary: &self.dictionary,
            lexicon: self.lexicon.as_ref(),
            clusters,
        }
    }
}

/// Predicts UPOS, XPOS, FEATS and lemmas. Clones share one model.
#[derive(Clone)]
pub(crate) struct Tagger(pub(super) Arc<Model>);

impl Tagger {
    pub(super) fn new(
        scheme: Scheme,
        dictionary: Dictionary,
        lexicon: Option<Lexicon>,
        passes: Passes<Table>,
        lemmas: Table,
    ) -> Self {
        let mut has_lemmas = vec![false; scheme.anatomy.commonest.len()];
        for (_, Entry { analysis, .. }) in dictionary.records() {
            has_lemmas[usize::from(scheme.anatomy.of(analysis.tag).upos)] |=
                analysis.rule.is_some();
        }
        Self(Arc::new(Model { scheme, dictionary, lexicon, passes, lemmas, has_lemmas }))
    }

    /// The UPOS, XPOS and FEATS of each tag, with its number of training words.
    pub(crate) fn tags(&self) -> impl Iterator<Item = ([&str; 3], u32)> {
        let tags = self.0.scheme.inventory.tags.iter();
        tags.map(|(tag, count)| ([&tag.upos, &tag.xpos, &tag.feats].map(String::as_str), count))
    }

    pub(crate) fn has_lemmas(&self) -> bool {
        self.0.has_lemmas.contains(&true)
    }

    /// How often the training data has a form, in any case.
    pub(crate) fn frequency(&self, form: &str) -> u64 {
        let entries = self.0.dictionary.entries(&Spelling::new(form).lower);
        entries.iter().map(|entry| u64::from(entry.count)).sum()
    }

    /// The template files that it was trained with.
    pub(crate) fn sources(&self) -> &Sources {
        &self.0.scheme.inventory.sources
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tagger")
            .field("tags", &self.0.scheme.inventory.tags.len())
            .finish_non_exhaustive()
    }
}
