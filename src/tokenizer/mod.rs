//! From raw text to tokens, words and sentences.
//!
//! `scan` cuts the text into pre-tokens, `boundary` labels the boundary after each, `multiword`
//! splits tokens into words, and `assemble` records offsets and spacing. `reader` streams a text
//! through them. `gold` runs a treebank through the first step, for `train`.

mod address;
mod assemble;
mod boundary;
mod classifier;
mod decode;
mod detokenize;
mod features;
mod gold;
mod gru;
mod judge;
mod lexicon;
mod multiword;
mod reader;
pub(crate) mod resplit;
mod scan;
mod store;
#[cfg(test)]
mod tests;
mod train;
mod window;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::syntax::Sources;
use features::Features;
pub(crate) use reader::{Options, Reader};

/// What finds the ends of tokens and sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// Classifiers over templates.
    Linear,
    /// A bidirectional GRU over characters.
    Gru,
    /// For tokens and for sentences, whichever is best on dev: either of those, or their mean.
    Best,
    /// The mean of the classifiers and the GRU. No config names it.
    #[serde(skip)]
    Both,
}

/// How a tokenizer is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// Without it, the preset decides.
    pub(crate) kind: Option<Kind>,
    /// Without it, 12 for the classifiers, and for the network as many as suit the text's size.
    pub(crate) epochs: Option<usize>,
    /// The share of features hidden from each training example.
    pub(crate) dropout: f32,
    /// Features whose weight is below this many updates are left out of the model.
    pub(crate) prune: f32,
    /// The units of the network in each direction.
    pub(crate) gru_size: usize,
    /// A plain text to learn spacing from, for sentences that do not record it.
    pub(crate) detokenize: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { kind: None, epochs: None, dropout: 0.1, prune: 0.6, gru_size: 32, detokenize: None }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        let fault = match self {
            Self { epochs: Some(0), .. } => "`tokenizer.epochs` must be at least 1",
            _ if !(0.0..1.0).contains(&self.dropout) => {
                "`tokenizer.dropout` must be at least 0 and below 1"
            }
            _ if !(0.0..f32::INFINITY).contains(&self.prune) => {
                "`tokenizer.prune` must be a number of at least 0"
            }
            _ if !(1..=512).contains(&self.gru_size) => {
                "`tokenizer.gru_size` must be from 1 to 512"
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(fault.into()))
    }
}

/// All that is learned.
#[derive(Clone, Debug)]
struct Model {
    decider: boundary::Decider,
    split: classifier::Classifier,
    rules: multiword::Rules,
    lexicon: lexicon::Lexicon,
}

/// A trained tokenizer and sentence segmenter. A [`Reader`] applies it.
#[derive(Clone, Debug)]
pub(crate) struct Tokenizer {
    features: Features,
    model: Model,
}

impl Tokenizer {
    /// The name of the shipped templates.
    pub(crate) const FEATURES: &str = "tokenizer";

    /// Trains anew, or further `from` an earlier tokenizer. `dev` may be empty.
    pub(crate) fn train(
        train: &[Sentence],
        dev: &[Sentence],
        features: Sources,
        settings: &Settings,
        seed: u64,
        from: Option<&Self>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        settings.check()?;
        let (features, from) = (Features::compile(features)?, from.map(|old| &old.model));
        let model = train::train((train, dev), &features, settings, seed, from, observer)?;
        Ok(Self { features, model })
    }

    /// Settings under which training gives a tokenizer all the models that this one has.
    pub(crate) fn settings_for_its_models(&self, settings: &Settings) -> Settings {
        let decider = &self.model.decider;
        let kind = match (&decider.gru, &decider.classifiers) {
            (None, _) => Kind::Linear,
            (_, [None, None]) => Kind::Gru,
            _ => Kind::Both,
        };
        Settings { kind: Some(kind), ..settings.clone() }
    }

    /// Takes over what `pilot` chose on held-out text: the threshold of a sentence end, and which model
    /// answers each question. This tokenizer was trained with [`Self::settings_for_its_models`].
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
