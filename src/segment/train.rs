//! Trains the tokenizer's lexicon, rules and three classifiers.

use std::ops::Range;

use super::boundary::{Decider, Gates, Linear, Shared};
use super::classifier::{Classifier, Learner};
use super::detokenize::Detokenizer;
use super::features::{Features, Question};
use super::gold::{Gold, Unit, records_spacing};
use super::lexicon::Lexicon;
use super::multiword::{Counts, Rules, lower};
use super::window::{Boundary, Class, REACH};
use super::{Model, Settings};
use crate::random::Random;
use crate::{Error, Event, Observer, Result, Sentence};

const STEP: &str = "tokenizer";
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
    let detokenizer = settings.raw_text.as_deref().map(Detokenizer::read).transpose()?;
    let mut gold = Gold::new(train, features, detokenizer.as_ref());
    if gold.units.is_empty() {
        return Err(Error::Invalid("the tokenizer has no text to train on".into()));
    }
    let stops = gold.window.pieces.iter().filter(|piece| piece.class == Class::Stop).count();
    if detokenizer.is_none() && 2 * stops > train.len() && !records_spacing(train) {
        observer.warn(
            "the treebank has a space around every token, so the tokenizer cannot learn where \
             tokens touch; set `tokenizer.raw_text` to a plain text in its language",
        );
    }
    let old = from.map(|Model { decider: Decider::Linear(linear), .. }| linear);
    let known = from.map(|model| model.lexicon.clone()).unwrap_or_default();
    let rules = from.map(|model| model.rules.clone()).unwrap_or_default().with(&counts(&gold));
    let gates = Gates::learn(&gold.window, old.map(|old| &old.gates));
    let mut learners =
        [old.map(|old| &old.join), old.map(|old| &old.end), from.map(|model| &model.split)]
            .map(Learner::new);
    for fold in 0..FOLDS {
        observer.advance(STEP, fold, FOLDS)?;
        let bound = |fold| gold.boundaries.len() * fold / FOLDS;
        let range = bound(fold)..bound(fold + 1);
        let lexicon = lexicon(&gold, &known, &range);
        look_up(&mut gold, &lexicon, &range);
        collect(&gold, range, (&gates, &rules), Shared::new(features, &lexicon), &mut learners);
    }
    let lexicon = lexicon(&gold, &known, &(0..0));
    let checked = dev.len() >= MIN_DEV;
    if !dev.is_empty() {
        gold = Gold::new(dev, features, detokenizer.as_ref());
    }
    let everything = 0..gold.boundaries.len();
    look_up(&mut gold, &lexicon, &everything);

    let (mut random, mut shared) = (Random::new(seed), Shared::new(features, &lexicon));
    let freeze = |learners: &[Learner; 3]| learners.each_ref().map(|l| l.freeze(settings.prune));
    let linear = |join: &Classifier, end: &Classifier, threshold| {
        let (join, end, gates) = (join.clone(), end.clone(), gates.clone());
        Decider::Linear(Linear { join, end, gates, threshold })
    };
    let mut threshold = old.map_or(-0.25, |old| old.threshold);
    let mut best = freeze(&learners).map(|classifier| (0.0, classifier));
    for epoch in 1..=settings.epochs {
        observer.advance(STEP, epoch - 1, settings.epochs)?;
        learners.iter_mut().for_each(|learner| learner.epoch(settings.dropout, &mut random));
        let [join, end, split] = freeze(&learners);
        gold.restore();
        let splits = split_accuracy(&gold, &rules, &split, &mut shared);
        linear(&join, &end, threshold).decide(&mut gold.window, everything.clone(), &mut shared);
        let (tokens, sentences) = (gold.f1(Boundary::Token), gold.f1(Boundary::Sentence));
        for (best, new) in best.iter_mut().zip([(tokens, join), (sentences, end), (splits, split)])
        {
            // Early averages are rough, and win on dev only by luck.
            if !checked || 2 * epoch <= settings.epochs + 1 || new.0 >= best.0 {
                *best = new;
            }
        }
        let (epochs, score) = (settings.epochs, (tokens + sentences) / 2.0);
        let metric = "mean of Tokens and Sentences";
        observer.event(Event::Epoch { step: STEP, epoch, epochs, metric, score });
    }
    let [(_, join), (_, end), (_, split)] = best;
    if checked {
        threshold = best_threshold(|threshold| {
            linear(&join, &end, threshold).decide(
                &mut gold.window,
                everything.clone(),
                &mut shared,
            );
            gold.f1(Boundary::Sentence)
        });
    }
    Ok(Model { decider: linear(&join, &end, threshold), split, rules, lexicon })
}

/// Trades precision for recall. Each score is smoothed with its neighbours', since one sentence
/// more or less should not move the choice.
fn best_threshold(mut score: impl FnMut(f32) -> f64) -> f32 {
    let scored = (-12..=6).map(|step| step as f32 / 4.0).map(|value| (value, score(value)));
    let scored: Vec<_> = scored.collect();
    let smoothed = scored.windows(5).map(|near| {
        let mean = near.iter().map(|(_, score)| score).sum::<f64>() / 5.0;
        (near[2].0, mean - 0.2 * f64::from(near[2].0.abs()))
    });
    smoothed.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0)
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

/// The number of right answers about the gold tokens that have a rule.
fn split_accuracy(gold: &Gold, rules: &Rules, split: &Classifier, shared: &mut Shared) -> f64 {
    let right = gold.units.iter().filter(|unit| {
        rules.find(gold.token(unit.last)).is_some_and(|rule| {
            let keys = shared.keys(Question::Split, (&gold.window, unit.last), rule.name());
            (split.log_odds(keys, rule.is_usual) > 0.0) == unit.expansion.is_some()
        })
    });
    right.count() as f64
}
