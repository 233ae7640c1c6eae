//! Tells opening marks from closing ones, and finds the stop that closing marks and citations follow.

use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::pretokenize::{Class, Side, Sign};
use crate::tokenizer::window::Window;

/// The most pre-tokens between a stop and the end of its sentence.
const MAX_TRAILING: usize = 28;
/// The most pre-tokens inside the brackets of a citation.
const MAX_CITATION: usize = 12;

/// The side of the bracket or quotation mark at `index`. An apostrophe inside a word has none.
///
/// Languages curl their quotation marks differently, so spacing decides wherever it can.
pub(super) fn side(window: &Window, index: usize) -> Option<Side> {
    let mark = &window.pre_tokens[index];
    match mark.class {
        Class::Opening => return Some(Side::Opening),
        Class::Closing => return Some(Side::Closing),
        Class::Quote => {}
        _ => return None,
    }
    // Quotation marks that touch each other take the same side.
    let is_joined = |step: isize, offset: isize| {
        let near = window.near(index, offset)?;
        let left = if step < 0 { near } else { window.near(index, offset - 1)? };
        left.touches_next().then_some(near)
    };
    let neighbour = |step: isize| {
        let touching = (1..=3).map_while(|distance| is_joined(step, step * distance));
        touching.into_iter().find(|near| near.class != Class::Quote)
    };
    let by_shape = || match mark.appearance.curl {
        None if mark.sign() == Sign::SingleQuote && mark.history.single_quoted => Side::Closing,
        None if mark.sign() == Sign::DoubleQuote && !is_opening_by_count(window, index) => {
            Side::Closing
        }
        curl => curl.unwrap_or(Side::Opening),
    };
    let before = neighbour(-1).filter(|before| before.class != Class::Opening);
    let is_text =
        |after: &&PreToken| !matches!(after.class, Class::Stop | Class::Pause | Class::Closing);
    match (before, neighbour(1).filter(is_text)) {
        (Some(before), Some(after)) if before.class.is_word() && after.class.is_word() => None,
        (Some(before), Some(after)) if before.is_dash() && after.class.is_word() => {
            Some(Side::Opening)
        }
        (Some(before), Some(after)) if after.is_dash() && !before.is_dash() => Some(Side::Closing),
        (Some(_), Some(after)) if after.sign() == Sign::SquareBracket => Some(Side::Closing),
        (Some(_), None) => Some(Side::Closing),
        (None, Some(_)) => Some(Side::Opening),
        _ => Some(by_shape()),
    }
}

/// Whether the straight double quotation mark at `index` opens, as an even number precede it nearby.
fn is_opening_by_count(window: &Window, index: usize) -> bool {
    let before = (1..=MAX_TRAILING as isize).map_while(|back| window.near(index, -back));
    before.filter(|before| before.sign() == Sign::DoubleQuote).count() % 2 == 0
}

/// The index of the last pre-token of the citation that starts at `index`, such as `[2]`, `[note 1]`
/// or `²`. It must touch what precedes it, unless it is a number in brackets inside a line.
pub(super) fn citation_end(window: &Window, index: usize) -> Option<usize> {
    let first = &window.pre_tokens[index];
    let is_numbered = first.sign() == Sign::SquareBracket
        && !first.line.is_first
        && window
            .near(index, 1)
            .is_some_and(|label| label.appearance.ordinal > 0 && label.class == Class::Number);
    window.near(index, -1).filter(|before| before.touches_next() || is_numbered)?;
    match (first.sign(), first.class) {
        (Sign::Superscript, _) => Some(index),
        (Sign::SquareBracket, Class::Opening) => {
            let mut inside = (1..=MAX_CITATION as isize).map_while(|at| window.near(index, at));
            let length = inside.position(|p| p.sign() == Sign::SquareBracket)?;
            Some(index + 1 + length).filter(|&end| window.pre_tokens[end].class == Class::Closing)
        }
        (_, Class::Number) => footnote_end(window, index),
        _ => None,
    }
}

/// The end of footnote numbers that have lost their superscript, as in `schools.2 Both` and `it.3,4 We`.
fn footnote_end(window: &Window, index: usize) -> Option<usize> {
    let word = window.near(index, -2).filter(|word| word.touches_next())?;
    let usage = word.info.usage;
    let is_word = word.is_letters()
        && usage.abbreviation(word.class == Class::Upper).is_none()
        && (word.class == Class::Lower && word.appearance.length > 3
            || usage.is_known_word() && word.appearance.length > 1);
    let is_closed = matches!(word.class, Class::Closing | Class::Quote | Class::Stop);
    let mut end = index;
    while end < index + MAX_CITATION && window.pre_tokens[end].touches_next() {
        let (link, number) = (window.near(end, 1)?, window.near(end, 2)?);
        let is_link = link.class == Class::Pause || link.is_dash();
        (is_link && link.touches_next() && number.class == Class::Number).then_some(())?;
        end += 2;
    }
    let is_footnote = (is_word || is_closed && window.pre_tokens[index - 1].class != Class::Stop)
        && window.pre_tokens[index].appearance.ordinal > 0
        && window.near(end, 1).is_none_or(|next| next.class == Class::Upper);
    is_footnote.then_some(end)
}

/// A stop, and what trails it up to a boundary.
#[derive(Clone, Copy)]
pub(super) struct TrailedStop {
    /// The index of the stop.
    pub(super) stop: usize,
    pub(super) has_quote: bool,
    pub(super) has_bracket: bool,
    /// Whether the boundary lies inside a citation.
    pub(super) is_unfinished: bool,
}

/// The nearest stop at or before `index`, if only closing marks and citations lie between the two.
pub(super) fn trailed_stop(window: &Window, index: usize) -> Option<TrailedStop> {
    let reach = usize::from(window.pre_tokens[index].history.position).min(MAX_TRAILING);
    let stop = (index - reach..=index).rfind(|&at| window.pre_tokens[at].class == Class::Stop)?;
    let mut found =
        TrailedStop { stop, has_quote: false, has_bracket: false, is_unfinished: false };
    let mut next = stop + 1;
    while next <= index {
        if side(window, next) == Some(Side::Closing) {
            let is_quote = window.pre_tokens[next].class == Class::Quote;
            *(if is_quote { &mut found.has_quote } else { &mut found.has_bracket }) = true;
            next += 1;
        } else {
            next = citation_end(window, next)? + 1;
        }
    }
    Some(TrailedStop { is_unfinished: next > index + 1, ..found })
}

/// The index of the first pre-token after `index` that is no opening mark, if it is near.
pub(super) fn next_word(window: &Window, index: usize) -> Option<usize> {
    let following = (1..=4).map_while(|at| window.near(index, at).map(|_| index + at as usize));
    following.into_iter().find(|&at| side(window, at) != Some(Side::Opening))
}
