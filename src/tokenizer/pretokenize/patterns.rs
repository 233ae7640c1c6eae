//! Domains, paths, file names, dates and versions. Each is marked as the inside of one token, so
//! that it stays whole although a treebank has few of them or none.

use std::borrow::Cow;

use super::span::{Bond, PreTokenSpan};
use super::urls::{is_word, url_tail};

/// Top-level domains and endings of file names that are common enough to be trusted after any word.
const SURE_ENDINGS: [&str; 43] = [
    "com", "org", "net", "edu", "gov", "mil", "int", "info", "biz", "io", "dev", "app", "eu", "uk",
    "txt", "log", "pdf", "doc", "docx", "xls", "xlsx", "csv", "tsv", "htm", "html", "xml", "json",
    "yaml", "yml", "toml", "md", "py", "js", "rs", "sh", "exe", "zip", "gz", "tar", "png", "jpg",
    "jpeg", "gif",
];

/// The most pre-tokens in a pattern.
const MAX_PARTS: usize = 96;

/// The normalized pre-tokens of a run without spaces, from some point on.
type Parts<'a> = [Cow<'a, str>];

/// Sets the bond after each pre-token that lies inside a pattern. `parts` are the texts of `spans`.
pub(super) fn mark(parts: &Parts<'_>, spans: &mut [PreTokenSpan]) {
    let mut index = 0;
    while index < parts.len() {
        let rest = &parts[index..parts.len().min(index + MAX_PARTS)];
        let is_attached = index > 0
            && (is_word(&parts[index - 1]) || matches!(&*parts[index - 1], "." | ")" | "<"));
        let sure = |length: Option<usize>| length.zip(Some(Bond::Sure));
        let found = (sure(date(rest)).or_else(|| sure(version(rest))))
            .or_else(|| sure(absolute_path(rest).filter(|_| !is_attached)))
            .or_else(|| sure(hidden_file(rest).filter(|_| index == 0 || parts[index - 1] == "(")))
            .or_else(|| sure(local_host(rest)))
            .or_else(|| dotted_name(rest))
            .or_else(|| decimal(rest).or_else(|| identifier(rest)).zip(Some(Bond::Likely)));
        // What fails at the start of a word fails inside it too, so that each part is read only a few times.
        let (length, bond) = found.unwrap_or((word_length(rest).max(1), Bond::None));
        spans[index..index + length - 1].iter_mut().for_each(|span| span.bond = bond);
        index += length;
    }
}

fn part<'a>(parts: &'a Parts<'_>, index: usize) -> &'a str {
    parts.get(index).map_or("", |part| part)
}

/// The number of digits of the part at `index`, or 0 if it is no number.
fn digits(parts: &Parts<'_>, index: usize) -> usize {
    let part = part(parts, index);
    if part.starts_with(char::is_numeric) { part.chars().count() } else { 0 }
}

/// The number of runs of letters and of digits at the start of `parts`.
fn word_length(parts: &Parts<'_>) -> usize {
    parts.iter().take_while(|part| is_word(part)).count()
}

/// The length of the numbers at the start of `parts`, and of the `separator` between each two.
fn numbers(parts: &Parts<'_>, separator: &str) -> usize {
    let more = |index: &usize| part(parts, *index) == separator && digits(parts, index + 1) > 0;
    if digits(parts, 0) == 0 { 0 } else { 1 + 2 * (1..).step_by(2).take_while(more).count() }
}

/// `2023-11-02`, `2/11/23` and `2-Nov-2023`, and the first with a time as in `2023-11-02T12:30:00Z`.
fn date(parts: &Parts<'_>) -> Option<usize> {
    let (separator, middle) = (part(parts, 1), part(parts, 2));
    let is_month_or_day = middle.parse().is_ok_and(|number: u8| number <= 31)
        || separator == "-" && middle.len() == 3 && middle.starts_with(char::is_uppercase);
    let is_date = matches!(separator, "-" | "/" | ".")
        && part(parts, 3) == separator
        && is_month_or_day
        && matches!([0, 4].map(|at| digits(parts, at)), [4, 1..=2] | [1..=2, 2 | 4])
        && number_after(parts, 5, &[separator]) == 0;
    let time = if part(parts, 5) == "T" { time(&parts[6..]) } else { 0 };
    is_date.then_some(if time == 0 { 5 } else { 6 + time })
}

/// 2 if one of `separators` and a number stand at `index`, and otherwise 0.
fn number_after(parts: &Parts<'_>, index: usize, separators: &[&str]) -> usize {
    2 * usize::from(separators.contains(&part(parts, index)) && digits(parts, index + 1) > 0)
}

/// The length of a time of day with any fraction and zone.
fn time(parts: &Parts<'_>) -> usize {
    let mut length = numbers(parts, ":");
    if length > 0 {
        for separators in [&["."][..], &["+", "-"], &[":"]] {
            length += number_after(parts, length, separators);
        }
        length += usize::from(part(parts, length) == "Z");
    }
    length
}

/// `1.2.3`, `v2.0`, `2.x` and `2.0-beta`, with any suffix such as `b1` or `+build5`. An IP address has
/// the same form, and may have a port and a path.
fn version(parts: &Parts<'_>) -> Option<usize> {
    let start = usize::from(part(parts, 0).eq_ignore_ascii_case("v"));
    let numbers = numbers(&parts[start..], ".");
    if numbers == 0 {
        return None;
    }
    let mut length = start + numbers;
    let stages = ["alpha", "beta", "rc", "dev", "pre", "snapshot", "build"];
    let is_stage = stages.iter().any(|stage| part(parts, length + 1).eq_ignore_ascii_case(stage));
    match [0, 1].map(|offset| part(parts, length + offset)) {
        [".", "x"] => length += 2,
        ["-" | "+", _] if is_stage && numbers > 1 => {
            length += 2 + number_after(parts, length + 2, &["."])
        }
        [":" | "/", _] if numbers == 7 => return url_tail(parts, length).or(Some(length)),
        _ if numbers >= 5 - 2 * start => {}
        _ => return None,
    }
    Some(length + word_length(&parts[length..]))
}

fn decimal(parts: &Parts<'_>) -> Option<usize> {
    (digits(parts, 0) > 0 && number_after(parts, 1, &["."]) > 0).then_some(3)
}

/// `user_id`.
fn identifier(parts: &Parts<'_>) -> Option<usize> {
    let mut length = word_length(parts);
    let first = length;
    while length > 0 && part(parts, length) == "_" && is_word(part(parts, length + 1)) {
        length += 1 + word_length(&parts[length + 1..]);
    }
    (length > first).then_some(length)
}

/// `localhost:8080`, with any path.
fn local_host(parts: &Parts<'_>) -> Option<usize> {
    (part(parts, 0) == "localhost" && number_after(parts, 1, &[":"]) > 0)
        .then(|| url_tail(parts, 1))?
}

/// `.gitignore`, `.txt` and `.github/workflows`.
fn hidden_file(parts: &Parts<'_>) -> Option<usize> {
    let name = part(parts, 1);
    let is_name = name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_lowercase());
    (part(parts, 0) == "." && is_name).then(|| 1 + names(&parts[1..]))
}

fn is_in_name(part: &str) -> bool {
    is_word(part) || matches!(part, "/" | "\\" | "." | "_" | "-" | "~")
}

/// The length of the names of folders and files at the start of `parts`, with the slashes between them.
fn names(parts: &Parts<'_>) -> usize {
    let inside = &parts[..parts.iter().take_while(|part| is_in_name(part)).count()];
    // A dash or an ellipsis ends the names, but the `..` of a parent folder does not.
    let is_doubled = |&at: &usize| match [0, 1, 2].map(|offset| part(inside, at + offset)) {
        [".", ".", after] => !matches!(after, "/" | "\\"),
        [first, second, _] => [first, second] == ["-", "-"],
    };
    let inside = &inside[..(0..inside.len()).find(is_doubled).unwrap_or(inside.len())];
    inside.iter().rposition(|part| !matches!(&**part, "." | "-")).map_or(0, |last| last + 1)
}

/// `/var/log`, `~/notes`, `../lib`, `$HOME/bin` and `C:\Users`.
fn absolute_path(parts: &Parts<'_>) -> Option<usize> {
    let root = match [0, 1, 2].map(|index| part(parts, index)) {
        [drive, ":", "\\" | "/"] if drive.len() == 1 && is_word(drive) => 3,
        [".", ".", "/" | "\\"] => 3,
        ["." | "~", "/" | "\\", _] | ["\\", "\\", _] => 2,
        ["$", name, "/"] if is_word(name) && !name.contains(|c: char| !c.is_ascii_uppercase()) => 3,
        ["/", name, _] if is_word(name) => 1,
        _ => return None,
    };
    let names = &parts[root..][..names(&parts[root..])];
    let is_folder =
        |name: &Cow<'_, str>| name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_nested = root > 1
        || names.iter().any(|part| part == "/" || part == ".")
        || names.first().is_some_and(is_folder);
    (is_nested && names.iter().any(|part| part.starts_with(char::is_alphabetic)))
        .then_some(root + names.len())
}

/// A domain with any path after it, or the name of a file with any folders before it.
fn dotted_name(parts: &Parts<'_>) -> Option<(usize, Bond)> {
    // Most words have no sign after them that could lead to an ending.
    let first = word_length(parts);
    (first > 0 && is_in_name(part(parts, first))).then_some(())?;
    let name = &parts[..names(parts)];
    let (mut found, mut words, mut start) = (None, 0, 0);
    while start < name.len() {
        let dot = start + word_length(&name[start..]);
        if dot > start && part(name, dot) == "." {
            let end = dot + 1 + word_length(&name[dot + 1..]);
            let has_path = part(parts, end) == "/" || number_after(parts, end, &[":"]) > 0;
            let letters: usize =
                name[start..dot].iter().map(|part| part.matches(char::is_alphabetic).count()).sum();
            let is_whole = letters > 1 || letters == 1 && has_path;
            words += usize::from(is_whole);
            if let Some(bond) =
                ending_bond(&name[dot + 1..end].concat(), if is_whole { words } else { 0 })
            {
                let is_sure = has_path && end - dot == 2 && name[dot + 1].len() <= 4
                    || found.is_some_and(|(_, bond)| bond == Bond::Sure);
                let end = if has_path { url_tail(parts, end).unwrap_or(end) } else { end };
                let end = found.map_or(end, |(earlier, _)| end.max(earlier));
                found = Some((end, if is_sure { Bond::Sure } else { bond }));
            }
        }
        start = dot + 1;
    }
    found
}

/// How well `ending` shows a domain or a file, after this many whole `words` with their periods.
fn ending_bond(ending: &str, words: usize) -> Option<Bond> {
    let is_lower = ending.starts_with(|c: char| c.is_ascii_lowercase())
        && ending.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let is_one_case = is_lower || !ending.contains(char::is_lowercase);
    if is_one_case && SURE_ENDINGS.iter().any(|sure| sure.eq_ignore_ascii_case(ending)) {
        return Some(Bond::Sure);
    }
    match (words, ending.len()) {
        (2.., 2..) if is_lower => Some(Bond::Sure),
        (1, 1..) if is_lower => Some(Bond::Name),
        _ => None,
    }
}
