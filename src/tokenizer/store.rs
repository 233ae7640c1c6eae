//! Converts the tokenizer to and from its stored type.

use super::boundary::{Decider, Gates};
use super::classifier::Classifier;
use super::features::Features;
use super::lexicon::{Entry, Lexicon};
use super::multiword::{Expansion, Rule};
use super::trained::{Model, Tokenizer};
use crate::error::Result;
use crate::privacy::is_contact;
use crate::stored::{self, Store, require};

impl Store for Tokenizer {
    type Stored = stored::Tokenizer;

    fn store(&self) -> Self::Stored {
        let Model { decider, split, rules, lexicon } = &self.model;
        let rule = |Rule { text, is_ending, expansion, is_usual }| {
            let Expansion { words, as_tokens } = expansion;
            stored::SplitRule { text, is_ending, words, as_tokens, is_usual }
        };
        let rules = Vec::<Rule>::from(rules.clone()).into_iter();
        stored::Tokenizer {
            features: self.sources().store(),
            gates: decider.gates.0.clone(),
            classifiers: decider.classifiers.each_ref().map(Store::store),
            network: decider.gru.as_ref().map(|(network, answers)| (network.store(), *answers)),
            threshold: decider.threshold,
            split: split.store(),
            rules: rules.filter(|rule| !is_contact(&rule.text)).map(rule).collect(),
            tokens: lexicon.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let rule = |stored::SplitRule { text, is_ending, words, as_tokens, is_usual }| Rule {
            text,
            is_ending,
            expansion: Expansion { words, as_tokens },
            is_usual,
        };
        let gru = |(network, answers)| Store::restore(network).map(|network| (network, answers));
        let [join, end] = stored.classifiers.map(Store::restore);
        let model = Model {
            decider: Decider {
                gates: Gates(stored.gates),
                classifiers: [join?, end?],
                gru: stored.network.map(gru).transpose()?,
                threshold: stored.threshold,
            },
            split: Classifier::restore(stored.split)?,
            rules: stored.rules.into_iter().map(rule).collect::<Vec<_>>().into(),
            lexicon: Lexicon::restore(stored.tokens)?,
        };
        let is_valid = model.decider.is_sound() && model.split.is_sound() && model.rules.is_sound();
        require(is_valid, "the parts of the tokenizer do not fit together")?;
        Ok(Self { features: Features::compile(Store::restore(stored.features)?)?, model })
    }
}

impl Store for Classifier {
    type Stored = stored::Table;

    fn store(&self) -> Self::Stored {
        self.0.store()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        Store::restore(stored).map(Self)
    }
}

impl Store for Lexicon {
    type Stored = Vec<stored::KnownToken>;

    fn store(&self) -> Self::Stored {
        let mut entries: Vec<_> = self.0.iter().map(|(&key, &entry)| (key, entry)).collect();
        entries.sort_unstable();
        let mut last = 0;
        let token = |(key, Entry { flags, tag, inflection })| {
            let key_step = key - std::mem::replace(&mut last, key);
            stored::KnownToken { key_step, flags, tag, inflection }
        };
        entries.into_iter().map(token).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let mut key = 0u32;
        let entry = |stored::KnownToken { key_step, flags, tag, inflection }| {
            key = key.wrapping_add(key_step);
            (key, Entry { flags, tag, inflection })
        };
        Ok(Self(stored.into_iter().map(entry).collect()))
    }
}
