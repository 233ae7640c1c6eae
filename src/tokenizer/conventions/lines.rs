//! Tells a line break that a writer made, as after a heading, from one that only wraps the text.

use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::pretokenize::Class;
use crate::tokenizer::usage::Case;
use crate::tokenizer::window::{CONTEXT, Window};

/// Text is not wrapped at more characters than this.
const MAX_WIDTH: u32 = 160;
/// A line that is longer than this is not called short, whatever its neighbours.
const MAX_SHORT: u32 = 72;
/// A line is called short only beside one of at least this length.
const MIN_NEIGHBOUR: u32 = 16;
/// Text is seldom wrapped at fewer characters than this.
const MIN_WIDTH: u32 = 36;

/// Whether the pre-token `index` ends a line that had room for the next word, or was never wrapped.
pub(super) fn is_deliberate_break(window: &Window, index: usize) -> bool {
    let (left, next) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    let line = left.line;
    let next_line = || (1..CONTEXT as isize).map_while(|offset| window.near(index, offset));
    // The length of the next line up to a pre-token that `ends`, or as far as it can be seen.
    let length_to = |ends: fn(&PreToken) -> bool| {
        let last = next_line().find(|p| p.line.is_last || ends(p)).or_else(|| next_line().last());
        last.map_or(0, |last| u32::from(last.line.column))
    };
    let needed =
        u32::from(line.column) + 1 + length_to(|p| p.span.spaced || p.class == Class::Unspaced);
    let width = length_to(|_| false).max(line.previous.into());
    let is_capitalized =
        next.class == Class::Upper && matches!(next.info.case(), Case::Lower | Case::Mixed);
    let is_phrase = left.is_letters() && (!line.is_first || left.class == Class::Upper);
    // A heading can be the longest line of its paragraph, and then only the next word shows it.
    let is_heading = line.previous == 0 && is_capitalized && next.info.is_function_word();
    u32::from(line.column) > MAX_WIDTH
        || needed <= MAX_SHORT && width >= MIN_NEIGHBOUR && 5 * needed < 4 * width
        || needed <= MIN_WIDTH && (is_capitalized || is_phrase && next.class == Class::Number)
        || is_heading
}
