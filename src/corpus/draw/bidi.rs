//! The order and direction of words on a line, by the Unicode bidirectional algorithm (UAX #9).

use std::ops::Range;

use unicode_bidi::{BidiClass, BidiInfo, Direction, Level, ParagraphBidiInfo, get_base_direction};

use crate::corpus::Sentence;

/// How the words of a sentence stand on a line.
pub(super) struct VisualOrder {
    /// The indices of the words, from left to right.
    pub(super) order: Vec<usize>,
    /// Whether each word runs from right to left. A bracket in such a word is mirrored.
    pub(super) right_to_left: Vec<bool>,
}

impl VisualOrder {
    pub(super) fn new(sentence: &Sentence) -> Self {
        let (text, pieces) = pieces(sentence);
        let base = if runs_right_to_left(sentence) { Level::rtl() } else { Level::ltr() };
        let resolved = ParagraphBidiInfo::new(&text, Some(base));
        // A word takes the lowest embedding level among its visible characters.
        let level = |bytes: &Range<usize>| {
            let visible = bytes.clone().filter(|&at| !is_invisible(resolved.original_classes[at]));
            let first = || resolved.levels.get(bytes.start).copied().unwrap_or(base);
            visible.map(|at| resolved.levels[at]).min().unwrap_or_else(first)
        };
        let levels: Vec<_> = pieces.iter().map(|piece| level(&piece.bytes)).collect();
        let order = BidiInfo::reorder_visual(&levels).into_iter().filter_map(|at| pieces[at].word);
        let words = pieces.iter().zip(&levels).filter(|(piece, _)| piece.word.is_some());
        let right_to_left = words.map(|(_, level)| level.is_rtl()).collect();
        Self { order: order.collect(), right_to_left }
    }
}

/// A word or a space in the text of a sentence. Spaces have levels too: the one between two numbers
/// in Hebrew text puts the first number on the right.
struct Piece {
    bytes: Range<usize>,
    word: Option<usize>,
}

/// The text of a sentence with its multiword tokens spelt out, and the pieces that it consists of.
fn pieces(sentence: &Sentence) -> (String, Vec<Piece>) {
    let (mut text, mut pieces) = (String::new(), Vec::new());
    let mut push = |piece: &str, word| {
        pieces.push(Piece { bytes: text.len()..text.len() + piece.len(), word });
        text.push_str(piece);
    };
    for token in sentence.tokens() {
        token.words.clone().for_each(|index| push(&sentence.words[index].form, Some(index)));
        if token.space_after() {
            push(" ", None);
        }
    }
    (text, pieces)
}

/// Whether the sentence as a whole runs from right to left.
///
/// As in a text box, the first letter of a paragraph decides. A sentence inside a paragraph may
/// open with a Latin name, so it also runs from right to left if most of its words do.
pub(super) fn runs_right_to_left(sentence: &Sentence) -> bool {
    let vote = |form: &str| match get_base_direction(form) {
        Direction::Rtl => 1,
        Direction::Ltr => -1,
        Direction::Mixed => 0,
    };
    let majority = || sentence.words.iter().map(|word| vote(&word.form)).sum::<isize>();
    vote(&sentence.text()) > 0 || (!sentence.starts_paragraph() && majority() > 0)
}

/// Whether `c` opens or closes an embedding, an override or an isolate.
pub(super) fn is_directional_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_invisible(class: BidiClass) -> bool {
    use BidiClass::{BN, FSI, LRE, LRI, LRO, PDF, PDI, RLE, RLI, RLO};
    matches!(class, BN | FSI | LRE | LRI | LRO | PDF | PDI | RLE | RLI | RLO)
}

#[cfg(test)]
mod tests {
    use super::{Sentence, VisualOrder};

    /// The order of the words from left to right, and the direction of each in reading order.
    fn line(text: &str) -> (Vec<usize>, String) {
        let line = VisualOrder::new(&Sentence::from_forms(text.split(' ')));
        (line.order, line.right_to_left.iter().map(|&rtl| if rtl { 'R' } else { 'L' }).collect())
    }

    #[test]
    fn words_stand_as_in_a_text_box() {
        for (text, order, directions) in [
            ("a ( b )", &[0, 1, 2, 3][..], "LLLL"),
            ("שלום ( עולם ) .", &[4, 3, 2, 1, 0], "RRRRR"),
            ("قرأت The Old Man .", &[4, 1, 2, 3, 0], "RLLLR"),
            ("He said שלום עולם twice", &[0, 1, 3, 2, 4], "LLRRL"),
            ("עמוד 1 2", &[2, 1, 0], "RLL"),
            ("\u{2068}Ann\u{2069} כתבה", &[1, 0], "LR"),
            ("ראה \u{202a}C ++\u{202c} כאן", &[3, 1, 2, 0], "RLLR"),
            ("Google היא חברה", &[2, 1, 0], "LRR"),
        ] {
            assert_eq!(line(text), (order.to_vec(), directions.to_owned()), "{text}");
        }
    }
}
