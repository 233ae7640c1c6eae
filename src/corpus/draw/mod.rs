//! Pictures of sentences.

pub(super) mod page;
pub(super) mod svg;
pub(super) mod terminal;

use super::Word;

/// `text` with U+FFFD for each character that would steer a terminal, reorder the text around it
/// or make XML invalid.
fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(steers, "\u{fffd}")
}

/// `text` as the content of an XML or HTML element.
fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The confidence in the arc to `word`, from 0 to 1.
fn confidence(word: &Word) -> Option<f32> {
    word.misc_field("Confidence")?.parse().ok().filter(|value| (0.0..=1.0).contains(value))
}

/// The label of the arc to `word`, with its confidence.
fn arc_label(word: &Word) -> String {
    let label = if word.deprel == "_" { "" } else { &word.deprel };
    match confidence(word) {
        Some(value) => format!("{label} {:.0}%", 100.0 * value),
        None => label.to_owned(),
    }
}

/// Whether most letters of `text` belong to scripts that run from right to left.
fn runs_right_to_left(text: &str) -> bool {
    let vote = |c| match c {
        '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => 1,
        '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}' => 1,
        _ => -1,
    };
    text.chars().filter(|c| c.is_alphabetic()).map(vote).sum::<isize>() > 0
}
