//! Trains the tokenizer's lexicon, rules, classifiers and network.

use std::ops::Range;

use super::detokenize::Detokenizer;
use super::dev_eval::DevSet;
use super::gold::{GoldText, records_spacing};
use super::learner::Learner;
use crate::error::{Error, Result};
use crate::learn::{DevScore, Epochs, ScoredEpochs, TrainContext, fold_ranges};
use crate::neural::{BoundaryNetwork, Passage, Schedule, Training};
use crate::progress::{Filter, Observer};
use crate::random::Random;
use crate::syntax::Sources;
use crate::tokenizer::boundary::{QuestionFilter, Segmenter};
use crate::tokenizer::classifier::Classifier;
use crate::tokenizer::features::{KeyExtractor, Question, TokenizerTemplates};
use crate::tokenizer::multiword::SplitRules;
use crate::tokenizer::pretokenize::Class;
use crate::tokenizer::settings::{Settings, TokenizerKind};
use crate::tokenizer::trained::Tokenizer;
use crate::tokenizer::window::Boundary;

const STEP: &str = "tokenizer";
const NO_SPACING: &str = "the treebank has a space around every token, so the tokenizer learns from \
    the usual spacing of punctuation; `--detokenize` takes a plain text to learn the \
    language's own";
const EPOCHS: usize = 12;
/// The training text is jackknifed in this many folds: each is read with the lexicon of the others, so
/// that its share of unknown tokens is that of new text.
const FOLDS: usize = 10;
/// A dev set with fewer sentences is too noisy to choose anything by.
const MIN_DEV: usize = 20;

#[derive(Clone)]
pub(crate) struct TokenizerSpec<'a> {
    pub(crate) templates: Sources,
    pub(crate) settings: Settings,
    /// A tokenizer whose weights training starts from.
    pub(crate) from: Option<&'a Tokenizer>,
}

impl TokenizerSpec<'_> {
    /// Finds the mistakes in the templates, without training.
    pub(crate) fn check(&self) -> Result<()> {
        Tokenizer::check(self.templates.clone()).map(drop)
    }

    pub(crate) fn train(&self, context: &TrainContext) -> Result<Tokenizer> {
        let (settings, from) = (&self.settings, self.from);
        let templates = TokenizerTemplates::compile(self.templates.clone())?;
        let TrainContext { train, dev, seed, observer, .. } = *context;
        let detokenizer = settings.detokenize.as_deref().map(Detokenizer::read).transpose()?;
        let by_convention = detokenizer.is_none() && !records_spacing(train);
        let detokenizer = detokenizer.or(by_convention.then(Detokenizer::default));
        let mut gold = GoldText::new(train, &templates, detokenizer.as_ref());
        if gold.tokens.is_empty() {
            return Err(Error::Invalid("the tokenizer has no text to train on".into()));
        }
        let stops = gold.window.pre_tokens.iter().filter(|p| p.class == Class::Stop).count();
        if by_convention && 2 * stops > train.len() {
            observer.note(NO_SPACING);
        }
        let old = from.map(|old| &old.segmenter);
        let known = from.map(|old| old.lexicon.clone()).unwrap_or_default();
        let rules =
            from.map(|old| old.rules.clone()).unwrap_or_default().with(&gold.expansion_counts());
        let filter = QuestionFilter::learn(&gold.window, old.map(|old| &old.filter));
        let [join, end] =
            old.map_or([None; 2], |old| old.classifiers.each_ref().map(Option::as_ref));
        let mut learners = [join, end, from.map(|old| &old.split)].map(Learner::new);
        for (fold, range) in fold_ranges(gold.boundaries.len(), FOLDS).enumerate() {
            observer.advance(STEP, fold, FOLDS)?;
            let lexicon = gold.lexicon(&known, &range);
            gold.look_up(&lexicon, &range);
            let extractor = KeyExtractor::new(&templates, &lexicon);
            add_examples(&gold, range, &filter, &rules, extractor, &mut learners);
        }
        let lexicon = gold.lexicon(&known, &(0..0));
        let (has_dev, mut kind) = (dev.len() >= MIN_DEV, settings.kind);
        if kind == TokenizerKind::Best && !has_dev {
            let reason = format!("a choice takes {MIN_DEV} dev sentences");
            observer.note(format!("{STEP}: keeping linear, as {reason}"));
            kind = TokenizerKind::Linear;
        }
        let passages = (kind != TokenizerKind::Linear).then(|| gold.passages());
        if !dev.is_empty() {
            gold = GoldText::new(dev, &templates, detokenizer.as_ref());
        }
        gold.look_up(&lexicon, &(0..gold.boundaries.len()));

        let dev = DevSet { gold, extractor: KeyExtractor::new(&templates, &lexicon) };
        let mut runner = EpochRunner { dev, has_dev, settings, seed, observer };
        let threshold = old.map_or(-0.25, |old| old.threshold);
        let mut segmenter = Segmenter { filter, classifiers: [None, None], gru: None, threshold };
        let [join, end, split] = learners;
        let split = runner.split(split, &rules)?;
        if let Some(passages) = passages {
            let old = old.and_then(|old| old.gru.as_ref()).map(|(network, _)| network);
            segmenter.gru = Some((runner.network(&passages, old, &segmenter)?, [true; 2]));
        }
        if kind != TokenizerKind::Gru {
            segmenter.classifiers = runner.classifiers([join, end], &segmenter)?;
        }
        if kind == TokenizerKind::Best {
            for note in runner.dev.choose(&mut segmenter) {
                observer.note(format!("{STEP}: {note}"));
            }
        } else if has_dev {
            runner.dev.tune(&mut segmenter);
        }
        Ok(Tokenizer { templates, segmenter, split, rules, lexicon })
    }
}

/// Runs the epochs of each classifier and of the GRU, and keeps the best on dev.
struct EpochRunner<'a> {
    dev: DevSet<'a>,
    /// Whether `dev` has enough held-out sentences to choose epochs and thresholds by.
    has_dev: bool,
    settings: &'a Settings,
    seed: u64,
    observer: &'a dyn Observer,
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

    fn split(&mut self, learner: Learner, rules: &SplitRules) -> Result<Classifier> {
        // The score is a count of tokens, which would mean nothing to a user, so it is not reported.
        let quiet = Filter::new(self.observer, |_| false);
        self.classifier(learner, "splits", &quiet, |dev, split| dev.splits(rules, split))
    }

    /// Trains the `Join` classifier, and then the `End` classifier, which is scored on `Join`'s tokens.
    fn classifiers(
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
    fn network(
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

/// Adds the questions that come up in `range`. The end of a paragraph raises none: it ends a
/// sentence whatever its last token, and would teach that any token can (as in UDPipe).
fn add_examples(
    gold: &GoldText,
    range: Range<usize>,
    filter: &QuestionFilter,
    rules: &SplitRules,
    mut extractor: KeyExtractor,
    [join, end, split]: &mut [Learner; 3],
) {
    let window = &gold.window;
    for index in range.clone() {
        let mut add = |learner: &mut Learner, question, answer| {
            if let Some(guess) = filter.ask(question, window, index) {
                learner.add(extractor.keys(question, window, index, guess.into()), guess, answer);
            }
        };
        let boundary = window.pre_tokens[index].boundary;
        add(join, Question::Join, boundary == Boundary::Join);
        if boundary != Boundary::Join {
            add(end, Question::End, boundary == Boundary::Sentence);
        }
    }
    for token in gold.tokens.iter().filter(|token| range.contains(&token.last)) {
        if let Some(rule) = rules.find(gold.token(token.last)) {
            let keys = extractor.keys(Question::Split, window, token.last, rule.guess());
            split.add(keys, rule.is_usual, token.expansion.is_some());
        }
    }
}
