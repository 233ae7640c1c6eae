//! A trained tokenizer.

use super::features::Features;
use super::{Kind, boundary, classifier, lexicon, multiword};
use crate::error::Result;
use crate::syntax::Sources;

/// All that is learned.
#[derive(Clone, Debug)]
pub(super) struct Model {
    pub(super) decider: boundary::Decider,
    pub(super) split: classifier::Classifier,
    pub(super) rules: multiword::Rules,
    pub(super) lexicon: lexicon::Lexicon,
}

/// A trained tokenizer and sentence segmenter. A [`Reader`](super::Reader) applies it.
#[derive(Clone, Debug)]
pub(crate) struct Tokenizer {
    pub(super) features: Features,
    pub(super) model: Model,
}

impl Tokenizer {
    /// The name of the shipped templates.
    pub(crate) const FEATURES: &str = "tokenizer";

    /// The kind with which a training gives the classifiers and the network that this tokenizer has.
    pub(crate) fn kind(&self) -> Kind {
        let decider = &self.model.decider;
        match (&decider.gru, &decider.classifiers) {
            (None, _) => Kind::Linear,
            (_, [None, None]) => Kind::Gru,
            _ => Kind::Both,
        }
    }

    /// Takes over what `pilot` chose on held-out text: the threshold of a sentence end, and which model
    /// answers each question. This tokenizer was trained with the pilot's [`Self::kind`].
    pub(crate) fn adopt_choices(&mut self, pilot: &Self) {
        let (own, chosen) = (&mut self.model.decider, &pilot.model.decider);
        own.threshold = chosen.threshold;
        for (own, chosen) in own.classifiers.iter_mut().zip(&chosen.classifiers) {
            own.take_if(|_| chosen.is_none());
        }
        if let (Some((_, own)), Some((_, chosen))) = (&mut own.gru, &chosen.gru) {
            *own = *chosen;
        }
    }

    /// Compiles a template file, and gives the number of its templates.
    pub(crate) fn check(features: Sources) -> Result<usize> {
        Ok(Features::compile(features)?.templates)
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.features.sources
    }
}
