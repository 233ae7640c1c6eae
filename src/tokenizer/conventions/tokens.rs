//! The conditions of the conventions on tokens. Each is about the boundary after the pre-token `index`,
//! which touches the next one.

use super::abbreviations::{
    Abbreviated, abbreviated, continues, is_inner_period, is_sentence_start,
};
use super::quotes::{citation_end, next_word, side, trailed_stop};
use crate::tokenizer::pre_token::{Boundary, PreToken};
use crate::tokenizer::pretokenize::{Bond, Class, Side, Sign};
use crate::tokenizer::usage::Usage;
use crate::tokenizer::window::{CONTEXT, Window};

pub(super) fn is_in_pattern(window: &Window, index: usize) -> bool {
    window.pre_tokens[index].span.bond == Bond::Sure
}

pub(super) fn is_in_number_or_identifier(window: &Window, index: usize) -> bool {
    window.pre_tokens[index].span.bond == Bond::Likely
}

/// Whether digits follow letters that start with a capital.
pub(super) fn is_in_code(window: &Window, index: usize) -> bool {
    window.pre_tokens[index].class == Class::Upper
        && window.pre_tokens[index + 1].class == Class::Number
}

/// Whether one of the first capitals of the alphabet follows a small number, as in the label of a figure.
pub(super) fn is_in_label(window: &Window, index: usize) -> bool {
    let (number, letter) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    (number.class, letter.class) == (Class::Number, Class::Upper)
        && number.appearance.length <= 2
        && (1..=5).contains(&letter.appearance.ordinal)
}

/// Whether the boundary lies beside the slash between a digit and a larger number.
pub(super) fn is_in_fraction(window: &Window, index: usize) -> bool {
    let slash = if window.pre_tokens[index].class == Class::Number { index + 1 } else { index };
    let number = |offset| {
        let part = window.near(slash, offset).filter(|part| part.class == Class::Number)?;
        Some(part.appearance.ordinal)
    };
    window.pre_tokens[slash].sign() == Sign::Slash
        && window.pre_tokens[slash].touches_next()
        && number(-1)
            .zip(number(1))
            .is_some_and(|(above, below)| (1..below.min(10)).contains(&above))
        && window.pre_tokens[slash - 1].touches_next()
}

/// The words before and after the last period of what may be a domain or the name of a file, unless the
/// first is an abbreviation.
fn name_parts<'a>(window: &'a Window, index: usize) -> Option<[&'a PreToken; 2]> {
    let bonds = (0..CONTEXT as isize - 1).map_while(|offset| window.near(index, offset));
    let period = index + bonds.take_while(|p| p.span.bond == Bond::Name).count().checked_sub(1)?;
    let (word, ending) = (window.near(period, -1)?, window.near(period, 1)?);
    let is_abbreviated = word.is_letters() && word.appearance.length == 1
        || word.info.usage.abbreviation(word.class == Class::Upper).is_some();
    (!is_abbreviated).then_some([word, ending])
}

/// Whether the boundary lies in a name whose ending is short, and which is not two words as `home.it` is.
pub(super) fn is_in_name(window: &Window, index: usize) -> bool {
    name_parts(window, index).is_some_and(|[word, ending]| {
        let is_word = |p: &PreToken| p.info.usage.has(Usage::WORD);
        let may_be_ending = !is_word(ending) || ending.info.has_tag(&["NOUN", "PROPN", "X", "SYM"]);
        ending.appearance.length <= 4 && (may_be_ending || !is_word(word))
    })
}

/// Whether the boundary lies in any other such name. A writer who gave the sentence a capital would give one
/// to the next sentence too.
pub(super) fn is_in_dotted_words(window: &Window, index: usize) -> bool {
    let may_be_ending = |[_, ending]: [&PreToken; 2]| {
        ending.appearance.length == 2 || !ending.info.is_function_word()
    };
    window.pre_tokens[index].history.has_capital == Some(true)
        && name_parts(window, index).is_some_and(may_be_ending)
}

/// Whether a domain, a path, a date or a version is followed by punctuation, or touches a script without spaces.
pub(super) fn borders_pattern(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    let is_inside = |p: &PreToken| matches!(p.span.bond, Bond::Sure | Bond::Name);
    match right.class {
        _ if left.class == Class::Unspaced => is_inside(right),
        // Some languages end a date or the number of a section with a period.
        Class::Stop
            if left.class == Class::Number
                && window.near(index, 2).is_some_and(|p| p.class == Class::Lower) =>
        {
            false
        }
        Class::Stop | Class::Pause | Class::Closing | Class::Unspaced => window
            .near(index, -1)
            .is_some_and(|before| is_inside(before) && before.boundary == Boundary::Join),
        _ => false,
    }
}

/// Whether the boundary lies inside `e.g.` or `U.S.`, before the last period.
pub(super) fn is_in_dotted_letters(window: &Window, index: usize) -> bool {
    is_inner_period(window, index) || is_inner_period(window, index + 1)
}

/// Whether the next pre-token is the period of an abbreviation, and the sentence continues after it.
pub(super) fn precedes_abbreviation_period(window: &Window, index: usize) -> bool {
    abbreviated(window, index + 1).is_some_and(|kind| continues(window, index + 1, kind))
}

/// Whether the next pre-token is a period that ends a sentence, and belongs to no abbreviation.
pub(super) fn precedes_final_period(window: &Window, index: usize) -> bool {
    let (word, period) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    if period.sign() != Sign::Period || !period.span.spaced || !word.class.is_word() {
        return false;
    }
    let kind = abbreviated(window, index + 1);
    let is_known_token = word.info.longer() > 0 && word.is_letters() && word.appearance.length > 1;
    kind.is_none_or(|kind| kind == Abbreviated::Initial && !continues(window, index + 1, kind))
        && !is_known_token
        && (word.history.pieces == 1 || window.pre_tokens[index - 1].class.is_word())
        && word.history.position > 0
        && next_word(window, index + 1).is_some_and(|next| is_sentence_start(window, next))
}

/// Whether a period follows a word that plain text has, and does not show to be an abbreviation here.
pub(super) fn precedes_period_after_word(window: &Window, index: usize) -> bool {
    let (word, period) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    period.sign() == Sign::Period
        && !period.touches_next()
        && word.info.usage.has(Usage::ATTESTED)
        && word.appearance.length > 2
        && word.history.pieces == 1
        && abbreviated(window, index + 1).is_none()
}

/// Whether an apostrophe ends a word. Where it closes a quotation, an earlier convention has decided.
pub(super) fn precedes_apostrophe(window: &Window, index: usize) -> bool {
    let (word, mark) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    word.class == Class::Lower && mark.sign() == Sign::SingleQuote && mark.span.spaced
}

/// Whether a citation starts after this stop or closing mark, or after the stop that comes next.
pub(super) fn borders_citation(window: &Window, index: usize) -> bool {
    let is_cited = |index: usize| {
        window.near(index, 1).is_some()
            && citation_end(window, index + 1).is_some()
            && trailed_stop(window, index).is_some_and(|stop| !stop.is_unfinished)
    };
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    if left.is_letters() {
        return right.class == Class::Stop
            && right.touches_next()
            && citation_end(window, index + 2).is_some()
            && abbreviated(window, index + 1).is_none();
    }
    !left.class.is_word() && is_cited(index)
}

/// Whether one side of the boundary is a quotation mark, and not an apostrophe that belongs to a word.
pub(super) fn borders_quotation_mark(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    match (left.class, right.class) {
        (Class::Quote, Class::Quote) => left.sign() != right.sign(),
        (Class::Quote, _) if right.class.is_word() => {
            let is_elided = match right.class {
                Class::Number => right.appearance.length == 2,
                class => class != Class::Upper && right.info.usage.has(Usage::ELIDED),
            };
            side(window, index) == Some(Side::Opening)
                && !(is_elided && left.sign() == Sign::SingleQuote)
        }
        (_, Class::Quote) if left.class.is_word() => {
            let is_open = match right.sign() {
                Sign::SingleQuote => left.history.single_quoted,
                _ => left.history.quoted,
            };
            is_open && side(window, index + 1) == Some(Side::Closing)
        }
        (Class::Quote, _) | (_, Class::Quote) => true,
        _ => false,
    }
}

pub(super) fn precedes_clitic(window: &Window, index: usize) -> bool {
    starts_clitic(window, index + 1)
}

/// Whether a hyphen at `index` ties a pronoun to a verb, as in French *vas-tu*. A very short word that
/// the treebank lacks is taken for a pronoun too.
pub(super) fn starts_clitic(window: &Window, index: usize) -> bool {
    let hyphen = &window.pre_tokens[index];
    if hyphen.sign() != Sign::Hyphen || !hyphen.touches_next() {
        return false;
    }
    let Some(host) = window.near(index, -1).filter(|host| host.touches_next()) else {
        return false;
    };
    let clitic = &window.pre_tokens[index + 1];
    let is_unknown = |word: &PreToken| !word.info.usage.has(Usage::WORD);
    let is_verb = is_unknown(host) || host.info.has_tag(&["VERB", "AUX"]);
    let is_short = is_unknown(clitic) && (2..=3).contains(&clitic.appearance.length);
    let is_inner =
        clitic.touches_next() && window.near(index, 2).is_some_and(|p| p.sign() == Sign::Hyphen);
    host.is_letters()
        && host.history.pieces == 1
        && host.info.longer() == 0
        && !host.appearance.is_all_caps
        && clitic.class == Class::Lower
        && !is_inner
        && is_verb
        && (is_short || clitic.info.has_tag(&["PRON", "DET"]))
}

/// Whether the boundary lies beside a hyphen between two content words, of which the second is in lower case.
pub(super) fn is_in_compound(window: &Window, index: usize) -> bool {
    let hyphen = if window.pre_tokens[index].sign() == Sign::Hyphen { index } else { index + 1 };
    let is_content = |word: &PreToken| word.appearance.length > 3 && !word.info.is_function_word();
    let is_first = |word: &PreToken| word.is_letters() && word.touches_next() && is_content(word);
    let is_second = |word: &PreToken| word.class == Class::Lower && is_content(word);
    window.pre_tokens[hyphen].sign() == Sign::Hyphen
        && window.pre_tokens[hyphen].touches_next()
        && window.near(hyphen, -1).is_some_and(is_first)
        && window.near(hyphen, 1).is_some_and(is_second)
}
