//! The conventions, in the order in which they are tried. The first that applies to a boundary decides it.

use super::{sentences, speech, tokens};
use crate::tokenizer::window::Window;

/// What it takes for training to keep a convention.
#[derive(Clone, Copy)]
pub(in crate::tokenizer) enum Status {
    /// It is kept whatever the treebank does.
    Fixed,
    /// Treebanks waver about it, so it is kept unless the treebank mostly breaks it.
    Preferred,
    /// It is kept unless the treebank breaks it regularly.
    Usual,
    /// Few languages have it, so it is kept only if the treebank shows it.
    Rare,
}

pub(in crate::tokenizer) struct Convention {
    /// Its bit in a set of conventions. Model files store these, so a new convention takes a new one.
    pub(in crate::tokenizer) bit: u8,
    /// Whether the token goes on, or whether the sentence ends.
    pub(in crate::tokenizer) answer: bool,
    pub(in crate::tokenizer) status: Status,
    /// Whether it applies to the boundary after a pre-token, which does not end its paragraph.
    pub(in crate::tokenizer) applies: fn(&Window, usize) -> bool,
}

/// The number of bits in a set of conventions.
pub(in crate::tokenizer) const BITS: usize = u64::BITS as usize;

const fn row(
    bit: u8,
    answer: bool,
    status: Status,
    applies: fn(&Window, usize) -> bool,
) -> Convention {
    assert!((bit as usize) < BITS);
    Convention { bit, answer, status, applies }
}

use Status::{Fixed, Preferred, Rare, Usual};

/// Whether two pre-tokens that touch are one token. In the examples, `|` parts two tokens.
#[rustfmt::skip]
pub(in crate::tokenizer) const JOINS: [Convention; 18] = [
    row(0, true, Fixed, tokens::is_in_pattern),                   // example.org, 2021-03-04
    row(1, true, Usual, tokens::is_in_name),                      // notes.dat
    row(2, true, Fixed, tokens::is_in_dotted_words),              // about.me
    row(3, true, Usual, tokens::is_in_number_or_identifier),      // 2.5, user_id
    row(4, true, Fixed, tokens::is_in_code),                      // B52
    row(14, true, Usual, tokens::is_in_label),                    // 4B
    row(15, true, Preferred, tokens::is_in_fraction),             // 1/4
    row(5, true, Usual, tokens::is_in_dotted_letters),            // e.g.
    row(6, false, Usual, tokens::borders_pattern),                // example.org|.
    row(7, false, Fixed, tokens::borders_citation),               // late|.|[3]
    row(8, true, Usual, tokens::precedes_abbreviation_period),    // Prof. Roux
    row(9, false, Usual, tokens::precedes_final_period),          // plan B|. The
    row(16, false, Usual, tokens::precedes_period_after_word),    // the Sun|.
    row(10, false, Usual, tokens::borders_quotation_mark),        // "|'|Open
    row(17, true, Rare, tokens::precedes_apostrophe),             // goin'
    row(11, false, Rare, tokens::precedes_clitic),                // vas|-tu
    row(12, true, Rare, tokens::starts_clitic),                   // -tu
    row(13, true, Rare, tokens::is_in_compound),                  // porte-plume
];

/// Whether a sentence ends. In the examples, `|` is the boundary that is decided.
#[rustfmt::skip]
pub(in crate::tokenizer) const ENDS: [Convention; 21] = [
    row(32, false, Fixed, sentences::follows_marker),             // 2.| Open
    row(33, false, Usual, sentences::follows_function_word),      // the| Mill
    row(34, false, Usual, sentences::is_in_item),                 // - pay| Tom
    row(52, false, Usual, sentences::is_in_heading),              // Ten Things| You Should Know
    row(35, false, Usual, sentences::precedes_closing),           // late.| »
    row(36, false, Usual, sentences::is_in_title),                // 《快走！|》
    row(37, false, Usual, sentences::is_in_brackets),             // (one.| Two)
    row(38, false, Usual, sentences::follows_known_abbreviation), // J.| Roux
    row(39, false, Usual, sentences::follows_guessed_abbreviation), // Sgt.| Roux
    row(40, false, Fixed, sentences::precedes_citation),          // late.|[3]
    row(41, false, Usual, speech::precedes_speech_tag),           // "Why?"| Anna asked.
    row(42, true, Usual, sentences::precedes_marker),             // gate.| b) Wait
    row(43, false, Usual, speech::precedes_lower_after_ellipsis), // We wait...| and
    row(44, false, Usual, speech::precedes_lower_in_quotation),   // "Oh!| you
    row(45, false, Usual, speech::precedes_lower_after_semicolon), // We wait;| and
    row(46, false, Usual, speech::precedes_lower_after_period),   // Roux et al.| show
    row(47, false, Usual, speech::precedes_lower_after_exclamation), // Alas!| we
    row(48, true, Usual, sentences::precedes_capital),            // game 4.| Nobody
    row(49, true, Usual, sentences::follows_enclosed_stop),       // late."| Anna
    row(50, true, Usual, sentences::follows_terminal),            // है।|वह
    row(51, true, Usual, sentences::follows_greek_question_mark), // είναι;| Ναι
];
