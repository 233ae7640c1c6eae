//! The conditions under which a sentence goes on after a stop, because of what follows: a small letter, or
//! the words that say who spoke. Each is about the boundary after the pre-token `index`.

use super::abbreviations::{abbreviated, is_sentence_start};
use super::quotes::trailed_stop;
use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::pretokenize::{Class, Sign};
use crate::tokenizer::usage::Usage;
use crate::tokenizer::window::Window;

/// The most pre-tokens in the name of a speaker.
const MAX_NAME: isize = 5;

/// Whether a question or an exclamation is a part of a longer sentence. That is so if a small letter
/// follows its closing mark or a dash, or if a name and a verb follow as in `"Why?" Anna asked.`
pub(super) fn precedes_speech_tag(window: &Window, index: usize) -> bool {
    let Some(stop) = trailed_stop(window, index) else { return false };
    if !matches!(window.pre_tokens[stop.stop].sign(), Sign::QuestionOrExclamation | Sign::Ellipsis)
    {
        return false;
    }
    let next = &window.pre_tokens[index + 1];
    if next.is_dash() {
        let is_cased =
            next.span.spaced && window.pre_tokens[index].history.has_capital == Some(true);
        return is_cased && window.near(index, 2).is_some_and(|word| word.class == Class::Lower);
    }
    stop.stop < index
        && (next.class == Class::Lower || stop.has_quote && is_speech_tag(window, index + 1))
}

/// Whether a name starts at `start`, and a verb that reports speech follows it.
fn is_speech_tag(window: &Window, start: usize) -> bool {
    let is_in_name = |offset: &isize| {
        window.near(start, *offset).is_some_and(|word| {
            word.class == Class::Upper || abbreviated(window, start + *offset as usize).is_some()
        })
    };
    let length = (0..MAX_NAME).take_while(is_in_name).count() as isize;
    let is_verb = |word: &&PreToken| word.class == Class::Lower && !word.info.is_function_word();
    let Some(verb) = window.near(start, length).filter(is_verb).filter(|_| length > 0) else {
        return false;
    };
    let is_last = window
        .near(start, length + 1)
        .is_some_and(|p| matches!(p.class, Class::Stop | Class::Pause));
    // A pronoun such as English `I` has its capital anywhere.
    let first = &window.pre_tokens[start];
    let is_name = !is_sentence_start(window, start) || first.appearance.length == 1;
    match verb.info.usage {
        usage if usage.has(Usage::REPORTING) => {
            is_name || is_last && !first.info.has_tag(&["PRON", "DET"])
        }
        // Only plain text can show that a verb reports no speech.
        usage => is_name && is_last && !usage.has(Usage::ATTESTED),
    }
}

/// Whether a small letter follows, although the writer gave the sentence a capital.
fn precedes_lower(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    right.class == Class::Lower && left.history.has_capital == Some(true) && left.span.spaced
}

/// Whether such a letter follows a stop of this `sign` and any closing marks. Three periods count as an
/// ellipsis, with or without spaces.
fn precedes_lower_after(window: &Window, index: usize, sign: Sign) -> bool {
    precedes_lower(window, index)
        && trailed_stop(window, index).map(|trailed| trailed.stop).is_some_and(|stop| {
            let is_period =
                |offset| window.near(stop, offset).is_some_and(|p| p.sign() == Sign::Period);
            sign == if (-2..=0).all(is_period) {
                Sign::Ellipsis
            } else {
                window.pre_tokens[stop].sign()
            }
        })
}

pub(super) fn precedes_lower_after_ellipsis(window: &Window, index: usize) -> bool {
    precedes_lower_after(window, index, Sign::Ellipsis)
}

pub(super) fn precedes_lower_after_period(window: &Window, index: usize) -> bool {
    precedes_lower_after(window, index, Sign::Period)
}

pub(super) fn precedes_lower_after_exclamation(window: &Window, index: usize) -> bool {
    precedes_lower_after(window, index, Sign::QuestionOrExclamation)
}

pub(super) fn precedes_lower_in_quotation(window: &Window, index: usize) -> bool {
    let history = &window.pre_tokens[index].history;
    (history.quoted || history.single_quoted) && precedes_lower_after_exclamation(window, index)
}

pub(super) fn precedes_lower_after_semicolon(window: &Window, index: usize) -> bool {
    window.pre_tokens[index].sign() == Sign::Semicolon && precedes_lower(window, index)
}
