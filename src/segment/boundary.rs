//! Labels each boundary between pre-tokens: inside a token, between tokens, or between sentences.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::classifier::Classifier;
use super::features::{Features, Question};
use super::lexicon::Lexicon;
use super::window::{Boundary, Class, Window};
use crate::template::Keys;

/// The margin of a boundary at which training saw next to no sentence end.
pub(super) const NEVER: f32 = -20.0;
const CONTEXTS: usize = 2 * Class::COUNT * Class::COUNT;

/// A kind of model that labels boundaries. All else in the tokenizer is common to them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Decider {
    Linear(Linear),
}

impl Decider {
    /// Settles the pieces in `range`, in order. Unless the text ends sooner, the window holds
    /// [`super::window::REACH`] more pieces on either side.
    pub(super) fn decide(&self, window: &mut Window, range: Range<usize>, shared: &mut Shared) {
        match self {
            Self::Linear(linear) => range.for_each(|index| linear.decide(window, index, shared)),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let Self::Linear(Linear { join, end, gates, threshold }) = self;
        join.is_sound() && end.is_sound() && gates.0.len() == CONTEXTS && threshold.is_finite()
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Linear {
    pub(super) join: Classifier,
    pub(super) end: Classifier,
    pub(super) gates: Gates,
    /// The log-odds above which a sentence ends.
    pub(super) threshold: f32,
}

impl Linear {
    fn decide(&self, window: &mut Window, index: usize, shared: &mut Shared) {
        let mut ask = |question, classifier: &Classifier| {
            let guess = self.gates.ask(question, window, index)?;
            Some(classifier.log_odds(shared.keys(question, (window, index), guess.into()), guess))
        };
        if ask(Question::Join, &self.join).is_some_and(|odds| odds > 0.0) {
            return window.settle(index, Boundary::Join, NEVER);
        }
        let margin = ask(Question::End, &self.end).map_or(NEVER, |odds| odds - self.threshold);
        window.settle(
            index,
            if margin > 0.0 { Boundary::Sentence } else { Boundary::Token },
            margin,
        );
    }
}

/// For each context of a boundary, whether joining and ending are worth asking about. Most
/// boundaries lie between two plain words, where in most languages neither is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Gates(Vec<[bool; 2]>);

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
