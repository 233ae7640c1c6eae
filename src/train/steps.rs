//! Trains the steps of a plan in order, each on the input that the steps before it will give it.

use std::sync::Arc;

use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};

use super::TrainingPlan;
use crate::config::{Preset, Step};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::{DevScore, TrainContext};
use crate::model::{Parts, Tagset};
use crate::neural::{NetworkSpec, OutputLayer, TagTargets};
use crate::parser::beam;
use crate::tagger::{self, NeuralTagger, Tagger};
use crate::tokenizer::Tokenizer;

/// A plan with the data that it is carried out on.
#[derive(Clone)]
pub(super) struct Training<'a> {
    pub(super) plan: TrainingPlan<'a>,
    /// Its sentences are in the spelling that the tagger and the parser read.
    pub(super) context: TrainContext<'a>,
    /// The training and dev sentences as they were written, for the steps that read raw text.
    pub(super) written: [&'a [Sentence]; 2],
    /// What the model starts with: its `TrainingRecord`, its clusters, and an earlier model's steps.
    pub(super) start: &'a Parts,
    /// The sentences of other treebanks that the parser learns from too.
    pub(super) drawn: &'a [Sentence],
    /// The tokenizer, if it has been trained on this data already.
    pub(super) tokenizer: Option<Arc<Tokenizer>>,
    /// The training sentences with jackknifed tags, if those have been made already.
    pub(super) jackknifed: Option<&'a [Sentence]>,
}

/// A trained model with its dev sentences, which have the tags that its parser reads.
pub(super) struct Trained {
    pub(super) parts: Parts,
    pub(super) dev: Vec<Sentence>,
}

impl Trained {
    pub(super) fn held_out(&self) -> Option<beam::HeldOut<'_>> {
        let (parser, network) =
            (self.parts.parser.as_ref()?.as_beam()?, self.parts.parser_network.as_deref());
        Some(beam::HeldOut { parser, network, sentences: &self.dev })
    }
}

impl Training<'_> {
    pub(super) fn run(&self) -> Result<Trained> {
        let (plan, context) = (&self.plan, &self.context);
        let (tokenizer, (tagger, jackknifed)) = rayon::join(
            || plan.trains(Step::Tokenizer).then(|| self.train_tokenizer()),
            || {
                rayon::join(
                    || plan.trains(Step::Tagger).then(|| plan.tagger.train(context)),
                    || self.jackknife(),
                )
            },
        );
        let mut parts = self.start.clone();
        parts.tokenizer = tokenizer.transpose()?.or(parts.tokenizer);
        let (tagger, jackknifed) = (tagger.transpose()?, jackknifed?);

        let (mut drawn, mut dev, mut neural_tagger) =
            (self.drawn.to_vec(), context.dev.to_vec(), None);
        if let Some(tagger) = tagger {
            // Other treebanks may have other tag sets, so their own tags are not used.
            self.retag(&tagger, &mut drawn);
            neural_tagger =
                Some(NeuralTagger::prepare_training(&tagger, &[context.train, &drawn].concat())?);
            // The parser learns from, and is scored on, tags with the tagger's real errors.
            self.retag(&tagger, &mut dev);
            parts.tagger = Some(tagger);
        }
        let mut train = jackknifed.unwrap_or_else(|| context.train.to_vec());
        train.extend(drawn);
        let tagged = TrainContext { train: &train, dev: &dev, ..*context };
        self.train_parser_and_networks(&mut parts, neural_tagger, &tagged)?;
        let own = TrainContext { train: &train[..context.train.len()], ..tagged };
        plan.joint.train(&mut parts, &own, self.written[1])?;
        Ok(Trained { parts, dev })
    }

    fn train_tokenizer(&self) -> Result<Arc<Tokenizer>> {
        let [train, dev] = self.written;
        let train = || {
            self.plan.tokenizer.train(&TrainContext { train, dev, ..self.context }).map(Arc::new)
        };
        self.tokenizer.clone().map_or_else(train, Ok)
    }

    /// The training sentences with jackknifed tags, if the plan needs them.
    pub(super) fn jackknife(&self) -> Result<Option<Vec<Sentence>>> {
        match self.jackknifed {
            Some(sentences) => Ok(Some(sentences.to_vec())),
            None if self.plan.jackknifes() => self.plan.tagger.jackknife(&self.context).map(Some),
            None => Ok(None),
        }
    }

    fn retag(&self, tagger: &Tagger, sentences: &mut [Sentence]) {
        let tag = |worker: &mut _, sentence| {
            tagger.annotate(sentence, true, self.context.clusters, worker)
        };
        sentences.par_iter_mut().for_each_init(tagger::Worker::default, tag);
    }

    /// Trains the parser, if the plan has one. If a tagger has been trained, `neural_tagger` says what a
    /// network can learn for it. The parser's network learns that too, if it reads context. Otherwise the
    /// `accurate` preset trains a network for the tagger alone.
    fn train_parser_and_networks(
        &self,
        parts: &mut Parts,
        neural_tagger: Option<(NeuralTagger, TagTargets)>,
        tagged: &TrainContext,
    ) -> Result<()> {
        let (config, (neural_tagger, targets)) = (self.plan.config, neural_tagger.unzip());
        let from =
            self.start.network(Step::Parser).or(self.start.network(Step::Tagger)).map(Arc::as_ref);
        let spec = NetworkSpec { settings: &config.neural, tags: targets.as_ref(), from };
        let mut is_shared = false;
        if let Some(parser) = &self.plan.parser {
            let (parser, network) = parser.train(tagged, &spec)?;
            is_shared = network.as_ref().is_some_and(|network| !network.shape().tasks.is_empty());
            // A neural tagger that stays keeps the network that it shared with the earlier parser.
            parts.tagger_network = parts.network(Step::Tagger).cloned();
            (parts.parser, parts.parser_network) = (Some(parser.into()), network.map(Arc::new));
            let earlier = parts.tagset.take().map(Arc::unwrap_or_clone);
            parts.tagset = Some(Tagset::of(tagged.train).with(earlier).into());
        }
        if let Some(tagger) = neural_tagger {
            parts.tagger_network = None;
            if !is_shared && config.preset == Preset::Accurate {
                let score =
                    &mut |network: &_| tagger.dev_accuracy(network, tagged, self.context.dev);
                let network =
                    spec.train(tagged, &OutputLayer::None, DevScore { metric: "dev tags", score })?;
                parts.tagger_network = Some(network.into());
            }
            parts.neural_tagger = (is_shared || parts.tagger_network.is_some()).then_some(tagger);
        }
        Ok(())
    }
}
