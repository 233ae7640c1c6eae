//! The text in a picture: arc labels, the escaping of whatever a sentence holds, and its width.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_width::UnicodeWidthChar;

use super::bidi::is_directional_control;
use crate::corpus::{Edge, Sentence, Word};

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
pub(crate) fn printable(text: &str) -> String {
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

/// A generous estimate of the width of `text` at the font size `size`. The viewer chooses the font.
pub(super) fn text_width(text: &str, size: f32) -> f32 {
    size * text.chars().map(ems).sum::<f32>()
}

/// The room for a character, in ems. The figures cover words in the Noto and DejaVu fonts.
fn ems(c: char) -> f32 {
    use GeneralCategory::{EnclosingMark, Format, NonspacingMark};
    if !c.is_ascii() && matches!(c.general_category(), NonspacingMark | EnclosingMark | Format) {
        return 0.0;
    }
    match c {
        'm' | 'w' | 'M' | 'W' | '%' | '@' | 'æ' | 'œ' | 'ж' | 'ф' | 'ш' | 'щ' | 'ю' => 0.95,
        _ if c.is_uppercase() => 0.8,
        // Latin, Greek, Cyrillic and Hebrew, and quotation marks.
        ..='\u{52f}' | '\u{590}'..='\u{5ff}' | '\u{1e00}'..='\u{1fff}' | '‘'..='‟' => 0.6,
        // Armenian, Arabic, Devanagari to Gujarati, Thai and Lao, Georgian.
        '\u{530}'..='\u{6ff}'
        | '\u{900}'..='\u{aff}'
        | '\u{e00}'..='\u{eff}'
        | '\u{10a0}'..='\u{10ff}' => 0.75,
        // Tamil and Malayalam, whose vowel signs are as wide as their letters.
        '\u{b80}'..='\u{bff}' | '\u{d00}'..='\u{d7f}' => 1.15,
        // Cuneiform, and Arabic ligatures of whole words.
        '\u{12000}'..='\u{1254f}' | '\u{fdf0}'..='\u{fdfd}' => 2.5,
        _ if c.width() == Some(2) => 1.2,
        _ => 1.0,
    }
}

/// The arcs of the enhanced graph that join other words than the basic tree does. A word shows only its first few.
pub(super) fn added_arcs(sentence: &Sentence) -> Vec<Edge> {
    const MAX_OF_WORD: usize = 16;
    let (mut edges, mut counts) = (sentence.collapsed_edges(), vec![0; sentence.words.len()]);
    edges.retain(|edge| {
        let index = edge.dependent as usize - 1;
        let is_added =
            sentence.words[index].head != Some(edge.head as usize) || edge.label.contains('>');
        counts[index] += usize::from(is_added);
        is_added && counts[index] <= MAX_OF_WORD
    });
    edges
}
