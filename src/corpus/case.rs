//! Letter case, including that of the alphabets in which the capital of *i* is *İ*.

/// What the models of such an alphabet read for *I*, the capital of *ı*. Their *İ* is read as *I*, so that
/// both capitals have the right lower case whatever the language.
pub(crate) const DOTLESS_I: char = '𝖨';

/// The lower case of a word as models read it.
#[inline]
pub(crate) fn lower_case(word: &str) -> String {
    let lower = word.to_lowercase();
    if lower.is_ascii() || !lower.contains(DOTLESS_I) {
        lower
    } else {
        lower.replace(DOTLESS_I, "ı")
    }
}

/// Where a word has capitals. Models store these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    Lower,
    /// It has a capital, and is not all in capitals.
    Title,
    /// It has two capitals or more, and no small letter.
    Upper,
}

impl Case {
    pub(crate) const ALL: [Self; 3] = [Self::Lower, Self::Title, Self::Upper];

    pub(crate) fn of(word: &str) -> Self {
        match word.matches(char::is_uppercase).take(2).count() {
            0 => Self::Lower,
            2 if !has_small_letter(word) => Self::Upper,
            _ => Self::Title,
        }
    }
}

/// Whether `word` has a letter in lower case. The *ß* does not count, as it often stands among capitals.
pub(crate) fn has_small_letter(word: &str) -> bool {
    word.contains(|c: char| c.is_lowercase() && c != 'ß')
}
