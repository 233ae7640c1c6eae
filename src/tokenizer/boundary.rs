//! Labels each boundary between pre-tokens (see `pretokenize`) as a join, a token end or a sentence end.

use std::ops::Range;

use super::classifier::{Classifier, log_odds};
use super::conventions::{
    Conventions, LineBreak, guess_line_end, label, line_break, on_sentences, on_tokens,
};
use super::features::{KeyExtractor, Question};
use super::gru::LogOdds;
use super::pre_token::{Boundary, PreToken};
use super::pretokenize::Class;
use super::window::Window;
use crate::linear::Weights;
use crate::neural::BoundaryNetwork;

/// The log-odds of a sentence end at a boundary where there certainly is one, and where there is none.
const ALWAYS: f32 = 20.0;
const NEVER: f32 = -ALWAYS;
/// The number of values of [`context`].
const CONTEXTS: usize = 2 * Class::COUNT * Class::COUNT;

/// Answers [`Question::Join`] and [`Question::End`]; its arrays are indexed by those two questions. If
/// both a classifier and the GRU answer a question, their log-odds are averaged.
#[derive(Clone, Debug)]
pub(super) struct Segmenter {
    /// These decide before any classifier is asked.
    pub(super) conventions: Conventions,
    pub(super) filter: QuestionFilter,
    pub(super) classifiers: [Option<Classifier>; 2],
    pub(super) gru: Option<(BoundaryNetwork, [bool; 2])>,
    /// Answers [`Question::Line`]. Without it, every line break counts as a space.
    pub(super) line: Option<Classifier>,
    /// The log-odds above which a sentence ends.
    pub(super) threshold: f32,
}

impl Segmenter {
    /// The GRU's log-odds for `range`, which consists of whole chunks. Empty without a GRU.
    pub(super) fn gru_odds(
        &self,
        text: &str,
        window: &Window,
        range: Range<usize>,
    ) -> Vec<LogOdds> {
        self.gru.as_ref().map_or(Vec::new(), |(gru, _)| super::gru::odds(gru, text, window, range))
    }

    /// Labels the boundary after each pre-token in `range`, given [`Self::gru_odds`] for that
    /// range. Unless the text ends sooner, the window holds `REACH` more pre-tokens on either side.
    pub(super) fn label(
        &self,
        window: &mut Window,
        range: Range<usize>,
        gru_odds: &[LogOdds],
        extractor: &mut KeyExtractor,
    ) {
        for (offset, index) in range.enumerate() {
            let neural = gru_odds.get(offset).copied().unwrap_or_default();
            let end_log_odds = if self.ends_with_line(window, index, extractor) {
                Some(ALWAYS)
            } else {
                self.end_log_odds(window, index, neural, extractor)
            };
            let boundary = match end_log_odds {
                None => Boundary::Join,
                Some(odds) if odds > 0.0 => Boundary::Sentence,
                Some(_) => Boundary::Token,
            };
            label(window, index, boundary, end_log_odds.unwrap_or(NEVER));
        }
    }

    /// Whether a line break after `index` ends the sentence, as it does after a heading.
    #[inline]
    fn ends_with_line(&self, window: &Window, index: usize, extractor: &mut KeyExtractor) -> bool {
        let pre_token = &window.pre_tokens[index];
        let is_break = pre_token.line.is_last && !pre_token.is_last;
        self.line.as_ref().filter(|_| is_break).is_some_and(|classifier| {
            match line_break(window, index) {
                LineBreak::Wrapping => false,
                LineBreak::BeforeItem => true,
                LineBreak::Deliberate => {
                    let guess = guess_line_end(window, index);
                    log_odds(
                        classifier,
                        extractor.keys(Question::Line, window, index, guess),
                        guess,
                    ) > 0.0
                }
            }
        })
    }

    /// The log-odds of a sentence end after `index`, less the threshold. `None` if the token goes on.
    #[inline]
    fn end_log_odds(
        &self,
        window: &Window,
        index: usize,
        neural: LogOdds,
        extractor: &mut KeyExtractor,
    ) -> Option<f32> {
        let uses_gru = self.gru.as_ref().map_or([false; 2], |gru| gru.1);
        let mut ask = |question: Question| {
            let (guess, at) = (self.filter.ask(question, window, index)?, question as usize);
            let linear = self.classifiers[at]
                .as_ref()
                .map(|classifier| extractor.log_odds(classifier, question, window, index, guess));
            linear.into_iter().chain(uses_gru[at].then_some(neural[at])).reduce(f32::midpoint)
        };
        let joins = self.conventions.answer(on_tokens(window, index), window, index);
        if joins.unwrap_or_else(|| ask(Question::Join).is_some_and(|odds| odds > 0.0)) {
            return None;
        }
        Some(match self.conventions.answer(on_sentences(window, index), window, index) {
            Some(true) => ALWAYS,
            Some(false) => NEVER,
            None => ask(Question::End).map_or(NEVER, |odds| odds - self.threshold),
        })
    }

    pub(super) fn is_sound(&self) -> bool {
        self.classifiers
            .iter()
            .chain([&self.line])
            .flatten()
            .all(|classifier| classifier.width() == 1)
            && self.filter.0.len() == CONTEXTS
            && self.threshold.is_finite()
    }
}

/// Skips questions whose answer was yes at most once in 1000 in training. For each [`context`], it holds
/// whether to ask `Join` and `End`. Most boundaries lie between two plain words and need neither.
#[derive(Clone, Debug)]
pub(super) struct QuestionFilter(pub(super) Vec<[bool; 2]>);

/// Indexes a boundary by the classes on its two sides. The lowest bit is set if it has a space.
fn context(window: &Window, index: usize) -> usize {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    2 * (left.class as usize * Class::COUNT + right.class as usize) + usize::from(left.span.spaced)
}

impl QuestionFilter {
    /// Asks what `old` asks, what the gold labels of `window` call for, and `Join` wherever no space is.
    pub(super) fn learn(window: &Window, old: Option<&Self>) -> Self {
        let mut counts = vec![[0usize; 3]; CONTEXTS];
        for (index, left) in window.pre_tokens.iter().enumerate().filter(|(_, p)| !p.is_last) {
            counts[context(window, index)][left.boundary as usize] += 1;
        }
        let filter = counts.iter().enumerate().map(|(context, &[joins, tokens, ends])| {
            let [join, end] = old.map_or([false; 2], |old| old.0[context]);
            let (total, spaced) = (joins + tokens + ends, context % 2 == 1);
            [join || !spaced || 1000 * joins > total, end || 1000 * ends > total]
        });
        Self(filter.collect())
    }

    /// The rules' guess for the boundary after `index`, or `None` if the question is skipped as a no.
    #[inline]
    pub(super) fn ask(&self, question: Question, window: &Window, index: usize) -> Option<bool> {
        if window.pre_tokens[index].is_last {
            return None;
        }
        let [join, end] = self.0[context(window, index)];
        if question == Question::Join {
            return (join && window.may_join(index)).then(|| guess_join(window, index));
        }
        let guess = guess_end(window, index);
        (end || guess).then_some(guess)
    }
}

/// Joins `B52`, `3.14` and `...`.
fn guess_join(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    let inside_number = |offset: isize| {
        let [before, middle, after] = [-1, 0, 1].map(|step| window.near(index, offset + step));
        before.zip(middle).zip(after).is_some_and(|((before, middle), after)| {
            (before.class, after.class) == (Class::Number, Class::Number)
                && matches!(middle.class, Class::Stop | Class::Pause)
                && !(before.span.spaced || middle.span.spaced)
        })
    };
    let repeated = left.form == right.form && matches!(left.class, Class::Stop | Class::Symbol);
    !left.span.spaced
        && (left.class.is_word() && right.class.is_word()
            || repeated
            || inside_number(0)
            || inside_number(1))
}

/// Ends a sentence after a stop and any closing marks, unless a small letter or a number follows.
#[inline]
fn guess_end(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    let is_touching_stop = |p: &PreToken| p.class == Class::Stop && !p.span.spaced;
    let stopped = match left.class {
        Class::Stop => true,
        Class::Closing | Class::Quote => window.near(index, -1).is_some_and(is_touching_stop),
        _ => false,
    };
    stopped
        && match right.class {
            Class::Unspaced => true,
            Class::Upper | Class::Caseless | Class::Opening | Class::Quote => left.span.spaced,
            _ => false,
        }
}
