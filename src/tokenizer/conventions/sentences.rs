//! The conditions of the conventions on sentences. Each is about the boundary after the pre-token `index`.

use super::abbreviations::{Abbreviated, abbreviated, continues, is_sentence_start};
use super::lists::{MAX_MARKER, marker_at};
use super::quotes::{citation_end, next_word, side, trailed_stop};
use crate::hash;
use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::pretokenize::{Class, Side, Sign};
use crate::tokenizer::usage::Case;
use crate::tokenizer::window::{CONTEXT, Window};

/// Whether the sentence so far is only the marker of a list item, or a part of it.
pub(super) fn follows_marker(window: &Window, index: usize) -> bool {
    let position = usize::from(window.pre_tokens[index].history.position);
    position < MAX_MARKER
        && marker_at(window, index - position).is_some_and(|marker| position < marker.length.into())
}

/// Whether a mark comes next that cannot start a sentence, or an opening mark precedes.
pub(super) fn precedes_closing(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    let is_in_stops = left.class == Class::Stop
        && right.class == Class::Stop
        && (left.touches_next() || left.sign() == Sign::Period && right.span.spaced);
    is_in_stops
        || right.class == Class::Pause && (left.touches_next() || right.span.spaced)
        || side(window, index + 1) == Some(Side::Closing)
        || side(window, index) == Some(Side::Opening)
}

pub(super) fn follows_function_word(window: &Window, index: usize) -> bool {
    let left = &window.pre_tokens[index];
    left.class == Class::Lower && left.info.has_tag(&["DET", "CCONJ"])
}

/// Whether the boundary lies inside the line of an item of a list, and follows no stop.
pub(super) fn is_in_item(window: &Window, index: usize) -> bool {
    let left = &window.pre_tokens[index];
    left.history.is_item && !left.line.is_last && trailed_stop(window, index).is_none()
}

/// Whether the boundary lies between two words of a line whose ordinary words have capitals, as a heading's do.
pub(super) fn is_in_heading(window: &Window, index: usize) -> bool {
    const MAX_WORDS: usize = 20;
    let left = &window.pre_tokens[index];
    let position = usize::from(left.history.position);
    if !left.is_letters()
        || left.line.is_last
        || position > MAX_WORDS
        || !window.pre_tokens[index - position].line.is_first
    {
        return false;
    }
    let after = (1..MAX_WORDS as isize).map_while(|offset| window.near(index, offset));
    let Some(rest) = after.into_iter().position(|p| p.line.is_last) else { return false };
    let line = &window.pre_tokens[index - position..=index + 1 + rest];
    let is_ordinary = |p: &&PreToken| {
        p.class == Class::Upper && p.info.case() != Case::Upper && p.info.usage.is_known_word()
    };
    line.iter().filter(is_ordinary).count() >= 4
        && line[..line.len() - 1].iter().all(|p| {
            p.class != Class::Stop && (p.class != Class::Lower || p.appearance.length <= 4)
        })
}

pub(super) fn is_in_title(window: &Window, index: usize) -> bool {
    window.pre_tokens[index].sign() == Sign::TitleBracket
        || is_enclosed(window, index, Sign::TitleBracket)
}

pub(super) fn is_in_brackets(window: &Window, index: usize) -> bool {
    is_enclosed(window, index, Sign::RoundBracket)
}

/// Whether brackets of this `sign` enclose the boundary, and were opened inside the sentence.
fn is_enclosed(window: &Window, index: usize, sign: Sign) -> bool {
    let history = &window.pre_tokens[index].history;
    if history.brackets == 0 {
        return false;
    }
    let reach = usize::from(history.position).min(CONTEXT - 1);
    let before = (index - reach..=index).rfind(|&at| window.pre_tokens[at].sign() == sign);
    let mut after = (1..CONTEXT as isize).map_while(|offset| window.near(index, offset));
    before.map(|at| &window.pre_tokens[at]).is_some_and(|opening| {
        opening.class == Class::Opening
            && (opening.history.position > 0 || sign == Sign::TitleBracket)
    }) && after.find(|p| p.sign() == sign).is_some_and(|p| p.class == Class::Closing)
}

pub(super) fn follows_known_abbreviation(window: &Window, index: usize) -> bool {
    follows_abbreviation(window, index, false)
}

pub(super) fn follows_guessed_abbreviation(window: &Window, index: usize) -> bool {
    follows_abbreviation(window, index, true)
}

/// Whether the sentence continues after an abbreviation, which `is_guessed` from its spelling or else known.
fn follows_abbreviation(window: &Window, index: usize, is_guessed: bool) -> bool {
    let left = &window.pre_tokens[index];
    let is_closed =
        matches!(left.class, Class::Closing | Class::Quote) && left.history.position > 0;
    let is_continued = window.pre_tokens[index + 1].class == Class::Lower;
    abbreviated(window, index - usize::from(is_closed)).is_some_and(|kind| {
        (kind == Abbreviated::Guessed) == is_guessed
            && if is_closed { is_continued } else { continues(window, index, kind) }
    })
}

/// Whether a citation after a stop comes next, or is under way.
pub(super) fn precedes_citation(window: &Window, index: usize) -> bool {
    trailed_stop(window, index)
        .is_some_and(|stop| stop.is_unfinished || citation_end(window, index + 1).is_some())
}

/// Whether a numbered item starts inside a line, after a stop or a colon.
pub(super) fn precedes_marker(window: &Window, index: usize) -> bool {
    let left = &window.pre_tokens[index];
    if !left.span.spaced || left.class != Class::Stop && left.sign() != Sign::Colon {
        return false;
    }
    let Some(marker) = marker_at(window, index + 1).filter(|marker| marker.is_numbered()) else {
        return false;
    };
    let text = window.near(index + 1, marker.length.into());
    left.class == Class::Stop && left.history.item.is_some_and(|item| marker.follows(item))
        || marker.is_first() && text.is_some_and(|text| text.class == Class::Upper)
}

/// Whether a period is followed by a word whose capital shows the start of a sentence.
pub(super) fn precedes_capital(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    // A name such as `U.S. Post Office` can go on with any word but a function word.
    let is_abbreviated = match abbreviated(window, index) {
        Some(Abbreviated::Initial) if left.history.pieces <= 2 => {
            continues(window, index, Abbreviated::Initial)
        }
        kind => kind.is_some() || left.history.pieces > 1,
    };
    left.sign() == Sign::Period
        && left.span.spaced
        && (!is_abbreviated || right.info.is_function_word() && right.appearance.length > 1)
        && window.near(index, -1).is_some_and(|before| before.class != Class::Stop)
        && is_sentence_start(window, index + 1)
}

/// Whether closing marks or citations follow a stop, and then a space and a capital, or a letter of a
/// script without capitals.
pub(super) fn follows_enclosed_stop(window: &Window, index: usize) -> bool {
    let trailed =
        trailed_stop(window, index).filter(|stop| stop.stop < index && !stop.is_unfinished);
    let Some((stop, next)) = trailed.zip(next_word(window, index)) else { return false };
    let is_final = !stop.has_bracket && abbreviated(window, stop.stop).is_none();
    match window.pre_tokens[next].class {
        Class::Upper => {
            window.pre_tokens[index].span.spaced && (is_final || is_sentence_start(window, next))
        }
        // A question or an exclamation may be followed by who spoke it, and no small letter shows that here.
        Class::Caseless | Class::Unspaced => {
            let mark = &window.pre_tokens[stop.stop];
            is_final
                && mark.sign() == Sign::Terminal
                && ![hash::symbol("!"), hash::symbol("?")].contains(&mark.form)
        }
        _ => false,
    }
}

/// Whether a stop that has no other use precedes, outside quotation marks and brackets.
pub(super) fn follows_terminal(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    // A mark that was never closed must not join all later sentences.
    let is_closed_soon = || {
        let mut after = (1..CONTEXT as isize).map_while(|offset| window.near(index, offset));
        after.any(|p| matches!(p.class, Class::Closing | Class::Quote))
    };
    left.sign() == Sign::Terminal
        && !((left.history.brackets > 0 || left.history.quoted) && is_closed_soon())
        && right.class != Class::Stop
        && !(right.class == Class::Number && is_verse_number(window, index + 1))
}

/// Whether a capital follows the question mark of Greek, which is the semicolon of other scripts.
pub(super) fn follows_greek_question_mark(window: &Window, index: usize) -> bool {
    window.pre_tokens[index].sign() == Sign::Semicolon
        && window
            .near(index, -1)
            .is_some_and(|word| word.appearance.is_greek && word.appearance.length > 1)
        && window.pre_tokens[index + 1].class == Class::Upper
}

/// Whether the number at `index` stands between two stops, as in `॥ १२ ॥`.
fn is_verse_number(window: &Window, index: usize) -> bool {
    window.near(index, 1).is_some_and(|next| next.sign() == Sign::Terminal)
}
