//! Which settings carry over from an earlier model, and which a training has no use for.

use super::backend::Backend;
use super::config::BackendKind;
use super::{Config, Model, Step};
use crate::{Observer, Result, beam, neural};

impl Config {
    /// The default settings for going on from `model`: with its preset, back end, beam and network.
    pub fn continuing(model: &Model) -> Result<Self> {
        let (earlier, mut config) = (model.config()?, Self::default());
        config.preset = earlier.preset;
        config.backend = model.0.parser.as_ref().map(|parser| match parser {
            Backend::Beam(_) => BackendKind::Beam,
            Backend::Mst(_) => BackendKind::Mst,
        });
        config.beam = beam::Settings { epochs: config.beam.epochs, ..earlier.beam };
        config.neural = neural::Settings { epochs: None, ..earlier.neural };
        Ok(config)
    }

    /// Warns of each changed setting that training `steps` does not read.
    pub(super) fn warn_of_idle(
        &self,
        steps: &[Step],
        from: Option<&Model>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let usual = from.map(Self::continuing).transpose()?.unwrap_or_default();
        let usual = Self { preset: self.preset, epochs: self.epochs, ..usual }.resolved();
        let lacks = |step| (!steps.contains(&step)).then(|| format!("no {step} is trained"));
        let graph = (self.backend() == BackendKind::Mst).then(|| "the back end is mst".to_owned());
        let idle = [
            (
                &["tokenizer", "tokenizer_features"][..],
                lacks(Step::Tokenizer).filter(|_| !self.vectors.needs_tokenizer()),
            ),
            (&["tagger", "tagger_features"], lacks(Step::Tagger)),
            (&["backend", "grammar", "features", "without", "mst"], lacks(Step::Parser)),
            (&["beam"], lacks(Step::Parser).or(graph)),
        ];
        for (keys, reason) in
            idle.iter().filter_map(|(keys, reason)| Some((keys, reason.as_ref()?)))
        {
            for key in keys.iter().filter(|key| self.get(key) != usual.get(key)) {
                observer.warn(format!("the setting `{key}` has no effect: {reason}"));
            }
        }
        Ok(())
    }
}
