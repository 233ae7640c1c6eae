//! The spelling that models see, so that typography does not change an analysis: `l’été` and
//! `l'été` give the same features. Output keeps the spelling of the input.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Whether `c` is a control or format character, or otherwise draws nothing. Spaces do not count.
pub(crate) fn is_invisible(c: char) -> bool {
    match c {
        ' '..='~' | '\u{ae}'..='\u{34e}' => false,
        '\u{34f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => true,
        _ if c.is_whitespace() => false,
        _ => matches!(c.general_category(), GeneralCategory::Control | GeneralCategory::Format),
    }
}

/// The plain character that stands for a typographic one.
pub(crate) fn plain(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '′' | '‹' | '›' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' => '"',
        '\u{2010}' | '\u{2011}' => '-',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

/// `text` in NFC, with plain quotes and spaces and without invisible characters.
pub(crate) fn normalize(text: &str) -> Cow<'_, str> {
    let is_normalized = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        // Of the characters below U+0250, only controls, the no-break space, the soft hyphen, « and » change.
        || text.chars().all(|c| matches!(c, ' '..='~' | '\u{bc}'..='\u{24f}'))
        || (text.chars().all(|c| plain(c) == c && !is_invisible(c))
            && is_nfc_quick(text.chars()) == IsNormalized::Yes);
    if is_normalized {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().filter(|&c| !is_invisible(c)).map(plain).nfc().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_the_definition() {
        for c in '\0'..='\u{2100}' {
            let text = format!("e{c}");
            let defined: String =
                text.chars().filter(|&c| !is_invisible(c)).map(plain).nfc().collect();
            assert_eq!(normalize(&text), defined);
        }
    }
}
