//! The network as the adviser of the graph-based parser: DyALog-MSTNN.

use std::sync::Arc;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::program::Program;
use super::{Advice, Advised, Parser, Settings, Worker};
use crate::corpus::{Label, Labels, Sentence};
use crate::error::{Error, Result};
use crate::neural::{Analysis, Arcs, Course, Head, Network, attachment_score};
use crate::progress::Observer;
use crate::syntax::Sources;
use crate::template::Constants;

impl Advice for Arcs {
    fn arc(&self, head: usize, dep: usize) -> f32 {
        self.head(head, dep)
    }

    fn label(&self, head: usize, dep: usize, label: Label) -> f32 {
        self.label(head, dep, label.into())
    }
}

fn as_advice(arcs: &[Arcs]) -> Vec<&dyn Advice> {
    arcs.iter().map(|arcs| arcs as _).collect()
}

/// The LAS of each word's likeliest arc, tree or not.
fn judge(
    network: &Network,
    labels: &Labels,
    dev: &[Sentence],
    observer: &dyn Observer,
) -> Result<f64> {
    attachment_score(
        dev,
        || (),
        |_, _, sentence| {
            let arcs = network.analyse(sentence, observer)?.arcs;
            for (word, position) in sentence.words.iter_mut().zip(1..) {
                let best = arcs.as_ref().and_then(|arcs| arcs.best(position));
                word.head = best.map(|(head, _)| head);
                word.deprel = best.map_or("_", |(_, label)| labels.name(label as Label)).into();
            }
            Ok(())
        },
    )
}

impl Parser {
    /// Trains on the sentences of `course`, with a network if the templates ask for one.
    pub(crate) fn train_in(
        course: &Course,
        dev: &[Sentence],
        features: Sources,
        settings: &Settings,
        from: Option<&Self>,
    ) -> Result<Self> {
        let Course { train, seed, observer, .. } = *course;
        let program = Program::compile(features.clone(), Constants::stored(Vec::new()))?;
        if !program.has_network {
            return Self::train(train, dev, features, settings, seed, from, observer);
        }
        settings.check()?;
        let mut labels =
            from.map_or_else(|| Labels::collect(train), |old| Ok(old.labels.clone()))?;
        labels.extend(train)?;
        let gold = |sentence: &Sentence| {
            sentence.words.iter().map(|word| labels.id(&word.deprel).map(u32::from)).collect()
        };
        let head = Head::Arcs { labels: labels.len(), gold: train.iter().map(gold).collect() };
        let network =
            course.teach(&head, "dev LAS", &mut |it| judge(it, &labels, dev, observer))?;

        // Features that do not read the network are trained as if there were none.
        let unseen =
            if program.reads_advice { course.cross(&head, |all| all.arcs)? } else { Vec::new() };
        let on_dev = dev.par_iter().map(|it| network.analyse(it, observer).map(|all| all.arcs));
        let on_dev: Vec<_> = on_dev.filter_map(Result::transpose).collect::<Result<_>>()?;
        let alone = program.has_no_templates();
        let mut parser = Self::train_advised(
            Advised { sentences: train, advice: &as_advice(&unseen) },
            Advised { sentences: dev, advice: &as_advice(&on_dev) },
            features,
            &Settings { epochs: if alone { 0 } else { settings.epochs }, ..settings.clone() },
            seed,
            from,
            observer,
        )?;
        if !alone && !settings.keeps_trust && !dev.is_empty() {
            parser.trust = course.choose_trust(|trust| {
                parser.trust = trust;
                attachment_score(dev, Worker::default, |worker, index, sentence| {
                    parser.parse_advised(sentence, false, Some(&on_dev[index]), worker, observer)
                })
            })?;
        }
        parser.attach(Some(network.into()))?;
        Ok(parser)
    }

    pub(crate) fn network(&self) -> Option<&Arc<Network>> {
        self.network.as_ref()
    }

    /// Gives the parser the network that it was trained with, which a model stores apart.
    pub(crate) fn attach(&mut self, network: Option<Arc<Network>>) -> Result<()> {
        let needed = self.program.has_network.then_some(Some(self.labels.len()));
        if network.as_ref().map(|network| network.shape().arc_labels) != needed {
            return Err(Error::Model("the parser and its network do not fit together".into()));
        }
        self.network = network;
        Ok(())
    }

    /// The network's advice on a sentence, which it may have analysed already.
    pub(crate) fn advice(
        &self,
        sentence: &Sentence,
        known: Option<Analysis>,
        observer: &dyn Observer,
    ) -> Result<Option<Arcs>> {
        let Some(network) = &self.network else { return Ok(None) };
        Ok(network.reuse(known, sentence, observer)?.arcs)
    }
}
