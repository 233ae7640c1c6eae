//! Converts the tokenizer to and from its stored type.

use super::boundary::{QuestionFilter, Segmenter};
use super::classifier::Classifier;
use super::conventions::Conventions;
use super::features::TokenizerTemplates;
use super::lexicon::{TokenInfo, TokenLexicon};
use super::multiword::{Evidence, Expansion, Place, SplitRule, SplitRules};
use super::trained::Tokenizer;
use super::usage::Usage;
use crate::error::Result;
use crate::linear::Weights;
use crate::privacy::is_contact;
use crate::stored::{self, Store, require};

impl Store for Tokenizer {
    type Stored = stored::Tokenizer;

    fn store(&self) -> Self::Stored {
        let Self { folding, segmenter, split, rules, lexicon, .. } = self;
        let public = rules.sorted().into_iter().filter(|rule| !is_contact(&rule.text));
        stored::Tokenizer {
            features: self.sources().store(),
            folding: folding.store(),
            conventions: segmenter.conventions.0,
            gates: segmenter.filter.0.clone(),
            classifiers: segmenter.classifiers.each_ref().map(Store::store),
            network: segmenter.gru.as_ref().map(|(network, answers)| (network.store(), *answers)),
            line: segmenter.line.store(),
            threshold: segmenter.threshold,
            split: split.store(),
            rules: public.map(Store::store).collect(),
            stem_accents: rules.stem_accents.clone(),
            tokens: lexicon.store(),
            selections: self.templates.selections.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        const MISFIT: &str = "the parts of the tokenizer do not fit together";
        let gru = |(network, answers)| Store::restore(network).map(|network| (network, answers));
        let [join, end] = stored.classifiers.map(Store::restore);
        let segmenter = Segmenter {
            conventions: Conventions(stored.conventions),
            filter: QuestionFilter(stored.gates),
            classifiers: [join?, end?],
            gru: stored.network.map(gru).transpose()?,
            line: Store::restore(stored.line)?,
            threshold: stored.threshold,
        };
        let split = Classifier::restore(stored.split)?;
        require(segmenter.is_sound() && split.width() == 1, MISFIT)?;
        let mut rules = SplitRules::default();
        rules.stem_accents = stored.stem_accents;
        for rule in stored.rules {
            require(rules.insert(SplitRule::restore(rule)?), MISFIT)?;
        }
        let (folding, lexicon) = (Store::restore(stored.folding)?, Store::restore(stored.tokens)?);
        let templates = TokenizerTemplates::compile(
            Store::restore(stored.features)?,
            Store::restore(stored.selections)?,
        )?;
        Ok(Self { templates, folding, segmenter, split, rules, lexicon })
    }
}

impl Store for SplitRule {
    type Stored = stored::SplitRule;

    fn store(&self) -> Self::Stored {
        let Self { text, place, expansion: Expansion { words, as_tokens }, evidence } =
            self.clone();
        let Evidence {
            is_usual,
            is_usual_if_known,
            is_composed,
            splits_names,
            neighbours,
            shortest_stem,
            support,
        } = evidence;
        let place = match place {
            Place::Token => stored::Place::Token,
            Place::Ending => stored::Place::Ending,
            Place::Prefix => stored::Place::Prefix,
        };
        stored::SplitRule {
            text,
            place,
            words,
            as_tokens,
            is_usual,
            is_usual_if_known,
            is_composed,
            splits_names,
            neighbours,
            shortest_stem,
            support,
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::SplitRule {
            text,
            place,
            words,
            as_tokens,
            is_usual,
            is_usual_if_known,
            is_composed,
            splits_names,
            neighbours,
            shortest_stem,
            support,
        } = stored;
        let place = match place {
            stored::Place::Token => Place::Token,
            stored::Place::Ending => Place::Ending,
            stored::Place::Prefix => Place::Prefix,
        };
        let evidence = Evidence {
            is_usual,
            is_usual_if_known,
            is_composed,
            splits_names,
            neighbours,
            shortest_stem,
            support,
        };
        Ok(Self { text, place, expansion: Expansion { words, as_tokens }, evidence })
    }
}

impl Store for TokenLexicon {
    type Stored = Vec<stored::KnownToken>;

    fn store(&self) -> Self::Stored {
        let mut entries: Vec<_> = self.0.iter().map(|(&key, &info)| (key, info)).collect();
        entries.sort_unstable();
        let mut last = 0;
        let token = |(key, TokenInfo { flags, tag, inflection, usage })| {
            let key_step = key - std::mem::replace(&mut last, key);
            stored::KnownToken { key_step, flags, tag, inflection, usage: usage.0 }
        };
        entries.into_iter().map(token).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let mut key = 0u32;
        let info = |stored::KnownToken { key_step, flags, tag, inflection, usage }| {
            key = key.wrapping_add(key_step);
            (key, TokenInfo { flags, tag, inflection, usage: Usage(usage) })
        };
        Ok(Self(stored.into_iter().map(info).collect()))
    }
}
