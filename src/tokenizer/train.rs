//! Trains the tokenizer's lexicon, rules, classifiers and network.

use std::ops::Range;

use super::boundary::{Decider, Gates, Shared};
use super::classifier::{Classifier, Learner};
use super::detokenize::Detokenizer;
use super::dev_eval::DevSet;
use super::features::{Features, Question};
use super::gold::{Gold, Unit, records_spacing};
use super::lexicon::Lexicon;
use super::multiword::{Counts, Rules, lower};
use super::trained::Model;
use super::window::{Boundary, Class, REACH};
use super::{Kind, Settings, Tokenizer, gru};
use crate::error::{Error, Result};
use crate::learn::{DevScore, Epochs, ScoredEpochs, TrainContext, fold_ranges};
use crate::neural::{Boundaries, Passage, Schedule, Training};
use crate::progress::{Filter, Observer};
use crate::random::Random;
use crate::syntax::Sources;

const STEP: &str = "tokenizer";
const METRIC: &str = "mean of Tokens and Sentences";
const EPOCHS: usize = 12;
/// Each part of the training text is read with the lexicon of the others, so that its share of
/// unknown tokens is that of new text.
const FOLDS: usize = 10;
/// A dev set with fewer sentences is too noisy to choose anything by.
const MIN_DEV: usize = 20;

/// The tokenizer that is to be trained.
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
        let features = Features::compile(self.templates.clone())?;
        let model = train(context, &features, &self.settings, self.from.map(|old| &old.model))?;
        Ok(Tokenizer { features, model })
    }
}

fn train(
    context: &TrainContext,
    features: &Features,
    settings: &Settings,
    from: Option<&Model>,
) -> Result<Model> {
    let TrainContext { train, dev, seed, observer, .. } = *context;
    let detokenizer = settings.detokenize.as_deref().map(Detokenizer::read).transpose()?;
    let by_convention = detokenizer.is_none() && !records_spacing(train);
    let detokenizer = detokenizer.or(by_convention.then(Detokenizer::default));
    let mut gold = Gold::new(train, features, detokenizer.as_ref());
    if gold.units.is_empty() {
        return Err(Error::Invalid("the tokenizer has no text to train on".into()));
    }
    let stops = gold.window.pieces.iter().filter(|piece| piece.class == Class::Stop).count();
    if by_convention && 2 * stops > train.len() {
        observer.note(
            "the treebank has a space around every token, so the tokenizer learns from the usual \
             spacing of punctuation; the setting `detokenize` takes a plain text to learn the language's own",
        );
    }
    let old = from.map(|model| &model.decider);
    let known = from.map(|model| model.lexicon.clone()).unwrap_or_default();
    let rules = from.map(|model| model.rules.clone()).unwrap_or_default().with(&counts(&gold));
    let gates = Gates::learn(&gold.window, old.map(|old| &old.gates));
    let [join, end] = old.map_or([None; 2], |old| old.classifiers.each_ref().map(Option::as_ref));
    let mut learners = [join, end, from.map(|model| &model.split)].map(Learner::new);
    for (fold, range) in fold_ranges(gold.boundaries.len(), FOLDS).enumerate() {
        observer.advance(STEP, fold, FOLDS)?;
        let lexicon = lexicon(&gold, &known, &range);
        look_up(&mut gold, &lexicon, &range);
        collect(&gold, range, (&gates, &rules), Shared::new(features, &lexicon), &mut learners);
    }
    let lexicon = lexicon(&gold, &known, &(0..0));
    let (checked, mut kind) = (dev.len() >= MIN_DEV, settings.kind);
    if kind == Kind::Best && !checked {
        observer.note(format!("{STEP}: keeping linear, as a choice takes {MIN_DEV} dev sentences"));
        kind = Kind::Linear;
    }
    let passages = (kind != Kind::Linear).then(|| gru::passages(&gold));
    if !dev.is_empty() {
        gold = Gold::new(dev, features, detokenizer.as_ref());
    }
    let everything = 0..gold.boundaries.len();
    look_up(&mut gold, &lexicon, &everything);

    let judge = DevSet { gold, shared: Shared::new(features, &lexicon) };
    let mut job = Job { judge, checked, settings, seed, observer };
    let threshold = old.map_or(-0.25, |old| old.threshold);
    let mut decider = Decider { gates, classifiers: [None, None], gru: None, threshold };
    let [join, end, split] = learners;
    let split = job.split(split, &rules)?;
    if let Some(passages) = passages {
        let old = old.and_then(|old| old.gru.as_ref()).map(|(network, _)| network);
        decider.gru = Some((job.network(&passages, old, &decider)?, [true; 2]));
    }
    if kind != Kind::Gru {
        decider.classifiers = job.classifiers([join, end], &decider)?;
    }
    if kind == Kind::Best {
        job.judge
            .choose(&mut decider)
            .iter()
            .for_each(|line| observer.note(format!("{STEP}: {line}")));
    } else if checked {
        job.judge.tune(&mut decider);
    }
    Ok(Model { decider, split, rules, lexicon })
}

struct Job<'a, 'b> {
    judge: DevSet<'a, 'b>,
    /// Whether the judge has enough held-out text to choose by.
    checked: bool,
    settings: &'a Settings,
    seed: u64,
    observer: &'a dyn Observer,
}

impl Job<'_, '_> {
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
        let score = &mut |classifier: &Classifier| Ok(score(&mut self.judge, classifier));
        let dev = self.checked.then_some(DevScore { metric, score });
        let epochs =
            Epochs { scored: ScoredEpochs::SecondHalf, ..Epochs::new(STEP, count, observer) };
        epochs.run(&mut learner, learn, |learner| learner.freeze(prune), dev)
    }

    fn split(&mut self, learner: Learner, rules: &Rules) -> Result<Classifier> {
        // Its score is a count of tokens, which would mean nothing to a user.
        let quiet = Filter::new(self.observer, |_| false);
        self.classifier(learner, "splits", &quiet, |dev, split| dev.splits(rules, split))
    }

    /// Trains the classifier of token ends, and then that of sentence ends, which is scored on its tokens.
    fn classifiers(
        &mut self,
        learners: [Learner; 2],
        base: &Decider,
    ) -> Result<[Option<Classifier>; 2]> {
        let classifiers =
            learners.each_ref().map(|learner| Some(learner.freeze(self.settings.prune)));
        let mut trial = Decider { gru: None, classifiers, ..base.clone() };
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

    /// An earlier network keeps its size and its characters.
    fn network(
        &mut self,
        passages: &[Passage],
        from: Option<&Boundaries>,
        base: &Decider,
    ) -> Result<Boundaries> {
        let Self { checked, settings, seed, observer, .. } = *self;
        let usual = Schedule::for_characters(passages.iter().map(Vec::len).sum());
        let schedule = Schedule { epochs: settings.epochs.unwrap_or(usual.epochs), seed, ..usual };
        let mut network = match from {
            Some(earlier) => earlier.clone(),
            None => Boundaries::new(settings.gru_size, passages, seed)?,
        };
        let mut judge = |network: &Boundaries| {
            let trial = Decider { gru: Some((network.clone(), [true; 2])), ..base.clone() };
            let [tokens, sentences] = self.judge.scores(&trial);
            Ok(tokens.midpoint(sentences))
        };
        let dev = checked.then_some(DevScore { metric: METRIC, score: &mut judge });
        network.train(passages, Training { schedule, step: "tokenizer GRU", observer, dev })?;
        Ok(network)
    }
}

fn counts<'a>(gold: &'a Gold) -> Counts<'a> {
    let mut counts = Counts::new();
    if gold.units.iter().any(|unit| unit.expansion.is_some()) {
        for unit in &gold.units {
            let seen = counts.entry(lower(gold.token(unit.last)).into()).or_default();
            *seen.entry(unit.expansion.as_ref()).or_default() += 1;
        }
    }
    counts
}

fn lexicon(gold: &Gold, known: &Lexicon, left_out: &Range<usize>) -> Lexicon {
    let units = gold.units.iter().filter(|unit| !left_out.contains(&unit.last));
    known.with(&gold.window, units.map(|unit| (unit.last, unit.entry)))
}

/// Gives the pieces in and around `range` their entries in `lexicon`.
fn look_up(gold: &mut Gold, lexicon: &Lexicon, range: &Range<usize>) {
    let around = range.start.saturating_sub(REACH)..gold.boundaries.len().min(range.end + REACH);
    for piece in &mut gold.window.pieces[around] {
        piece.entry = lexicon.get(piece.form);
    }
    gold.restore();
}

/// Adds the questions that come up in `range`. The end of a paragraph raises none: it ends a
/// sentence whatever its last token, and would teach that any token can (as in UDPipe).
fn collect(
    gold: &Gold,
    range: Range<usize>,
    (gates, rules): (&Gates, &Rules),
    mut shared: Shared,
    [join, end, split]: &mut [Learner; 3],
) {
    let window = &gold.window;
    for index in range.clone() {
        let boundary = window.pieces[index].boundary;
        if let Some(guess) = gates.ask(Question::Join, window, index) {
            let keys = shared.keys(Question::Join, (window, index), guess.into());
            join.add(keys, guess, boundary == Boundary::Join);
        }
        if boundary != Boundary::Join
            && let Some(guess) = gates.ask(Question::End, window, index)
        {
            let keys = shared.keys(Question::End, (window, index), guess.into());
            end.add(keys, guess, boundary == Boundary::Sentence);
        }
    }
    for Unit { last, expansion, .. } in gold.units.iter().filter(|unit| range.contains(&unit.last))
    {
        if let Some(rule) = rules.find(gold.token(*last)) {
            let keys = shared.keys(Question::Split, (window, *last), rule.name());
            split.add(keys, rule.is_usual, expansion.is_some());
        }
    }
}
