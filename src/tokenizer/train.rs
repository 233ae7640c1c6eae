//! Trains the tokenizer's lexicon, rules, classifiers and network.

use std::ops::Range;

use super::boundary::{Decider, Gates, Shared};
use super::classifier::{Classifier, Learner};
use super::detokenize::Detokenizer;
use super::features::{Features, Question};
use super::gold::{Gold, Unit, records_spacing};
use super::judge::Judge;
use super::lexicon::Lexicon;
use super::multiword::{Counts, Rules, lower};
use super::window::{Boundary, Class, REACH};
use super::{Kind, Model, Settings, gru};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::neural::{Boundaries, Passage, Schedule, Training};
use crate::progress::{Event, Observer};
use crate::random::Random;

const STEP: &str = "tokenizer";
const METRIC: &str = "mean of Tokens and Sentences";
const EPOCHS: usize = 12;
/// Each part of the training text is read with the lexicon of the others, so that its share of
/// unknown tokens is that of new text.
const FOLDS: usize = 10;
/// A dev set with fewer sentences is too noisy to choose anything by.
const MIN_DEV: usize = 20;

pub(super) fn train(
    (train, dev): (&[Sentence], &[Sentence]),
    features: &Features,
    settings: &Settings,
    seed: u64,
    from: Option<&Model>,
    observer: &dyn Observer,
) -> Result<Model> {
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
             spacing of punctuation; `--detokenize` takes a plain text to learn the language's own",
        );
    }
    let old = from.map(|model| &model.decider);
    let known = from.map(|model| model.lexicon.clone()).unwrap_or_default();
    let rules = from.map(|model| model.rules.clone()).unwrap_or_default().with(&counts(&gold));
    let gates = Gates::learn(&gold.window, old.map(|old| &old.gates));
    let [join, end] = old.map_or([None; 2], |old| old.classifiers.each_ref().map(Option::as_ref));
    let mut learners = [join, end, from.map(|model| &model.split)].map(Learner::new);
    for fold in 0..FOLDS {
        observer.advance(STEP, fold, FOLDS)?;
        let bound = |fold| gold.boundaries.len() * fold / FOLDS;
        let range = bound(fold)..bound(fold + 1);
        let lexicon = lexicon(&gold, &known, &range);
        look_up(&mut gold, &lexicon, &range);
        collect(&gold, range, (&gates, &rules), Shared::new(features, &lexicon), &mut learners);
    }
    let lexicon = lexicon(&gold, &known, &(0..0));
    let (checked, mut kind) = (dev.len() >= MIN_DEV, settings.kind.unwrap_or(Kind::Linear));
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

    let judge = Judge { gold, shared: Shared::new(features, &lexicon) };
    let mut job = Job { judge, checked, settings, seed, observer };
    let threshold = old.map_or(-0.25, |old| old.threshold);
    let mut decider = Decider { gates, classifiers: [None, None], gru: None, threshold };
    let [join, end, split] = learners;
    let split = job.split(split, &rules);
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
    judge: Judge<'a, 'b>,
    /// Whether the judge has enough held-out text to choose by.
    checked: bool,
    settings: &'a Settings,
    seed: u64,
    observer: &'a dyn Observer,
}

impl Job<'_, '_> {
    fn epochs(&self) -> usize {
        self.settings.epochs.unwrap_or(EPOCHS)
    }

    /// Keeps the better of two scored classifiers. Early averages are rough and win only by luck,
    /// so the first half of the epochs never stays.
    fn keep(&self, epoch: usize, best: &mut (f64, Classifier), new: (f64, Classifier)) {
        if !self.checked || 2 * epoch <= self.epochs() + 1 || new.0 >= best.0 {
            *best = new;
        }
    }

    fn split(&mut self, mut learner: Learner, rules: &Rules) -> Classifier {
        let Settings { dropout, prune, .. } = *self.settings;
        let mut random = Random::new(self.seed);
        let mut best = (0.0, learner.freeze(prune));
        for epoch in 1..=self.epochs() {
            learner.epoch(dropout, &mut random);
            let split = learner.freeze(prune);
            let score = self.judge.splits(rules, &split);
            self.keep(epoch, &mut best, (score, split));
        }
        best.1
    }

    fn classifiers(
        &mut self,
        mut learners: [Learner; 2],
        base: &Decider,
    ) -> Result<[Option<Classifier>; 2]> {
        let Settings { dropout, prune, .. } = *self.settings;
        let mut random = Random::new(self.seed);
        let (epochs, mut trial) = (self.epochs(), Decider { gru: None, ..base.clone() });
        let mut best = learners.each_ref().map(|learner| (0.0, learner.freeze(prune)));
        for epoch in 1..=epochs {
            self.observer.advance(STEP, epoch - 1, epochs)?;
            learners.iter_mut().for_each(|learner| learner.epoch(dropout, &mut random));
            trial.classifiers = learners.each_ref().map(|learner| Some(learner.freeze(prune)));
            let scores = self.judge.scores(&trial);
            let new = scores.into_iter().zip(trial.classifiers.iter_mut().filter_map(Option::take));
            best.iter_mut().zip(new).for_each(|(best, new)| self.keep(epoch, best, new));
            let score = scores[0].midpoint(scores[1]);
            self.observer.event(Event::Epoch { step: STEP, epoch, epochs, metric: METRIC, score });
        }
        Ok(best.map(|(_, classifier)| Some(classifier)))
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
        let dev = checked.then_some((METRIC, &mut judge as _));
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
