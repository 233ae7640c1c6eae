//! What the spelling of a pre-token shows by itself: which sign it is, how it is capitalised, and whether
//! it could number an item of a list.

use unicode_normalization::UnicodeNormalization;

use super::chars::{CharKind, Class, char_kind, is_terminal};
use crate::corpus::is_invisible;

/// The signs that conventions of writing tell apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sign {
    #[default]
    None,
    Period,
    Ellipsis,
    QuestionOrExclamation,
    /// A stop that has no other use, such as the danda, `。` or `？`.
    Terminal,
    Colon,
    Semicolon,
    Slash,
    Hyphen,
    /// A dash that is longer than a hyphen.
    Dash,
    /// An asterisk, an arrow, or another sign that can stand before an item of a list.
    Bullet,
    SingleQuote,
    DoubleQuote,
    RoundBracket,
    SquareBracket,
    /// `《` and `》`, which enclose the title of a work.
    TitleBracket,
    /// A raised digit or a dagger.
    Superscript,
}

/// Whether a bracket or a quotation mark opens or closes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Opening,
    Closing,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Appearance {
    pub(crate) sign: Sign,
    /// The side that a quotation mark usually takes, if it is not straight.
    pub(crate) curl: Option<Side>,
    /// The number of its characters.
    pub(crate) length: u8,
    /// Its value as a number of up to three digits or as a letter of an alphabet, or else 0.
    pub(crate) ordinal: u16,
    /// Its value as a Roman numeral below 40, or else 0.
    pub(crate) roman: u8,
    /// Whether it is one letter with any marks.
    pub(crate) is_one_letter: bool,
    pub(crate) is_greek: bool,
    /// Whether it has several letters, and all of them are capitals.
    pub(crate) is_all_caps: bool,
    /// Whether it is a Latin, Greek or Cyrillic word without a vowel.
    pub(crate) lacks_vowels: bool,
}

impl Appearance {
    /// `folded` is `written` as the model reads it, and `class` is its class.
    pub(crate) fn of(written: &str, folded: &str, class: Class) -> Self {
        let first = written.chars().find(|&c| !is_invisible(c)).unwrap_or(' ');
        let length = folded.chars().take(u8::MAX.into()).count() as u8;
        let is_cased = matches!(class, Class::Lower | Class::Upper);
        Self {
            sign: sign(first, folded),
            curl: match first {
                '«' | '‹' | '“' | '‘' | '„' | '‚' | '`' => Some(Side::Opening),
                '»' | '›' | '”' | '’' => Some(Side::Closing),
                _ => None,
            },
            length,
            ordinal: ordinal(folded, length),
            roman: if is_cased { roman(folded) } else { 0 },
            is_one_letter: folded
                .chars()
                .filter(|&c| char_kind(c) != CharKind::Mark)
                .take(2)
                .count()
                == 1,
            is_greek: matches!(first, 'Ά'..='ώ' | 'ἀ'..='ῼ'),
            is_all_caps: is_cased && length > 1 && !folded.contains(char::is_lowercase),
            lacks_vowels: is_cased && lacks_vowels(folded),
        }
    }
}

fn sign(written: char, folded: &str) -> Sign {
    match (written, folded) {
        _ if is_terminal(written) => Sign::Terminal,
        ('…' | '⋯', _) => Sign::Ellipsis,
        ('⁰' | '¹' | '²' | '³' | '⁴'..='⁹' | '†' | '‡', _) => Sign::Superscript,
        ('–' | '—' | '―', _) => Sign::Dash,
        _ if "*+•‣◦▪■□●○·►▸▶➤→⇒❖✓✔✅☐☑".contains(written) => {
            Sign::Bullet
        }
        (_, ".") => Sign::Period,
        (_, "!" | "?") => Sign::QuestionOrExclamation,
        (_, ":") => Sign::Colon,
        (_, ";") => Sign::Semicolon,
        (_, "/") => Sign::Slash,
        (_, "-") => Sign::Hyphen,
        (_, "'") => Sign::SingleQuote,
        (_, "\"") => Sign::DoubleQuote,
        (_, "(" | ")") => Sign::RoundBracket,
        (_, "[" | "]") => Sign::SquareBracket,
        (_, "《" | "》" | "〈" | "〉") => Sign::TitleBracket,
        _ => Sign::None,
    }
}

fn ordinal(folded: &str, length: u8) -> u16 {
    let letter = folded.chars().next().and_then(|c| c.to_lowercase().next());
    let after = |first: char, c: char| (c as u32 - first as u32 + 1) as u16;
    match (letter, length) {
        (Some('0'..='9'), ..=3) => folded.parse().unwrap_or(0),
        (Some(c @ 'a'..='z'), 1) => after('a', c),
        (Some(c @ 'α'..='ω'), 1) => after('α', c),
        (Some(c @ 'а'..='я'), 1) => after('а', c),
        _ => 0,
    }
}

fn roman(word: &str) -> u8 {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = word.trim_start_matches(['x', 'X']);
    let tens = word.len() - units.len();
    let is_one_case = !(word.contains(char::is_lowercase) && word.contains(char::is_uppercase));
    let units = UNITS.iter().position(|numeral| numeral.eq_ignore_ascii_case(units));
    units.filter(|_| tens < 4 && is_one_case).map_or(0, |units| (10 * tens + units) as u8)
}

fn lacks_vowels(word: &str) -> bool {
    const CONSONANTS: &str = "bcdfghjklmnpqrstvwxzβγδζθκλμνξπρσςτφχψбвгджзклмнпрстфхцчшщ";
    let letters = word.nfd().filter(|c| c.is_alphabetic());
    letters.flat_map(char::to_lowercase).all(|c| CONSONANTS.contains(c))
}
