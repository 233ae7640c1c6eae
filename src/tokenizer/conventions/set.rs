//! The set of conventions that a tokenizer follows, and the history that they read.

use super::lists::marker_at;
use super::quotes::side;
use super::table::{Convention, ENDS, JOINS};
use crate::tokenizer::pre_token::Boundary;
use crate::tokenizer::pretokenize::{Class, Side, Sign};
use crate::tokenizer::window::Window;

/// A set of conventions, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::tokenizer) struct Conventions(pub(in crate::tokenizer) u64);

impl Conventions {
    pub(in crate::tokenizer) fn insert(&mut self, convention: &Convention) {
        self.0 |= 1 << convention.bit;
    }

    /// The answer of the first of `conventions` that is in this set and applies after the pre-token `index`.
    #[inline]
    pub(in crate::tokenizer) fn answer(
        self,
        conventions: &[Convention],
        window: &Window,
        index: usize,
    ) -> Option<bool> {
        let mut followed = conventions.iter().filter(|it| self.0 >> it.bit & 1 == 1);
        followed.find(|it| (it.applies)(window, index)).map(|it| it.answer)
    }
}

/// The conventions on tokens that can apply after the pre-token `index`.
#[inline]
pub(in crate::tokenizer) fn on_tokens(window: &Window, index: usize) -> &'static [Convention] {
    if window.pre_tokens[index].touches_next() { &JOINS } else { &[] }
}

/// The conventions on sentences that can apply after the pre-token `index`. Most boundaries lie between a
/// word and a small letter, where none does.
#[inline]
pub(in crate::tokenizer) fn on_sentences(window: &Window, index: usize) -> &'static [Convention] {
    let left = &window.pre_tokens[index];
    let can_apply = !left.is_last
        && match left.class {
            Class::Lower | Class::Upper => window.pre_tokens[index + 1].class == Class::Upper,
            Class::Caseless | Class::Unspaced => false,
            Class::Number => window.near(index, -1).is_some_and(|before| !before.class.is_word()),
            _ => true,
        };
    if can_apply { &ENDS } else { &[] }
}

/// Labels the boundary after `index`, and records in the history the list items and single quotation
/// marks that the conventions need to know of.
#[inline]
pub(in crate::tokenizer) fn label(
    window: &mut Window,
    index: usize,
    boundary: Boundary,
    end_log_odds: f32,
) {
    let pre_token = &window.pre_tokens[index];
    let is_token = pre_token.history.pieces == 1 && boundary != Boundary::Join;
    let is_quote = is_token && pre_token.sign() == Sign::SingleQuote;
    let side = is_quote.then(|| side(window, index)).flatten();
    if pre_token.history.position == 0
        && let Some(marker) = marker_at(window, index)
    {
        let pre_token = &mut window.pre_tokens[index];
        pre_token.history.item = Some(marker);
        pre_token.history.is_item = pre_token.line.is_first && !marker.may_be_initial();
    }
    window.label(index, boundary, end_log_odds);
    if let Some(side) = side.filter(|_| !window.pre_tokens[index].is_last) {
        window.pre_tokens[index + 1].history.single_quoted = side == Side::Opening;
    }
}
