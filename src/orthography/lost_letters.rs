//! The letters that capitals lose: Greek drops its accents in them, and *ß* becomes *SS*.
//!
//! Such a letter is restored by trying each place, and looking for the result among the known words. An
//! unknown word goes by the stems and endings of known ones.

/// What is left of a letter in the lower case of its capital, and the letter.
#[rustfmt::skip]
const LOST_LETTERS: [(&str, &str); 15] = [
    ("ss", "ß"), ("α", "ά"), ("ε", "έ"), ("η", "ή"), ("ι", "ί"), ("ο", "ό"), ("υ", "ύ"), ("ω", "ώ"),
    ("ϊ", "ΐ"), ("ϋ", "ΰ"),
    ("αϊ", "άι"), ("εϊ", "έι"), ("οϊ", "όι"), ("αϋ", "άυ"), ("οϋ", "όυ"),
];
/// The most letters that are cut off a word to give its stem.
const MAX_CUT: usize = 4;
/// The most letters of an ending.
const MAX_ENDING: usize = 6;
/// The fewest letters of a stem or an ending. Shorter ones would also be found in acronyms.
const MIN_PART: usize = 4;

pub(super) fn has_lost_letter(lower: &str) -> bool {
    !lower.is_ascii() && LOST_LETTERS.iter().any(|(_, letter)| lower.contains(letter))
}

/// Those stems and endings of a word that hold a letter which capitals lose. Each comes as its number of
/// letters, and as a key that is no word.
pub(super) fn parts(lower: &str) -> impl Iterator<Item = (usize, String)> {
    let cuts = || lower.char_indices().rev().map(|(cut, _)| cut).filter(|&cut| cut > 0);
    let stems = [lower.len()].into_iter().chain(cuts().take(MAX_CUT));
    let stems = stems.map(|cut| format!("{}\r", &lower[..cut]));
    let endings = cuts().take(MAX_ENDING).map(|cut| format!("\r{}", &lower[cut..]));
    let parts = stems.chain(endings).filter(|part| has_lost_letter(part));
    parts.map(|part| (part.chars().count() - 1, part)).filter(|&(letters, _)| letters >= MIN_PART)
}

/// Each spelling of `lower` with one lost letter restored. There is none if it has such a letter already.
pub(super) fn restorations(lower: &str) -> impl Iterator<Item = String> {
    let letters = LOST_LETTERS.into_iter().filter(|_| !has_lost_letter(lower));
    letters.flat_map(move |(left, letter)| {
        let places = lower.match_indices(left).map(|(start, _)| start);
        places.map(move |start| [&lower[..start], letter, &lower[start + left.len()..]].concat())
    })
}
