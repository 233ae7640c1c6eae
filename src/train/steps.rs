//! Trains the steps of a plan in order, each on the input that the steps before it will give it.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::{ParallelIterator, ParallelSliceMut};

use super::TrainingPlan;
use crate::config::{Preset, Step};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::{DevScore, TrainContext};
use crate::model::{Parts, Tagset};
use crate::neural::{EncoderInput, Network, NetworkSpec, OutputLayer, TagTargets};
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
    /// The model-labelled sentences. If there is a network, the linear models do not learn from them.
    pub(super) labelled: &'a [Sentence],
    pub(super) encoder: Option<&'a EncoderInput>,
    /// The tokenizer, if it has been trained on this data already.
    pub(super) tokenizer: Option<Arc<Tokenizer>>,
    /// The sentences of the linear tagger with jackknifed tags, if those have been made already.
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
                    || {
                        let train = || {
                            plan.tagger
                                .train(&TrainContext { train: &self.tagger_data(), ..*context })
                        };
                        plan.trains(Step::Tagger).then(train)
                    },
                    || self.jackknife(),
                )
            },
        );
        let mut parts = self.start.clone();
        parts.tokenizer = tokenizer.transpose()?.or(parts.tokenizer);
        let (tagger, jackknifed) = (tagger.transpose()?, jackknifed?);

        let (mut drawn, mut dev, mut neural_tagger) =
            (self.drawn.to_vec(), context.dev.to_vec(), None);
        let mut train = jackknifed.unwrap_or_else(|| context.train.to_vec());
        let mut labelled = train.split_off(context.train.len());
        let is_jackknifed = !labelled.is_empty();
        if !is_jackknifed {
            labelled = self.labelled.to_vec();
        }
        if let Some(tagger) = tagger {
            // Other treebanks may have other tag sets, so their own tags are not used.
            self.retag(&tagger, &mut drawn);
            let gold = if plan.has_network() { self.labelled } else { &[] };
            let gold = [context.train, &drawn, gold].concat();
            neural_tagger = Some(NeuralTagger::prepare_training(&tagger, &gold)?);
            // The parser learns from, and is scored on, tags with the tagger's real errors.
            self.retag(&tagger, &mut dev);
            if !is_jackknifed {
                self.retag(&tagger, &mut labelled);
            }
            parts.tagger = Some(tagger);
        }
        train.extend(drawn.into_iter().chain(labelled));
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

    /// The sentences that the linear tagger learns from.
    fn tagger_data(&self) -> Cow<'_, [Sentence]> {
        if self.labelled.is_empty() || self.plan.has_network() {
            return self.context.train.into();
        }
        [self.context.train, self.labelled].concat().into()
    }

    /// The sentences of the linear tagger with jackknifed tags, if the plan needs them.
    pub(super) fn jackknife(&self) -> Result<Option<Vec<Sentence>>> {
        match self.jackknifed {
            Some(sentences) => Ok(Some(sentences.to_vec())),
            None if self.plan.jackknifes() => {
                let context = TrainContext { train: &self.tagger_data(), ..self.context };
                self.plan.tagger.jackknife(&context).map(Some)
            }
            None => Ok(None),
        }
    }

    fn retag(&self, tagger: &Tagger, sentences: &mut [Sentence]) {
        let tag = |worker: &mut _, sentences| {
            self.plan.tagger.retag(tagger, sentences, self.context.clusters, worker)
        };
        sentences.par_chunks_mut(64).for_each_init(tagger::Worker::default, tag);
    }

    /// The network that a new one starts from. It warns of an earlier one whose weights are lost.
    fn earlier_network(&self) -> Option<&Network> {
        let (start, plan, observer) = (self.start, &self.plan, self.context.observer);
        if start.parser_network.is_some() && plan.parser.is_some() && plan.network.is_none() {
            observer
                .warn("these templates have no network, so the parser loses what its network knew");
        }
        let earlier = start.network(Step::Parser).or(start.network(Step::Tagger))?;
        let reads_same = |new| earlier.encoder_input().is_some_and(|old| old.is_same(new));
        if plan.has_network() && !self.encoder.is_none_or(reads_same) {
            observer
                .warn("the earlier network did not read this encoder, so the new one starts anew");
            return None;
        }
        Some(earlier)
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
        let from = self.earlier_network();
        let spec = NetworkSpec {
            settings: &config.neural,
            tags: targets.as_ref(),
            from,
            transformer: self.encoder,
        };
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
