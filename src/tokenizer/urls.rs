//! URLs, e-mail addresses, hashtags and emoticons. Few treebanks hold enough of them to learn
//! from, so each is made one pre-token by rule.

use std::borrow::Cow;
use std::ops::Range;

use super::scan::{Cut, Kind, kind};
use crate::corpus::normalize;

/// Anything longer is left in pieces, so that it stays within the limit on tokens.
const MAX_BYTES: usize = 4096;
/// The most pre-tokens before the `@` of an e-mail address.
const MAX_MAILBOX: usize = 32;

/// Merges the pre-tokens of each address in a run without spaces.
pub(super) fn merge(text: &str, cuts: &mut Vec<Cut>) {
    let [first, .., last] = cuts[..] else { return };
    let run = &text[first.start..last.end];
    // U+037E is a semicolon in NFC.
    if !run.contains([':', ';', '\u{37e}', '@', '#']) && run.matches('.').count() < 2 {
        return;
    }
    let parts: Vec<_> = cuts.iter().map(|cut| normalize(&text[cut.start..cut.end])).collect();
    let (mut merged, mut index) = (Vec::with_capacity(cuts.len()), 0);
    while index < cuts.len() {
        let found = find(&parts, index)
            .filter(|(range, _)| cuts[range.end - 1].end - cuts[index].start <= MAX_BYTES);
        let (end, stand_in) = found.map_or((index + 1, None), |(at, name)| (at.end, Some(name)));
        merged.push(Cut { start: cuts[index].start, stand_in, ..cuts[end - 1] });
        index = end;
    }
    *cuts = merged;
}

type Parts<'a> = [Cow<'a, str>];

fn find(parts: &Parts<'_>, index: usize) -> Option<(Range<usize>, &'static str)> {
    let rest = &parts[index..];
    let (length, name) = (url(rest).map(|length| (length, "<url>")))
        .or_else(|| email(rest).map(|length| (length, "<email>")))
        .or_else(|| hashtag(rest).filter(|_| index == 0).map(|length| (length, "<hashtag>")))
        .or_else(|| {
            let after_word = index > 0 && parts[index - 1].ends_with(char::is_alphabetic);
            emoticon(rest, index == 0, after_word).map(|length| (length, "<emoticon>"))
        })?;
    Some((index..index + length, name))
}

fn is_word(part: &str) -> bool {
    part.chars().next().is_some_and(|c| matches!(kind(c), Kind::Letter | Kind::Digit))
}

fn starts_with(parts: &Parts<'_>, start: &[&str]) -> bool {
    parts.len() > start.len() && parts.iter().zip(start).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

fn url(parts: &Parts<'_>) -> Option<usize> {
    let head = if starts_with(parts, &["www", "."]) {
        2
    } else if is_word(&parts[0]) && starts_with(&parts[1..], &[":", "/", "/"]) {
        4
    } else {
        return None;
    };
    // Closing punctuation belongs to the sentence, and so does a bracket that the URL did not open.
    let (mut length, mut depth) = (None, 0);
    for (index, part) in parts.iter().enumerate().skip(head) {
        match &**part {
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => (length, depth) = (Some(index + 1), depth - 1),
            "." | "," | ";" | ":" | "!" | "?" | "'" | "*" => {}
            "/" | "-" | "_" | "~" | "#" | "@" | "$" | "&" | "+" | "=" | "%" => {
                length = Some(index + 1);
            }
            word if is_word(word) => length = Some(index + 1),
            _ => break,
        }
    }
    length
}

/// The length of the words at the start of `parts` and the `links` between them.
fn linked(parts: &Parts<'_>, links: &[&str]) -> Option<usize> {
    let inside = |part: &&Cow<'_, str>| is_word(part) || links.contains(&&***part);
    let length = parts.iter().take(MAX_MAILBOX).take_while(inside).count();
    let doubled = parts[..length].windows(2).position(|pair| pair[0] == "." && pair[1] == ".");
    let last = parts[..doubled.unwrap_or(length)].iter().rposition(|part| is_word(part))?;
    is_word(&parts[0]).then_some(last + 1)
}

fn email(parts: &Parts<'_>) -> Option<usize> {
    let mailbox = linked(parts, &[".", "_", "-", "+", "%"])?;
    let host = parts.get(mailbox + 1..).filter(|_| parts[mailbox] == "@")?;
    Some(mailbox + 1 + linked(host, &[".", "-", "_"])?)
}

fn hashtag(parts: &Parts<'_>) -> Option<usize> {
    let named = matches!(&*parts[0], "#" | "@") && parts.get(1)?.starts_with(char::is_alphabetic);
    linked(&parts[1..], &["_"]).filter(|_| named).map(|length| length + 1)
}

fn emoticon(parts: &Parts<'_>, alone: bool, after_word: bool) -> Option<usize> {
    let (mouth, nose) = match parts {
        [eyes, nose @ .., mouth] if matches!(&**eyes, ":" | ";") => (&**mouth, nose),
        _ => return None,
    };
    let face = match nose {
        [] => alone,
        [nose] => nose == "-" && (alone || after_word),
        _ => false,
    };
    (face && matches!(mouth, ")" | "(" | "D" | "P" | "p" | "/")).then_some(parts.len())
}
