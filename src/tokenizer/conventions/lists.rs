//! Recognises the markers that start the items of a list.

use super::abbreviations::abbreviated;
use super::lines::is_deliberate_break;
use super::quotes::trailed_stop;
use crate::tokenizer::pre_token::{Marker, PreToken};
use crate::tokenizer::pretokenize::{Class, Sign};
use crate::tokenizer::window::{CONTEXT, Window};

/// The most numbers in the label of a section, such as `2.3.1`.
const MAX_LEVELS: isize = 4;
/// The most pre-tokens in a marker.
pub(super) const MAX_MARKER: usize = 2 * MAX_LEVELS as usize + 3;

impl Marker {
    fn is_bullet(self) -> bool {
        self.ordinal == 0 && self.roman == 0
    }

    pub(super) fn may_be_initial(self) -> bool {
        (self.class, self.closer) == (Class::Upper, Sign::Period)
    }

    /// Whether it has a label that cannot be the initial of a name.
    pub(super) fn is_numbered(self) -> bool {
        !self.is_bullet() && !self.may_be_initial()
    }

    pub(super) fn is_first(self) -> bool {
        self.ordinal == 1 || self.roman == 1
    }

    /// Whether it comes next in the list of `earlier`.
    pub(super) fn follows(self, earlier: Self) -> bool {
        (self.class, self.closer) == (earlier.class, earlier.closer)
            && (self.is_bullet()
                || earlier.ordinal > 0 && self.ordinal == earlier.ordinal + 1
                || earlier.roman > 0 && self.roman == earlier.roman + 1)
    }
}

/// The marker that starts at `index`, if a space and more text follow it.
pub(super) fn marker_at(window: &Window, index: usize) -> Option<Marker> {
    let first = &window.pre_tokens[index];
    let is_bullet = first.sign() == Sign::Bullet || first.is_dash();
    let (label, last) = if is_bullet { (first, 0) } else { label_at(window, index)? };
    let closer = window.near(index, last).filter(|last| last.span.spaced && !last.is_last)?.sign();
    let (ordinal, roman) = (label.appearance.ordinal, label.appearance.roman);
    let closer = if is_bullet { Sign::None } else { closer };
    Some(Marker { class: label.class, closer, ordinal, roman, length: last as u8 + 1 })
}

/// The last number or letter of the label that starts at `index`, and the offset of the sign that closes it.
/// `1:`, `1 -` and `[1]` are labels only at the start of a line.
fn label_at<'a>(window: &'a Window, index: usize) -> Option<(&'a PreToken, isize)> {
    let first = &window.pre_tokens[index];
    let touching = |offset: isize| {
        window.near(index, offset - 1).filter(|before| before.touches_next())?;
        window.near(index, offset)
    };
    let is_bracket = |p: &PreToken| {
        p.sign() == Sign::RoundBracket || p.sign() == Sign::SquareBracket && first.line.is_first
    };
    let is_opened = is_bracket(first) && first.class == Class::Opening;
    let mut at = isize::from(is_opened);
    let mut label = if is_opened { touching(1)? } else { first };
    (label.appearance.ordinal > 0 || label.appearance.roman > 0).then_some(())?;
    while label.class == Class::Number
        && at < 2 * MAX_LEVELS
        && touching(at + 1).is_some_and(|p| p.sign() == Sign::Period)
        && let Some(number) = touching(at + 2).filter(|p| p.class == Class::Number)
    {
        (label, at) = (number, at + 2);
    }
    let (closer, touches) = (window.near(index, at + 1)?, touching(at + 1).is_some());
    let is_plain = first.class == Class::Number && first.line.is_first;
    let closes = match closer.sign() {
        Sign::Period => touches && !is_opened,
        Sign::Colon => touches && is_plain,
        Sign::Hyphen | Sign::Dash => !touches && is_plain,
        _ => touches && is_bracket(closer) && closer.class == Class::Closing,
    };
    (closes && (label.appearance.ordinal > 0 || label.appearance.roman > 0))
        .then_some((label, at + 1))
}

/// Whether the line after the pre-token `index` is an item of a list.
///
/// Wrapping can put a dash or a number with a period at the start of any line, so a marker is not enough.
pub(super) fn starts_item_after(window: &Window, index: usize) -> bool {
    let Some(marker) = marker_at(window, index + 1) else { return false };
    let left = &window.pre_tokens[index];
    let opens_list = marker.is_first() || marker.is_bullet();
    let earlier = left.history.item.filter(|item| item.is_numbered() || item.is_bullet());
    let is_stopped = trailed_stop(window, index).is_some_and(|stop| {
        abbreviated(window, stop.stop).is_none() && !stop.has_quote && !stop.has_bracket
    });
    left.history.item.is_some_and(|item| marker.follows(item))
        || opens_list && (left.sign() == Sign::Colon || earlier.is_some())
        || opens_list && next_marker(window, index + 1).is_some_and(|next| next.follows(marker))
        || marker.is_numbered() && is_stopped
        || (opens_list || marker.is_numbered()) && is_deliberate_break(window, index)
}

/// The marker of the line after the one that starts at `index`, if it is near.
fn next_marker(window: &Window, index: usize) -> Option<Marker> {
    let reach = (CONTEXT - MAX_MARKER - 1) as isize;
    let offset = (1..reach).map_while(|at| window.near(index, at)).position(|p| p.line.is_first)?;
    marker_at(window, index + 1 + offset)
}
