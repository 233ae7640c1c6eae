//! Cuts raw text into pre-tokens, as ParisNLP does: runs of letters, runs of
//! digits, and single other characters.
//!
//! Marks and invisible characters never start or end a pre-token of their own, so that all
//! spellings of a text are cut alike.

use unicode_normalization::char::is_combining_mark;

use crate::corpus::{is_invisible, plain};

/// A text without spaces is handed on in runs of this many pre-tokens.
const MAX_RUN: usize = 1024;
const JOINER: char = '\u{200d}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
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
    /// Half of a flag.
    Regional,
    Other,
}

#[inline]
pub(super) fn kind(c: char) -> Kind {
    match c {
        'a'..='z' | 'A'..='Z' => Kind::Letter,
        ' ' | '\t'..='\r' => Kind::Space,
        '0'..='9' => Kind::Digit,
        '!'..='~' | '×' | '÷' => Kind::Other,
        'À'..='ʯ' | 'Ѐ'..='ҁ' | 'Ḁ'..='ỿ' | '가'..='힣' => Kind::Letter,
        '\u{3400}'..='\u{9fff}' => Kind::Unspaced,
        _ => rare_kind(c),
    }
}

fn rare_kind(c: char) -> Kind {
    match c {
        _ if c.is_whitespace() => Kind::Space,
        _ if c.is_control() || c == '\u{feff}' => Kind::Control,
        _ if is_invisible(c) => Kind::Format,
        // Skin tones and half-width voicing marks behave as marks do.
        '\u{1f3fb}'..='\u{1f3ff}' | '\u{ff9e}' | '\u{ff9f}' => Kind::Mark,
        _ if is_combining_mark(c) => Kind::Mark,
        '\u{1f1e6}'..='\u{1f1ff}' => Kind::Regional,
        '\u{2194}'..='\u{2199}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2b55}' => Kind::Emoji,
        '\u{1f000}'..='\u{1faff}' => Kind::Emoji,
        _ if !plain(c).is_alphabetic() => {
            if c.is_numeric() {
                Kind::Digit
            } else {
                Kind::Other
            }
        }
        // Thai and Lao, Myanmar, Khmer, kana, and the rarer Han characters.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Kind::Unspaced,
        '\u{3005}'..='\u{312f}' | '\u{31f0}'..='\u{31ff}' | '\u{ff66}'..='\u{ff9d}' => {
            Kind::Unspaced
        }
        '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' => Kind::Unspaced,
        _ => Kind::Letter,
    }
}

/// Where a pre-token and the gap after it lie, in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub(super) start: usize,
    pub(super) end: usize,
    /// The start of the next pre-token, or the end of the text.
    pub(super) next: usize,
    /// Whether the gap parts words. A line that is wrapped in an unspaced script does not.
    pub(super) spaced: bool,
    /// What models see in place of an address or the like, which is a token by rule.
    pub(super) stand_in: Option<&'static str>,
}

/// The start of the first pre-token at or after `from`, and the kind of its first character.
#[inline]
pub(super) fn skip_gap(text: &str, from: usize) -> Option<(usize, Kind)> {
    let mut start = from;
    for (at, c) in text[from..].char_indices() {
        match kind(c) {
            Kind::Space | Kind::Control => start = from + at + c.len_utf8(),
            Kind::Format => {}
            visible => return Some((start, visible)),
        }
    }
    None
}

/// The end of the pre-token at `start`, whose first visible character is of kind `first`.
#[inline]
fn pre_token_end(text: &str, start: usize, first: Kind) -> usize {
    let mut end = start;
    if first == Kind::Letter {
        end += text.as_bytes()[start..].iter().take_while(|b| b.is_ascii_alphabetic()).count();
    }
    let (from, mut visible, mut joined) = (end, end - start, false);
    for (at, c) in text[from..].char_indices() {
        let (at, kind) = (from + at, kind(c));
        let continues = match kind {
            Kind::Space => break,
            Kind::Control | Kind::Format => {
                joined |= c == JOINER;
                if kind == Kind::Format && at == end {
                    end += c.len_utf8();
                }
                continue;
            }
            _ if visible == 0 => true,
            Kind::Mark => true,
            Kind::Letter | Kind::Digit => kind == first,
            Kind::Emoji => joined && kind == first,
            Kind::Regional => visible == 1 && kind == first,
            Kind::Unspaced | Kind::Other => false,
        };
        if !continues {
            break;
        }
        (end, visible, joined) = (at + c.len_utf8(), visible + 1, false);
    }
    end
}

/// Fills `cuts` with the pre-tokens from the one at `start` up to the next space. Fails if that
/// depends on text to come, which it cannot if `text` is `complete`.
pub(super) fn scan_run(text: &str, start: usize, complete: bool, cuts: &mut Vec<Cut>) -> bool {
    cuts.clear();
    let mut following = skip_gap(text, start);
    while let Some((start, first)) = following {
        let end = pre_token_end(text, start, first);
        following = skip_gap(text, end);
        let (next, second) = following.unwrap_or((text.len(), Kind::Space));
        let gap = &text[end..next];
        let has_space = gap == " " || gap.contains(char::is_whitespace);
        let wrapped = (first == Kind::Unspaced || second == Kind::Unspaced)
            && !gap.contains(|c: char| c.is_whitespace() && c != '\n' && c != '\r');
        cuts.push(Cut { start, end, next, spaced: has_space && !wrapped, stand_in: None });
        if has_space || cuts.len() == MAX_RUN {
            break;
        }
    }
    super::urls::merge(text, cuts);
    following.is_some() || complete
}

/// The number of lines that end in a gap.
#[inline]
pub(super) fn line_breaks(gap: &str) -> usize {
    if gap.is_empty() || gap == " " {
        return 0;
    }
    let newline = if gap.contains('\n') { '\n' } else { '\r' };
    gap.matches([newline, '\u{85}', '\u{2028}', '\u{2029}']).count()
}

/// Whether a gap holds a blank line or a paragraph separator.
#[inline]
pub(super) fn ends_paragraph(gap: &str) -> bool {
    gap.len() > 1 && (line_breaks(gap) > 1 || gap.contains('\u{2029}'))
}
