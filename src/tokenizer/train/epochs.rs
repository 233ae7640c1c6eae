//! Runs the epochs of the tokenizer's classifiers and of its network.

use super::dev_eval::DevSet;
use super::learner::Learner;
use crate::error::Result;
use crate::learn::{DevScore, Epochs, ScoredEpochs};
use crate::neural::{BoundaryNetwork, Passage, Schedule, Training};
use crate::progress::{Filter, Observer};
use crate::random::Random;
use crate::tokenizer::boundary::Segmenter;
use crate::tokenizer::classifier::Classifier;
use crate::tokenizer::multiword::SplitRules;
use crate::tokenizer::settings::Settings;

pub(super) const STEP: &str = "tokenizer";
const EPOCHS: usize = 12;
const LINE_EPOCHS: usize = 4;

/// Runs the epochs of each classifier and of the GRU, and keeps the best on dev.
pub(super) struct EpochRunner<'a> {
    pub(super) dev: DevSet<'a>,
    /// Whether `dev` has enough held-out sentences to choose epochs and thresholds by.
    pub(super) has_dev: bool,
    pub(super) settings: &'a Settings,
    pub(super) seed: u64,
    pub(super) observer: &'a dyn Observer,
}

impl EpochRunner<'_> {
    /// Trains one classifier. `score` gives its `metric` on dev.
    fn classifier(
        &mut self,
        mut learner: Learner,
        metric: &str,
        observer: &dyn Observer,
        mut score: impl FnMut(&mut DevSet, &Classifier) -> f64 + Send,
    ) -> Result<Classifier> {
        let Settings { epochs, dropout, prune, .. } = *self.settings;
        let (count, mut random) = (epochs.unwrap_or(EPOCHS), Random::new(self.seed));
        let learn = |learner: &mut Learner, epoch: usize| {
            learner.epoch(dropout, &mut random);
            observer.advance(STEP, epoch, count)
        };
        let score = &mut |classifier: &Classifier| Ok(score(&mut self.dev, classifier));
        let dev = self.has_dev.then_some(DevScore { metric, score });
        let epochs =
            Epochs { scored: ScoredEpochs::SecondHalf, ..Epochs::new(STEP, count, observer) };
        epochs.run(&mut learner, learn, |learner| learner.freeze(prune), dev)
    }

    pub(super) fn split(&mut self, learner: Learner, rules: &SplitRules) -> Result<Classifier> {
        // The score is a count of tokens, which would mean nothing to a user, so it is not reported.
        let quiet = Filter::new(self.observer, |_| false);
        self.classifier(learner, "splits", &quiet, |dev, split| dev.splits(rules, split))
    }

    /// Trains the classifier of line breaks. Dev sentences have none, so its last epoch is kept.
    pub(super) fn line(&self, mut learner: Learner) -> Classifier {
        let mut random = Random::new(self.seed);
        (0..LINE_EPOCHS).for_each(|_| learner.epoch(self.settings.dropout, &mut random));
        learner.freeze(self.settings.prune)
    }

    /// Trains the `Join` classifier, and then the `End` classifier, which is scored on `Join`'s tokens.
    pub(super) fn classifiers(
        &mut self,
        learners: [Learner; 2],
        base: &Segmenter,
    ) -> Result<[Option<Classifier>; 2]> {
        let classifiers =
            learners.each_ref().map(|learner| Some(learner.freeze(self.settings.prune)));
        let mut trial = Segmenter { gru: None, classifiers, ..base.clone() };
        for (question, learner) in learners.into_iter().enumerate() {
            let metric = ["dev Tokens", "dev Sentences"][question];
            let best = self.classifier(learner, metric, self.observer, |dev, classifier| {
                trial.classifiers[question] = Some(classifier.clone());
                dev.scores(&trial)[question]
            })?;
            trial.classifiers[question] = Some(best);
        }
        Ok(trial.classifiers)
    }

    /// Trains the GRU. One that continues `from` an earlier network keeps its size and alphabet.
    pub(super) fn network(
        &mut self,
        passages: &[Passage],
        from: Option<&BoundaryNetwork>,
        base: &Segmenter,
    ) -> Result<BoundaryNetwork> {
        let Self { has_dev, settings, seed, observer, .. } = *self;
        let usual = Schedule::for_characters(passages.iter().map(Vec::len).sum());
        let schedule = Schedule { epochs: settings.epochs.unwrap_or(usual.epochs), seed, ..usual };
        let fresh = || BoundaryNetwork::new(settings.gru_size, passages, seed);
        let mut network = from.cloned().map_or_else(fresh, Ok)?;
        let score = &mut |network: &BoundaryNetwork| {
            let trial = Segmenter { gru: Some((network.clone(), [true; 2])), ..base.clone() };
            let [tokens, sentences] = self.dev.scores(&trial);
            Ok(tokens.midpoint(sentences))
        };
        let dev = has_dev.then_some(DevScore { metric: "mean of Tokens and Sentences", score });
        network.train(passages, Training { schedule, step: "tokenizer GRU", observer, dev })?;
        Ok(network)
    }
}
