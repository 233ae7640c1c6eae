//! URLs, e-mail addresses, hashtags and emoticons. Few treebanks hold enough of them to learn
//! from, so each is made one pre-token by rule.

use std::borrow::Cow;

use super::chars::{CharKind, char_kind};

/// The most pre-tokens before the `@` of an e-mail address.
const MAX_MAILBOX: usize = 32;

type UrlParts<'a> = [Cow<'a, str>];

/// The length in pre-tokens and the stand-in of the URL or the like that starts at `parts[index]`.
/// `parts` are the normalized pre-tokens of a run without spaces.
pub(super) fn find(parts: &UrlParts<'_>, index: usize) -> Option<(usize, &'static str)> {
    let rest = &parts[index..];
    let after_word = || index > 0 && parts[index - 1].ends_with(char::is_alphabetic);
    (url(rest).zip(Some("<url>")))
        .or_else(|| email(rest).zip(Some("<email>")))
        .or_else(|| hashtag(rest).filter(|_| index == 0).zip(Some("<hashtag>")))
        .or_else(|| emoticon(rest, index == 0, after_word()).zip(Some("<emoticon>")))
}

pub(super) fn is_word(part: &str) -> bool {
    part.chars().next().is_some_and(|c| matches!(char_kind(c), CharKind::Letter | CharKind::Digit))
}

fn starts_with(parts: &UrlParts<'_>, start: &[&str]) -> bool {
    parts.len() > start.len() && parts.iter().zip(start).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

fn url(parts: &UrlParts<'_>) -> Option<usize> {
    let head = if starts_with(parts, &["www", "."]) {
        2
    } else if is_word(&parts[0]) && starts_with(&parts[1..], &[":", "/", "/"]) {
        4
    } else {
        return None;
    };
    url_tail(parts, head)
}

/// The length of a URL whose first `head` parts are known.
pub(super) fn url_tail(parts: &UrlParts<'_>, head: usize) -> Option<usize> {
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

/// The length, in pre-tokens, of the words at the start of `parts` and the `links` between them.
fn linked(parts: &UrlParts<'_>, links: &[&str]) -> Option<usize> {
    let inside = |part: &&Cow<'_, str>| is_word(part) || links.contains(&&***part);
    let length = parts.iter().take(MAX_MAILBOX).take_while(inside).count();
    let doubled = parts[..length].windows(2).position(|pair| pair[0] == "." && pair[1] == ".");
    let last = parts[..doubled.unwrap_or(length)].iter().rposition(|part| is_word(part))?;
    is_word(&parts[0]).then_some(last + 1)
}

fn email(parts: &UrlParts<'_>) -> Option<usize> {
    let mailbox = linked(parts, &[".", "_", "-", "+", "%"])?;
    let host = parts.get(mailbox + 1..).filter(|_| parts[mailbox] == "@")?;
    Some(mailbox + 1 + linked(host, &[".", "-", "_"])?)
}

fn hashtag(parts: &UrlParts<'_>) -> Option<usize> {
    let named = matches!(&*parts[0], "#" | "@") && parts.get(1)?.starts_with(char::is_alphabetic);
    linked(&parts[1..], &["_"]).filter(|_| named).map(|length| length + 1)
}

fn emoticon(parts: &UrlParts<'_>, alone: bool, after_word: bool) -> Option<usize> {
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
