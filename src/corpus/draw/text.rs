//! The text in a picture: arc labels, and the escaping of whatever a sentence holds.

use super::bidi::is_directional_control;
use crate::corpus::Word;

/// `text` on one line, with U+FFFD for each character that would control a terminal or make XML
/// invalid.
pub(crate) fn visible(text: &str) -> String {
    let shown = |c: char| match c {
        '\u{2028}' | '\u{2029}' => ' ',
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// `text` for a terminal, where a directional control would reorder the columns that follow it.
pub(super) fn printable(text: &str) -> String {
    visible(text).replace(is_directional_control, "")
}

/// `text` as the content of an XML or HTML element. Directional controls stay, because their effect
/// ends with the element.
pub(super) fn escape(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The confidence in the arc to `word`, from 0 to 1.
pub(super) fn confidence(word: &Word) -> Option<f32> {
    word.confidence().filter(|value| (0.0..=1.0).contains(value))
}

/// The label of the arc to `word`, with its confidence.
pub(super) fn arc_label(word: &Word) -> String {
    let label = if word.deprel == "_" { "" } else { &word.deprel };
    match confidence(word) {
        Some(value) => format!("{label} {:.0}%", 100.0 * value),
        None => label.to_owned(),
    }
}
