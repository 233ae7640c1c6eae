//! A pre-token with all that is known of it, and of the token and the sentence that lead up to it.

use super::lexicon::{TokenInfo, TokenLexicon};
use super::pretokenize::{Appearance, Class, PreTokenSpan, Sign};
use super::usage::Abbreviation;

/// What follows a pre-token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Boundary {
    Join,
    Token,
    Sentence,
}

/// The token and the sentence up to a pre-token, according to the labels so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    /// The token's key in the lexicon.
    pub(super) token: u32,
    /// The number of pre-tokens in the token so far.
    pub(super) pieces: u16,
    /// The number of tokens in the sentence so far.
    pub(super) length: u16,
    /// The number of pre-tokens in the sentence before this one.
    pub(super) position: u16,
    pub(super) verbs: u8,
    pub(super) brackets: u8,
    /// Whether a double quotation mark is open.
    pub(super) quoted: bool,
    /// Whether a single quotation mark is open in the paragraph, before this pre-token.
    pub(super) single_quoted: bool,
    /// Whether the first word of the sentence has a capital. It is `None` before that word.
    pub(super) has_capital: Option<bool>,
    /// The form of the sentence's first pre-token.
    pub(super) first: u32,
    /// The marker of the paragraph's latest list item.
    pub(super) item: Option<Marker>,
    /// Whether the sentence is an item that starts its line.
    pub(super) is_item: bool,
}

/// What starts an item of a list: a bullet, or a label such as `2.`, `b)` or `(iv)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marker {
    /// The class of its label or bullet.
    pub(super) class: Class,
    /// What follows the label: a period, a bracket, a colon or a dash.
    pub(super) closer: Sign,
    /// The values of the label, as in [`Appearance`]. A bullet has none.
    pub(super) ordinal: u16,
    pub(super) roman: u8,
    /// The number of its pre-tokens.
    pub(super) length: u8,
}

/// Where a pre-token lies in its line. Lengths count characters.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LinePosition {
    /// The length of the line up to the end of the pre-token.
    pub(super) column: u16,
    /// The length of the paragraph's line before this one, or 0.
    pub(super) previous: u16,
    pub(super) is_first: bool,
    pub(super) is_last: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PreToken {
    pub(super) span: PreTokenSpan,
    /// The hash of the normalized form in lower case.
    pub(super) form: u32,
    pub(super) class: Class,
    pub(super) info: TokenInfo,
    /// The known abbreviation with inner periods or hyphens that it ends, as *g* ends *e.g*.
    pub(super) dotted: Option<Abbreviation>,
    pub(super) appearance: Appearance,
    pub(super) line: LinePosition,
    /// The number of its paragraph. No template reads beyond the paragraph.
    pub(super) paragraph: u32,
    pub(super) starts_chunk: bool,
    /// Whether it ends its paragraph.
    pub(super) is_last: bool,
    pub(super) boundary: Boundary,
    /// The log-odds that a sentence ends here, less the segmenter's threshold.
    pub(super) end_log_odds: f32,
    pub(super) history: History,
}

impl PreToken {
    #[inline]
    pub(super) fn sign(&self) -> Sign {
        self.appearance.sign
    }

    /// Whether it is a run of letters of a script that has spaces.
    #[inline]
    pub(super) fn is_letters(&self) -> bool {
        matches!(self.class, Class::Lower | Class::Upper | Class::Caseless)
    }

    pub(super) fn is_dash(&self) -> bool {
        matches!(self.sign(), Sign::Hyphen | Sign::Dash)
    }

    /// Whether the next pre-token follows without a space.
    #[inline]
    pub(super) fn touches_next(&self) -> bool {
        !self.span.spaced && !self.is_last
    }

    /// Sets the history of this pre-token, which follows `before` or else starts a sentence.
    #[inline]
    pub(super) fn set_history(&mut self, before: Option<&PreToken>) {
        let (token, first) = (self.form, self.form);
        let fresh = History { token, pieces: 1, length: 1, first, ..History::default() };
        let mut history = match before.map(|pre_token| (pre_token.boundary, pre_token.history)) {
            None => fresh,
            Some((Boundary::Sentence, _)) if before.is_some_and(|before| before.is_last) => fresh,
            Some((Boundary::Sentence, History { item, single_quoted, .. })) => {
                History { item, single_quoted, ..fresh }
            }
            Some((Boundary::Token, past)) => {
                History { token, pieces: 1, length: past.length.saturating_add(1), ..past }
            }
            Some((Boundary::Join, past)) => {
                let token = TokenLexicon::extend(past.token, self.form);
                History { token, pieces: past.pieces + 1, ..past }
            }
        };
        let in_sentence = before.filter(|before| before.boundary != Boundary::Sentence);
        history.position =
            in_sentence.map_or(0, |before| before.history.position.saturating_add(1));
        if history.has_capital.is_none() && self.is_letters() {
            history.has_capital = Some(self.class == Class::Upper);
        }
        history.verbs = history.verbs.saturating_add(self.info.is_finite().into());
        match self.class {
            Class::Opening => history.brackets = history.brackets.saturating_add(1),
            Class::Closing => history.brackets = history.brackets.saturating_sub(1),
            Class::Quote if self.sign() == Sign::DoubleQuote => history.quoted ^= true,
            _ => {}
        }
        self.history = history;
    }
}
