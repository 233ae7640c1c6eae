//! Classes of characters and of pre-tokens, and the line breaks in the gaps between pre-tokens.

use unicode_normalization::char::is_combining_mark;

use crate::corpus::{is_invisible, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CharKind {
    Space,
    /// Invisible, and never part of a form.
    Control,
    /// Invisible, and part of the form that it touches.
    Format,
    Mark,
    Letter,
    Digit,
    /// A letter of a script that is written without spaces.
    Unspaced,
    Emoji,
    /// A regional indicator, two of which make a flag.
    Regional,
    Other,
}

#[inline]
pub(crate) fn char_kind(c: char) -> CharKind {
    match c {
        'a'..='z' | 'A'..='Z' => CharKind::Letter,
        ' ' | '\t'..='\r' => CharKind::Space,
        '0'..='9' => CharKind::Digit,
        '!'..='~' | '×' | '÷' => CharKind::Other,
        'À'..='ʯ' | 'Ѐ'..='ҁ' | 'Ḁ'..='ỿ' | '가'..='힣' => CharKind::Letter,
        '\u{3400}'..='\u{9fff}' => CharKind::Unspaced,
        _ => rare_kind(c),
    }
}

fn rare_kind(c: char) -> CharKind {
    match c {
        _ if c.is_whitespace() => CharKind::Space,
        _ if c.is_control() || c == '\u{feff}' => CharKind::Control,
        _ if is_invisible(c) => CharKind::Format,
        // Skin tones and half-width voicing marks behave as marks do.
        '\u{1f3fb}'..='\u{1f3ff}' | '\u{ff9e}' | '\u{ff9f}' => CharKind::Mark,
        _ if is_combining_mark(c) => CharKind::Mark,
        '\u{1f1e6}'..='\u{1f1ff}' => CharKind::Regional,
        '\u{2194}'..='\u{2199}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2b55}' => {
            CharKind::Emoji
        }
        '\u{1f000}'..='\u{1faff}' => CharKind::Emoji,
        _ if !plain(c).is_alphabetic() && c.is_numeric() => CharKind::Digit,
        _ if !plain(c).is_alphabetic() => CharKind::Other,
        // Thai and Lao, Myanmar, Khmer, kana, and the rarer Han characters.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
            CharKind::Unspaced
        }
        '\u{3005}'..='\u{312f}' | '\u{31f0}'..='\u{31ff}' => CharKind::Unspaced,
        '\u{ff66}'..='\u{ff9d}' => CharKind::Unspaced,
        '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' => CharKind::Unspaced,
        _ => CharKind::Letter,
    }
}

/// The class of a pre-token, by its first character. Model files store these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Lower,
    Upper,
    Caseless,
    Number,
    Unspaced,
    /// Punctuation that can end a sentence.
    Stop,
    /// Punctuation that parts clauses.
    Pause,
    Opening,
    Closing,
    Quote,
    Symbol,
    /// A URL, an emoji or the like, which is never joined to anything.
    Whole,
}

impl Class {
    pub(crate) const COUNT: usize = Self::Whole as usize + 1;

    pub(crate) fn of(normalized: &str) -> Self {
        let first = normalized.chars().next().unwrap_or(' ');
        match (char_kind(first), first) {
            (CharKind::Letter, _) if first.is_lowercase() => Self::Lower,
            (CharKind::Letter, _) if first.is_uppercase() => Self::Upper,
            (CharKind::Letter, _) => Self::Caseless,
            (CharKind::Digit, _) => Self::Number,
            (CharKind::Unspaced, _) => Self::Unspaced,
            (CharKind::Emoji | CharKind::Regional | CharKind::Mark, _) => Self::Whole,
            _ if matches!(first, '.' | '!' | '?' | '…') || is_terminal(first) => Self::Stop,
            (_, ',' | ';' | ':' | '，' | '、' | '；' | '：' | '،' | '؛') => Self::Pause,
            (_, '(' | '[' | '{' | '（' | '「' | '『' | '《' | '〈' | '【' | '〔' | '¿' | '¡') => {
                Self::Opening
            }
            (_, ')' | ']' | '}' | '）' | '」' | '』' | '》' | '〉' | '】' | '〕') => {
                Self::Closing
            }
            (_, '"' | '\'') => Self::Quote,
            _ => Self::Symbol,
        }
    }

    pub(crate) fn is_word(self) -> bool {
        matches!(self, Self::Lower | Self::Upper | Self::Caseless | Self::Number)
    }
}

/// Whether `c` ends sentences and has no other use, as the period has in abbreviations and numbers.
pub(super) fn is_terminal(c: char) -> bool {
    // The groups are: East Asian; Arabic, Syriac and N'Ko; Indic, Tibetan and Southeast Asian; and others.
    matches!(c, '。' | '｡' | '！' | '？' | '︒' | '﹖' | '﹗')
        || matches!(c, '؟' | '۔' | '܀' | '߹')
        || matches!(c, '।' | '॥' | '෴' | '།' | '။' | '។' | '៕' | '᱾' | '᱿' | '꯫' | '꧉' | '᭞')
        || matches!(c, '։' | '።' | '፧' | '፨' | '᙮' | '᠃' | '᠉' | '꓿' | '꘎' | '꘏')
        || matches!(c, '‼' | '‽' | '⁇' | '⁈' | '⁉')
}

/// The number of lines that end in a gap.
#[inline]
pub(crate) fn line_breaks(gap: &str) -> usize {
    if gap.is_empty() || gap == " " {
        return 0;
    }
    let newline = if gap.contains('\n') { '\n' } else { '\r' };
    gap.matches([newline, '\u{85}', '\u{2028}', '\u{2029}']).count()
}

/// Whether a gap holds a blank line or a paragraph separator.
#[inline]
pub(crate) fn ends_paragraph(gap: &str) -> bool {
    gap.len() > 1 && (line_breaks(gap) > 1 || gap.contains('\u{2029}'))
}

/// The length of the shortest start of a gap that ends in a line feed and ends a paragraph, or with `by_line` a line.
/// Nothing that follows it can change the paragraph before it.
#[inline]
pub(crate) fn paragraph_end(gap: &str, by_line: bool) -> Option<usize> {
    let mut ends = gap.bytes().zip(1..).filter(|&(byte, _)| byte == b'\n').map(|(_, end)| end);
    ends.find(|&end| by_line || ends_paragraph(&gap[..end]))
}
