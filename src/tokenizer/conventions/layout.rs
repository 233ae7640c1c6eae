//! What a line break inside a paragraph means for its sentence.

use super::lines::is_deliberate_break;
use super::lists::starts_item_after;
use super::sentences::{follows_marker, precedes_closing};
use crate::tokenizer::pretokenize::{Bond, Class, Sign};
use crate::tokenizer::window::Window;

pub(in crate::tokenizer) enum LineBreak {
    /// It counts as a space.
    Wrapping,
    /// The writer made it, perhaps after a heading.
    Deliberate,
    /// An item of a list follows.
    BeforeItem,
}

/// The kind of the line break after the pre-token `index`, which does not end its paragraph.
pub(in crate::tokenizer) fn line_break(window: &Window, index: usize) -> LineBreak {
    if window.pre_tokens[index].span.bond != Bond::None || follows_marker(window, index) {
        LineBreak::Wrapping
    } else if starts_item_after(window, index) {
        LineBreak::BeforeItem
    } else if is_deliberate_break(window, index) && !precedes_closing(window, index) {
        LineBreak::Deliberate
    } else {
        LineBreak::Wrapping
    }
}

/// The guess that a sentence ends at a deliberate break: no small letter follows, and no comma precedes.
pub(in crate::tokenizer) fn guess_line_end(window: &Window, index: usize) -> bool {
    let (left, right) = (&window.pre_tokens[index], &window.pre_tokens[index + 1]);
    let is_open =
        left.class == Class::Pause && left.sign() != Sign::Colon || left.sign() == Sign::Hyphen;
    !is_open && right.class != Class::Lower
}
