//! Converts the tagger to and from its stored type.

use std::sync::Arc;

use super::decode::Passes;
use super::dictionary::{
    Dictionary, DictionaryEntry, Guesser, ListMap, Style, TagAndRule, count_rules,
};
use super::features::{FeatureSpace, Resources};
use super::inventory::{Casing, EditRule, EditRules, Inventory, Tag, Tags};
use super::trained::{Tagger, TaggerData};
use crate::error::Result;
use crate::lexicon::WordList;
use crate::linear::{WeightTable, Weights};
use crate::privacy::is_contact;
use crate::stored::{self, Store, require};
use crate::template::Constants;

impl Store for Tagger {
    type Stored = stored::Tagger;

    fn store(&self) -> Self::Stored {
        let TaggerData { space, dictionary, lexicon, passes, lemmas, .. } = &*self.0;
        let Inventory { tags, part_names, rules, .. } = &space.inventory;
        let tag = |(Tag { upos, xpos, feats }, count)| stored::Tag { upos, xpos, feats, count };
        stored::Tagger {
            features: self.sources().store(),
            tags: tags.0.iter().cloned().map(tag).collect(),
            parts: part_names.clone(),
            rules: rules.0.iter().cloned().map(store_rule).collect(),
            constants: space.templates.constants.store(),
            dictionary: dictionary.store(),
            lexicon: lexicon.store(),
            upos_weights: passes.upos.store(),
            part_weights: passes.parts.store(),
            fit_weights: passes.joint.store(),
            doubt: passes.doubt,
            lemma_weights: lemmas.store(),
            selections: space.templates.selections.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Self::restore_with(stored, None)
    }
}

impl Tagger {
    /// Restores a tagger that was trained with these `words` of plain text.
    pub(crate) fn restore_with(
        stored: stored::Tagger,
        words: Option<Arc<WordList>>,
    ) -> Result<Self> {
        const FAULT: &str = "the parts of the tagger do not fit together";
        let tag = |stored::Tag { upos, xpos, feats, count }| (Tag { upos, xpos, feats }, count);
        let tags = Tags(stored.tags.into_iter().map(tag).collect());
        let rules = EditRules(stored.rules.into_iter().map(restore_rule).collect());
        let (dictionary, parts) = (Dictionary::restore(stored.dictionary)?, stored.parts);
        let passes = Passes {
            upos: WeightTable::restore(stored.upos_weights)?,
            parts: WeightTable::restore(stored.part_weights)?,
            joint: WeightTable::restore(stored.fit_weights)?,
            doubt: stored.doubt,
        };
        let lemmas = WeightTable::restore(stored.lemma_weights)?;
        let is_valid = tags.is_sound()
            && rules.is_sound()
            && dictionary.is_sound(tags.len(), rules.len())
            && [&passes.parts, &passes.joint, &lemmas].map(Weights::width) == [parts.len(), 1, 1];
        require(is_valid, FAULT)?;
        let inventory = Inventory::new(tags, parts, rules);
        let sources = Store::restore(stored.features)?;
        let constants = Constants::stored(Store::restore(stored.constants)?);
        let resources =
            Resources { has_lexicon: stored.lexicon.is_some(), has_text: words.is_some() };
        let space = FeatureSpace::new(
            inventory,
            sources,
            constants,
            resources,
            Store::restore(stored.selections)?,
        )?;
        require(passes.upos.width() == space.inventory.commonest.len(), FAULT)?;
        Ok(Self::new(space, dictionary, Store::restore(stored.lexicon)?, words, passes, lemmas))
    }
}

impl Store for Dictionary {
    type Stored = stored::Dictionary;

    fn store(&self) -> Self::Stored {
        let analysis = |TagAndRule { tag, rule }| stored::Analysis { tag, rule };
        let entry = |entry: &DictionaryEntry| stored::DictionaryEntry {
            analysis: analysis(entry.analysis),
            style: match entry.style {
                Style::Plain => stored::Style::Plain,
                Style::Capital => stored::Style::Capital,
                Style::Typographic => stored::Style::Typographic,
            },
            count: entry.count,
        };
        let forms = self.forms.split('\n').map(|form| if is_contact(form) { "" } else { form });
        stored::Dictionary {
            forms: forms.collect::<Vec<_>>().join("\n"),
            entries: self.entries.store(entry),
            lemmas: self.lemmas.store(|&tag| tag),
            suffixes: self.guesser.0.store(|&(guess, count)| (analysis(guess), count)),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let analysis = |stored::Analysis { tag, rule }| TagAndRule { tag, rule };
        let entry = |entry: stored::DictionaryEntry| DictionaryEntry {
            analysis: analysis(entry.analysis),
            style: match entry.style {
                stored::Style::Plain => Style::Plain,
                stored::Style::Capital => Style::Capital,
                stored::Style::Typographic => Style::Typographic,
            },
            count: entry.count,
        };
        let suffixes =
            ListMap::restore(stored.suffixes, |(guess, count)| (analysis(guess), count))?;
        let entries = ListMap::restore(stored.entries, entry)?;
        Ok(Self {
            forms: stored.forms,
            support: count_rules(&entries),
            entries,
            lemmas: ListMap::restore(stored.lemmas, |tag| tag)?,
            guesser: Guesser(suffixes),
        })
    }
}

/// Training learns no rule that spells an e-mail address or a phone number, but a model of format 1
/// can have one. It is replaced, not removed, because the other rules must keep their indices.
fn store_rule(rule: EditRule) -> stored::LemmaRule {
    match rule {
        EditRule::Edit { casing, prefix, suffix }
            if !prefix.iter().chain(&suffix).any(|text| is_contact(text)) =>
        {
            let casing = match casing {
                Casing::Lower => stored::Casing::Lower,
                Casing::Kept => stored::Casing::Kept,
                Casing::Title => stored::Casing::Title,
            };
            stored::LemmaRule::Edit { casing, prefix, suffix }
        }
        EditRule::Absolute(lemma) if !is_contact(&lemma) => stored::LemmaRule::Absolute(lemma),
        _ => stored::LemmaRule::Verbatim,
    }
}

fn restore_rule(rule: stored::LemmaRule) -> EditRule {
    match rule {
        stored::LemmaRule::Edit { casing, prefix, suffix } => {
            let casing = match casing {
                stored::Casing::Lower => Casing::Lower,
                stored::Casing::Kept => Casing::Kept,
                stored::Casing::Title => Casing::Title,
            };
            EditRule::Edit { casing, prefix, suffix }
        }
        stored::LemmaRule::Absolute(lemma) => EditRule::Absolute(lemma),
        stored::LemmaRule::Verbatim => EditRule::Verbatim,
    }
}
