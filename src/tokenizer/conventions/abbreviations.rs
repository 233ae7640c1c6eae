//! Recognises abbreviations and initials, and judges whether a sentence continues after one.

use super::quotes::next_word;
use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::pretokenize::{Class, Sign};
use crate::tokenizer::usage::{Abbreviation, Case, Usage};
use crate::tokenizer::window::Window;

/// The most letters in an abbreviation that is guessed from its spelling.
const MAX_GUESSED: u8 = 4;

/// What the word before a period is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Abbreviated {
    Title,
    Plain,
    Initial,
    /// It is not known as an abbreviation, but looks like one.
    Guessed,
}

/// The word that the period at `period` touches, unless that is the end of a longer word such as `don't`.
fn word_before<'a>(window: &'a Window, period: usize) -> Option<&'a PreToken> {
    let word = window.near(period, -1).filter(|word| word.is_letters() && word.touches_next())?;
    let is_elided = window.near(period, -3).is_some_and(|p| p.is_letters() && p.touches_next());
    let is_inside = window.near(period, -2).is_some_and(|before| {
        before.touches_next()
            && (before.class == Class::Number
                || before.sign() == Sign::SingleQuote && is_elided && word.class != Class::Upper
                || before.sign() == Sign::None && before.class == Class::Symbol)
    });
    (!is_inside).then_some(word)
}

/// Whether the period at `period` lies between letters as in `e.g.` and `Ph.D.`, with another after them.
pub(super) fn is_inner_period(window: &Window, period: usize) -> bool {
    let is_short = |p: &PreToken| p.is_letters() && p.appearance.length <= 2 && p.touches_next();
    let mark = &window.pre_tokens[period];
    mark.sign() == Sign::Period
        && mark.touches_next()
        && window.near(period, -1).zip(window.near(period, 1)).is_some_and(|(before, after)| {
            is_short(before)
                && is_short(after)
                && before.appearance.length.min(after.appearance.length) == 1
        })
        && window.near(period, 2).is_some_and(|last| last.sign() == Sign::Period)
}

/// Whether a number follows the period at `period`: digits, a Roman numeral, or a label such as `S3`.
fn precedes_number(window: &Window, period: usize) -> bool {
    window.near(period, 1).is_some_and(|next| {
        let has_digits =
            next.touches_next() && window.near(period, 2).is_some_and(|p| p.class == Class::Number);
        next.class == Class::Number
            || next.class == Class::Upper
                && (has_digits || next.appearance.is_all_caps && next.appearance.roman > 0)
    })
}

/// What kind of abbreviation ends with the pre-token `period`, if that is a period.
pub(super) fn abbreviated(window: &Window, period: usize) -> Option<Abbreviated> {
    let mark = &window.pre_tokens[period];
    let is_ellipsis =
        || mark.touches_next() && window.pre_tokens[period + 1].sign() == Sign::Period;
    if mark.sign() != Sign::Period || window.near(period, 1).is_some() && is_ellipsis() {
        return None;
    }
    let word = word_before(window, period)?;
    let is_capitalized = word.class == Class::Upper;
    let is_dotted = window.near(period, -2).is_some() && is_inner_period(window, period - 2);
    let is_initial = is_capitalized && word.appearance.length == 1;
    let alone = word.info.usage.abbreviation(is_capitalized).filter(|_| !is_initial && !is_dotted);
    match word.dotted.or(alone) {
        Some(Abbreviation::Title) => Some(Abbreviated::Title),
        Some(Abbreviation::Plain) => Some(Abbreviated::Plain),
        Some(Abbreviation::BeforeNumber) => {
            precedes_number(window, period).then_some(Abbreviated::Plain)
        }
        None if is_initial => {
            let follows_lower = window.near(period, -2).is_some_and(|p| p.class == Class::Lower);
            (!(follows_lower && word.info.has_tag(&["PRON"]))).then_some(Abbreviated::Initial)
        }
        None if is_dotted => Some(Abbreviated::Plain),
        None => looks_abbreviated(window, period, word).then_some(Abbreviated::Guessed),
    }
}

/// Whether the `word` before `period` has the spelling of an abbreviation.
fn looks_abbreviated(window: &Window, period: usize, word: &PreToken) -> bool {
    let (usage, appearance) = (word.info.usage, word.appearance);
    let is_before_number = precedes_number(window, period);
    // An ordinal such as Hungarian `IV. Béla`, or a title, does not follow a name as `Henry IV.` does.
    let follows_name =
        window.near(period, -2).is_some_and(|p| p.class == Class::Upper && p.history.position > 0);
    let is_short = !usage.is_known_word() && appearance.length <= MAX_GUESSED;
    match word.class {
        Class::Caseless => appearance.is_one_letter && !usage.has(Usage::WORD),
        Class::Lower if appearance.is_one_letter => {
            is_before_number || !word.info.is_function_word()
        }
        Class::Lower => {
            is_short
                && (appearance.lacks_vowels || is_before_number && usage.has(Usage::WORD_START))
        }
        _ if appearance.is_all_caps => appearance.roman > 0 && !follows_name,
        _ if appearance.lacks_vowels => appearance.length <= MAX_GUESSED,
        _ => {
            let is_like_title = appearance.length < MAX_GUESSED && !follows_name;
            is_short && (is_before_number || is_like_title || usage.has(Usage::WORD_START))
        }
    }
}

/// Whether the word at `index` has a capital that only the start of a sentence would give it.
pub(super) fn is_sentence_start(window: &Window, index: usize) -> bool {
    let word = &window.pre_tokens[index];
    let is_label = word.appearance.length == 1
        && word.touches_next()
        && window
            .near(index, 1)
            .is_some_and(|next| next.sign() == Sign::Period || next.class == Class::Number);
    word.class == Class::Upper
        && !word.appearance.is_all_caps
        && !is_label
        && (word.info.is_function_word() || word.info.case() == Case::Lower)
}

/// Whether the sentence certainly continues after the abbreviation of this `kind` that ends at `period`.
pub(super) fn continues(window: &Window, period: usize, kind: Abbreviated) -> bool {
    let Some(index) = next_word(window, period) else { return false };
    let next = &window.pre_tokens[index];
    let starts_sentence = is_sentence_start(window, index);
    match (kind, next.class) {
        // A title can be another abbreviation too, as *St.* is for both *Saint* and *Street*.
        (Abbreviated::Title, Class::Upper) => {
            !(starts_sentence && next.info.has_tag(&["DET", "PRON", "CCONJ"]))
        }
        (Abbreviated::Title, _) => true,
        (Abbreviated::Initial, Class::Upper) => {
            !starts_sentence || is_surname(window, period, index)
        }
        (_, Class::Upper) => {
            precedes_number(window, period) || !starts_sentence && next.info.case() != Case::Mixed
        }
        (
            _,
            Class::Lower
            | Class::Caseless
            | Class::Number
            | Class::Pause
            | Class::Closing
            | Class::Stop,
        ) => true,
        _ => false,
    }
}

/// Whether the ordinary word at `index` is a surname after the initial that ends at `period`. In
/// `vitamin C. Doctors`, the letter belongs to the noun before it instead.
fn is_surname(window: &Window, period: usize, index: usize) -> bool {
    let is_noun = |word: &PreToken| word.class == Class::Lower && !word.info.is_function_word();
    let info = window.pre_tokens[index].info;
    let is_last = window.near(index, 1).is_some_and(|next| next.class == Class::Stop);
    let is_opener = info.is_function_word() && !info.has_tag(&["AUX"]) || info.has_tag(&["ADV"]);
    !is_opener && (is_last || !window.near(period, -2).is_some_and(is_noun))
}
