//! Labels each boundary between pre-tokens: inside a token, between tokens, or between sentences.

use std::ops::Range;

use super::classifier::Classifier;
use super::features::{Features, Question};
use super::gru::{self, Odds};
use super::lexicon::Lexicon;
use super::window::{Boundary, Class, Window};
use crate::neural::Boundaries;
use crate::template::Keys;

/// The margin of a boundary at which training saw next to no sentence end.
const NEVER: f32 = -20.0;
const CONTEXTS: usize = 2 * Class::COUNT * Class::COUNT;

/// Answers [`Question::Join`] and [`Question::End`], in which order its arrays are. A question
/// that has both a classifier and the network takes the mean of their log-odds.
#[derive(Clone, Debug)]
pub(super) struct Decider {
    pub(super) gates: Gates,
    pub(super) classifiers: [Option<Classifier>; 2],
    /// The network, and which questions it answers.
    pub(super) gru: Option<(Boundaries, [bool; 2])>,
    /// The log-odds above which a sentence ends.
    pub(super) threshold: f32,
}

impl Decider {
    /// What the network, if there is one, says of the whole chunks in `range`.
    pub(super) fn advice(&self, text: &str, window: &Window, range: Range<usize>) -> Vec<Odds> {
        self.gru.as_ref().map_or(Vec::new(), |(network, _)| gru::odds(network, text, window, range))
    }

    /// Settles the pieces in `range`, in order. Unless the text ends sooner, the window holds
    /// [`super::window::REACH`] more pieces on either side.
    pub(super) fn decide(
        &self,
        window: &mut Window,
        range: Range<usize>,
        advice: &[Odds],
        shared: &mut Shared,
    ) {
        let advised = self.gru.as_ref().map_or([false; 2], |gru| gru.1);
        for (place, index) in range.enumerate() {
            let mut ask = |question: Question| {
                let (guess, at) = (self.gates.ask(question, window, index)?, question as usize);
                let linear = self.classifiers[at].as_ref().map(|classifier| {
                    classifier.log_odds(shared.keys(question, (window, index), guess.into()), guess)
                });
                let neural = advised[at].then(|| advice[place][at]);
                linear.into_iter().chain(neural).reduce(f32::midpoint)
            };
            let (boundary, margin) = if ask(Question::Join).is_some_and(|odds| odds > 0.0) {
                (Boundary::Join, NEVER)
            } else {
                let margin = ask(Question::End).map_or(NEVER, |odds| odds - self.threshold);
                (if margin > 0.0 { Boundary::Sentence } else { Boundary::Token }, margin)
            };
            window.settle(index, boundary, margin);
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.classifiers.iter().flatten().all(Classifier::is_sound)
            && self.gates.0.len() == CONTEXTS
            && self.threshold.is_finite()
    }
}

/// What all questions are answered with.
pub(super) struct Shared<'a> {
    pub(super) features: &'a Features,
    pub(super) lexicon: &'a Lexicon,
    pub(super) keys: Keys,
}

impl<'a> Shared<'a> {
    pub(super) fn new(features: &'a Features, lexicon: &'a Lexicon) -> Self {
        Self { features, lexicon, keys: Keys::default() }
    }

    pub(super) fn keys(&mut self, question: Question, at: (&Window, usize), guess: u32) -> &[u64] {
        self.features.keys(question, at, self.lexicon, guess, &mut self.keys)
    }
}

/// For each context of a boundary, whether joining and ending are worth asking about. Most
/// boundaries lie between two plain words, where in most languages neither is.
#[derive(Clone, Debug)]
pub(super) struct Gates(pub(super) Vec<[bool; 2]>);

fn context(window: &Window, index: usize) -> usize {
    let (piece, next) = (&window.pieces[index], &window.pieces[index + 1]);
    2 * (piece.class as usize * Class::COUNT + next.class as usize) + usize::from(piece.cut.spaced)
}

impl Gates {
    /// Opens the gates that a settled window calls for, and those open in `old`.
    pub(super) fn learn(window: &Window, old: Option<&Self>) -> Self {
        let mut counts = vec![[0usize; 3]; CONTEXTS];
        for (index, piece) in window.pieces.iter().enumerate().filter(|(_, piece)| !piece.is_last) {
            counts[context(window, index)][piece.boundary as usize] += 1;
        }
        let gates = counts.iter().enumerate().map(|(context, &[joins, tokens, ends])| {
            let [join, end] = old.map_or([false; 2], |old| old.0[context]);
            let (all, spaced) = (joins + tokens + ends, context % 2 == 1);
            [join || !spaced || 1000 * joins > all, end || 1000 * ends > all]
        });
        Self(gates.collect())
    }

    /// The guess at the answer, unless the answer is no without asking.
    #[inline]
    pub(super) fn ask(&self, question: Question, window: &Window, index: usize) -> Option<bool> {
        if window.pieces[index].is_last {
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
    let (piece, next) = (&window.pieces[index], &window.pieces[index + 1]);
    let inside_number = |offset: isize| {
        let [before, middle, after] = [-1, 0, 1].map(|step| window.near(index, offset + step));
        before.zip(middle).zip(after).is_some_and(|((before, middle), after)| {
            (before.class, after.class) == (Class::Number, Class::Number)
                && matches!(middle.class, Class::Stop | Class::Pause)
                && !(before.cut.spaced || middle.cut.spaced)
        })
    };
    let repeated = piece.form == next.form && matches!(piece.class, Class::Stop | Class::Symbol);
    !piece.cut.spaced
        && (piece.class.is_word() && next.class.is_word()
            || repeated
            || inside_number(0)
            || inside_number(1))
}

/// Ends a sentence after a stop and any closing marks, unless a small letter or a number follows.
#[inline]
fn guess_end(window: &Window, index: usize) -> bool {
    let (piece, next) = (&window.pieces[index], &window.pieces[index + 1]);
    let stopped = match piece.class {
        Class::Stop => true,
        Class::Closing | Class::Quote => window
            .near(index, -1)
            .is_some_and(|before| before.class == Class::Stop && !before.cut.spaced),
        _ => false,
    };
    stopped
        && match next.class {
            Class::Unspaced => true,
            Class::Upper | Class::Caseless | Class::Opening | Class::Quote => piece.cut.spaced,
            _ => false,
        }
}
