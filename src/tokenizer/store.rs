//! Converts the tokenizer to and from its stored type.

use super::boundary::{QuestionFilter, Segmenter};
use super::classifier::Classifier;
use super::features::TokenizerTemplates;
use super::lexicon::{TokenInfo, TokenLexicon};
use super::multiword::{Expansion, SplitRule, SplitRules};
use super::trained::Tokenizer;
use crate::error::Result;
use crate::linear::Weights;
use crate::privacy::is_contact;
use crate::stored::{self, Store, require};

impl Store for Tokenizer {
    type Stored = stored::Tokenizer;

    fn store(&self) -> Self::Stored {
        let Self { segmenter, split, rules, lexicon, .. } = self;
        let rule = |SplitRule { text, is_ending, expansion, is_usual }| {
            let Expansion { words, as_tokens } = expansion;
            stored::SplitRule { text, is_ending, words, as_tokens, is_usual }
        };
        let rules = rules.sorted().into_iter().cloned();
        stored::Tokenizer {
            features: self.sources().store(),
            gates: segmenter.filter.0.clone(),
            classifiers: segmenter.classifiers.each_ref().map(Store::store),
            network: segmenter.gru.as_ref().map(|(network, answers)| (network.store(), *answers)),
            threshold: segmenter.threshold,
            split: split.store(),
            rules: rules.filter(|rule| !is_contact(&rule.text)).map(rule).collect(),
            tokens: lexicon.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let gru = |(network, answers)| Store::restore(network).map(|network| (network, answers));
        let [join, end] = stored.classifiers.map(Store::restore);
        let segmenter = Segmenter {
            filter: QuestionFilter(stored.gates),
            classifiers: [join?, end?],
            gru: stored.network.map(gru).transpose()?,
            threshold: stored.threshold,
        };
        let split = Classifier::restore(stored.split)?;
        let mut rules = SplitRules::default();
        for stored::SplitRule { text, is_ending, words, as_tokens, is_usual } in stored.rules {
            let expansion = Expansion { words, as_tokens };
            rules.insert(SplitRule { text, is_ending, expansion, is_usual });
        }
        let lexicon = TokenLexicon::restore(stored.tokens)?;
        let is_valid = segmenter.is_sound() && split.width() == 1 && rules.is_sound();
        require(is_valid, "the parts of the tokenizer do not fit together")?;
        let templates = TokenizerTemplates::compile(Store::restore(stored.features)?)?;
        Ok(Self { templates, segmenter, split, rules, lexicon })
    }
}

impl Store for TokenLexicon {
    type Stored = Vec<stored::KnownToken>;

    fn store(&self) -> Self::Stored {
        let mut entries: Vec<_> = self.0.iter().map(|(&key, &info)| (key, info)).collect();
        entries.sort_unstable();
        let mut last = 0;
        let token = |(key, TokenInfo { flags, tag, inflection })| {
            let key_step = key - std::mem::replace(&mut last, key);
            stored::KnownToken { key_step, flags, tag, inflection }
        };
        entries.into_iter().map(token).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let mut key = 0u32;
        let info = |stored::KnownToken { key_step, flags, tag, inflection }| {
            key = key.wrapping_add(key_step);
            (key, TokenInfo { flags, tag, inflection })
        };
        Ok(Self(stored.into_iter().map(info).collect()))
    }
}
