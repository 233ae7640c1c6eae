//! How an engine gets its network: it brings a [`Head`], and a [`Course`] supplies the rest.

use std::sync::Arc;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::lessons::{Column, Lessons, Oracle};
use super::network::Shape;
use super::training::{Judge, Training};
use super::{ActionShape, Analysis, Network, Settings, Task};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::lexicon::Vectors;
use crate::progress::Observer;

/// The most perceptron updates that one nat of a network's log-probabilities may be worth.
pub(crate) const MAX_TRUST: f32 = 320.0;

/// The percentage of the given arcs of `dev` that `parse` finds; label subtypes do not count.
/// `parse` is passed a thread's `worker`, and a copy of each sentence with its index.
pub(crate) fn attachment_score<W>(
    dev: &[Sentence],
    worker: impl Fn() -> W + Send + Sync,
    parse: impl Fn(&mut W, usize, &mut Sentence) -> Result<()> + Sync,
) -> Result<f64> {
    let count = |worker: &mut W, (index, gold): (usize, &Sentence)| -> Result<(usize, usize)> {
        let mut parsed = gold.clone();
        parse(worker, index, &mut parsed)?;
        let pairs = gold.words.iter().zip(&parsed.words).filter(|(gold, _)| gold.head.is_some());
        Ok(pairs.fold((0, 0), |(right, all), (gold, parsed)| {
            let label = gold.deprel == "_"
                || gold.deprel.split(':').next() == parsed.deprel.split(':').next();
            (right + usize::from(label && gold.head == parsed.head), all + 1)
        }))
    };
    let counts = dev.par_iter().enumerate().map_init(worker, count);
    let (right, all) = counts.try_reduce(|| (0, 0), |a, b| Ok((a.0 + b.0, a.1 + b.1)))?;
    Ok(100.0 * right as f64 / all.max(1) as f64)
}

/// How a parser's templates use its network.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NetworkUse {
    /// Whether no template is left for the perceptron.
    pub(crate) is_alone: bool,
    /// Whether templates read the network's predictions.
    pub(crate) is_consulted: bool,
}

/// What a network predicts for a parser.
pub(crate) enum Head<'a> {
    None,
    /// Heads, and labels of which there are `labels`.
    Arcs {
        labels: usize,
        gold: Column,
    },
    /// Actions, from plain embeddings or from the LSTMs.
    Actions {
        shape: ActionShape,
        plain: bool,
        oracle: Oracle<'a>,
    },
}

/// What all the networks of one training share.
pub(crate) struct Course<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) seed: u64,
    pub(crate) train: &'a [Sentence],
    /// The word classifiers that are trained along with a parser's head, and their answers.
    pub(crate) tasks: &'a [Task],
    pub(crate) classes: &'a [Column],
    pub(crate) vectors: Option<Arc<Vectors>>,
    /// A network to go on from.
    pub(crate) from: Option<&'a Network>,
    pub(crate) observer: &'a dyn Observer,
}

impl Course<'_> {
    fn words(&self) -> usize {
        self.train.iter().map(|sentence| sentence.words.len()).sum()
    }

    pub(crate) fn epochs(&self) -> usize {
        self.settings.epochs(self.words())
    }

    /// Trains a network on all the data. `judge` gives `metric` on dev.
    pub(crate) fn teach(
        &self,
        head: &Head,
        metric: &str,
        judge: Judge<Network>,
    ) -> Result<Network> {
        let (schedule, observer) = (self.settings.schedule(self.words(), self.seed), self.observer);
        let dev = Some((metric, judge as _));
        self.run(head, &[], Training { schedule, step: "network", observer, dev })
    }

    /// What `keep` takes from the analysis of each training sentence by a network that has not
    /// seen it. A network is almost always right on its own training data, so templates that
    /// learned from that would follow it blindly.
    pub(crate) fn cross<T: Send>(
        &self,
        head: &Head,
        keep: impl Fn(Analysis) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let (count, folds) = (self.train.len(), self.settings.folds);
        if count < folds {
            let message = format!("{folds} folds of networks need as many training sentences");
            return Err(Error::Invalid(message));
        }
        let (schedule, mut kept) = (self.settings.schedule(self.words(), self.seed), Vec::new());
        for fold in 0..folds {
            // Folds are runs of text, as neighbouring sentences share their rare words.
            let hidden: Vec<_> = (0..count).map(|index| index * folds / count == fold).collect();
            let step = &format!("network {}/{folds}", fold + 1);
            let training = Training { schedule, step, observer: self.observer, dev: None };
            let network = self.run(head, &hidden, training)?;
            let unseen = self.train.par_iter().zip(&hidden).filter(|&(_, &hidden)| hidden);
            let analyses = unseen.map(|(all, _)| network.analyse(all, self.observer).map(&keep));
            kept.extend(analyses.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        }
        Ok(kept)
    }

    /// How many perceptron updates a nat should be worth, by the LAS that `score` finds on dev.
    pub(crate) fn choose_trust(&self, mut score: impl FnMut(f32) -> Result<f64>) -> Result<f32> {
        const TRIALS: usize = 5;
        let mut best = (f64::MIN, MAX_TRUST);
        for trial in 0..TRIALS {
            self.observer.advance("mixture", trial, TRIALS)?;
            let trust = MAX_TRUST / f32::from(1u8 << trial);
            let score = score(trust)?;
            if score > best.0 {
                best = (score, trust);
            }
        }
        let (score, trust) = best;
        self.observer
            .note(format!("parser: a nat is worth {trust} updates, for dev LAS {score:.2}"));
        Ok(trust)
    }

    fn run(&self, head: &Head, hidden: &[bool], training: Training<Network>) -> Result<Network> {
        let plain = matches!(head, Head::Actions { plain: true, .. });
        let treebanks = self.train.iter().any(|sentence| sentence.treebank != 0);
        let mut shape =
            Shape { encoder: self.settings.encoder(plain, treebanks), ..Shape::default() };
        let (sentences, vectors, from) = (self.train, self.vectors.clone(), self.from);
        let mut lessons = Lessons { sentences, hidden, vectors, from, ..Lessons::default() };
        // Without context a network has nothing to tell the tagger.
        if !plain {
            (shape.tasks, lessons.classes) = (self.tasks.to_vec(), self.classes);
        }
        match head {
            Head::None => {}
            Head::Arcs { labels, gold } => {
                (shape.arc_labels, lessons.labels) = (Some(*labels), Some(gold));
            }
            Head::Actions { shape: actions, oracle, .. } => {
                (shape.actions, lessons.oracle) = (Some(actions.clone()), Some(*oracle));
            }
        }
        Network::train(shape, &lessons, training)
    }
}
