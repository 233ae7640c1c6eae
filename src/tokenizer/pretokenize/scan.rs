//! Cuts raw text into spans of pre-tokens. Marks and invisible characters never make a pre-token of
//! their own, so that all spellings of a text are cut alike.

use std::borrow::Cow;

use super::chars::{CharKind, char_kind};
use super::span::{Bond, PreTokenSpan};
use super::{patterns, urls};
use crate::corpus::normalize;

/// Text without spaces is cut into runs of at most this many pre-tokens.
const MAX_RUN: usize = 1024;
/// A longer URL is not merged, so that it stays within the limit on tokens.
const MAX_URL_BYTES: usize = 4096;
const JOINER: char = '\u{200d}';

/// The byte offset of the first pre-token from byte `from` on, and the kind of its first character.
#[inline]
pub(crate) fn skip_gap(text: &str, from: usize) -> Option<(usize, CharKind)> {
    let mut start = from;
    for (at, c) in text[from..].char_indices() {
        match char_kind(c) {
            CharKind::Space | CharKind::Control => start = from + at + c.len_utf8(),
            CharKind::Format => {}
            visible => return Some((start, visible)),
        }
    }
    None
}

/// The end of the pre-token at `start`, whose first visible character is of kind `first`.
#[inline]
fn pre_token_end(text: &str, start: usize, first: CharKind) -> usize {
    let mut end = start;
    if first == CharKind::Letter {
        end += text.as_bytes()[start..].iter().take_while(|b| b.is_ascii_alphabetic()).count();
    }
    let (from, mut visible, mut joined) = (end, end - start, false);
    for (at, c) in text[from..].char_indices() {
        let (at, kind) = (from + at, char_kind(c));
        let continues = match kind {
            CharKind::Space => break,
            CharKind::Control | CharKind::Format => {
                joined |= c == JOINER;
                if kind == CharKind::Format && at == end {
                    end += c.len_utf8();
                }
                continue;
            }
            _ if visible == 0 => true,
            CharKind::Mark => true,
            CharKind::Letter | CharKind::Digit => kind == first,
            CharKind::Emoji => joined && kind == first,
            CharKind::Regional => visible == 1 && kind == first,
            CharKind::Unspaced | CharKind::Other => false,
        };
        if !continues {
            break;
        }
        (end, visible, joined) = (at + c.len_utf8(), visible + 1, false);
    }
    end
}

/// Fills `spans` with the pre-tokens from the one at `start` up to the next space. Returns `false`
/// if text yet to be read could change the result, which cannot happen if `text` is `complete`.
pub(crate) fn scan_run(
    text: &str,
    start: usize,
    complete: bool,
    spans: &mut Vec<PreTokenSpan>,
) -> bool {
    spans.clear();
    let mut following = skip_gap(text, start);
    while let Some((start, first)) = following {
        let end = pre_token_end(text, start, first);
        following = skip_gap(text, end);
        let (next, second) = following.unwrap_or((text.len(), CharKind::Space));
        let gap = &text[end..next];
        let has_space = gap == " " || gap.contains(char::is_whitespace);
        let wrapped = (first == CharKind::Unspaced || second == CharKind::Unspaced)
            && !gap.contains(|c: char| c.is_whitespace() && c != '\n' && c != '\r');
        spans.push(PreTokenSpan {
            start,
            end,
            next,
            spaced: has_space && !wrapped,
            stand_in: None,
            bond: Bond::None,
        });
        if has_space || spans.len() == MAX_RUN {
            break;
        }
    }
    find_patterns(text, spans);
    following.is_some() || complete
}

/// Calls `each` with every pre-token of a complete text.
pub(crate) fn scan_all(text: &str, mut each: impl FnMut(PreTokenSpan)) {
    let (mut spans, mut start) = (Vec::new(), 0);
    while scan_run(text, start, true, &mut spans)
        && let Some(last) = spans.last()
    {
        start = last.next;
        spans.iter().copied().for_each(&mut each);
    }
}

/// Finds the URLs, paths, dates and the like in a run without spaces.
fn find_patterns(text: &str, spans: &mut Vec<PreTokenSpan>) {
    let [first, .., last] = spans[..] else { return };
    let inner = &text[first.start..last.start];
    // U+037E is a semicolon in NFC.
    let has_sign = inner.contains([':', ';', '\u{37e}', '@', '#', '.', '．', '/', '\\', '_']);
    let may_be_date = spans.len() >= 5 && inner.contains(char::is_numeric);
    if !has_sign && !may_be_date {
        return;
    }
    let parts: Vec<_> = spans.iter().map(|span| normalize(span.text(text))).collect();
    let parts: Vec<_> = parts.into_iter().map(|p| if p == "．" { ".".into() } else { p }).collect();
    patterns::mark(&parts, spans);
    merge_urls(&parts, spans);
}

/// Makes one pre-token of each URL or the like. `parts` are the normalized texts of `spans`.
fn merge_urls(parts: &[Cow<'_, str>], spans: &mut Vec<PreTokenSpan>) {
    let (mut merged, mut index) = (Vec::with_capacity(spans.len()), 0);
    while let Some(&PreTokenSpan { start, .. }) = spans.get(index) {
        let found = urls::find(parts, index)
            .filter(|(length, _)| spans[index + length - 1].end - start <= MAX_URL_BYTES);
        let (length, stand_in) = found.unzip();
        index += length.unwrap_or(1);
        merged.push(PreTokenSpan { start, stand_in, ..spans[index - 1] });
    }
    *spans = merged;
}
