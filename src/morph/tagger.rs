//! A trained tagger and lemmatizer, and how it is stored.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::dictionary::{Dictionary, Entry};
use super::parts::Anatomy;
use super::profile::Knowledge;
use super::rules::Rules;
use super::tags::Tags;
use super::templates::Templates;
use crate::Result;
use crate::lexicon::Lexicon;
use crate::linear::{Table, Weights};
use crate::syntax::Sources;
use crate::template::{Attribute, Constants};

/// The classes and templates of a model.
#[derive(Clone, Serialize, Deserialize)]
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
#[derive(Serialize, Deserialize)]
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
    pub(super) fn knowledge(&self) -> Knowledge<'_> {
        Knowledge {
            scheme: &self.scheme,
            dictionary: &self.dictionary,
            lexicon: self.lexicon.as_ref(),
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

impl Serialize for Tagger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Model { scheme, dictionary, lexicon, passes, lemmas, .. } = &*self.0;
        (&scheme.inventory, &scheme.templates.constants, dictionary, lexicon, passes, lemmas)
            .serialize(serializer)
    }
}

type Stored = (Inventory, Vec<Attribute>, Dictionary, Option<Lexicon>, Passes<Table>, Table);

impl<'de> Deserialize<'de> for Tagger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (inventory, constants, dictionary, lexicon, passes, lemmas) =
            Stored::deserialize(deserializer)?;
        let Inventory { tags, rules, parts, .. } = &inventory;
        let sound = tags.is_sound()
            && rules.is_sound()
            && dictionary.is_sound(tags.len(), rules.len())
            && [&passes.parts, &passes.fit, &lemmas].map(Weights::width) == [parts.len(), 1, 1];
        let damaged = || de::Error::custom("the parts of the tagger do not fit together");
        if !sound {
            return Err(damaged());
        }
        let scheme = Scheme::new(inventory, Constants::stored(constants), lexicon.is_some())
            .map_err(de::Error::custom)?;
        if passes.upos.width() != scheme.anatomy.commonest.len() {
            return Err(damaged());
        }
        Ok(Self::new(scheme, dictionary, lexicon, passes, lemmas))
    }
}
