//! Finds the prefix and the ending of a multiword token, by finding its stem in it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::rules::{Expansion, Place};
use super::split::drop_accent;

/// A prefix or an ending with its words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Affix {
    pub(super) place: Place,
    pub(super) text: String,
    pub(super) expansion: Expansion,
}

/// A multiword token as a stem between affixes.
pub(super) struct Alignment {
    pub(super) affixes: Vec<Affix>,
    /// What lies between the affixes in the token.
    pub(super) middle: String,
    /// The accent that the stem has in the token and lacks as a word.
    pub(super) added_accent: Option<char>,
}

/// Aligns `token` with its words, of which the one at `index` is the stem.
pub(super) fn align(token: &str, expansion: &Expansion, index: usize) -> Option<Alignment> {
    let Expansion { words, as_tokens } = expansion;
    let (before, stem, after) = (&words[..index], &words[index], &words[index + 1..]);
    let added_accent = added_accent(token, before, stem, after);
    let [token, stem] = [token, stem].map(|text| text.chars().collect::<Vec<_>>());
    let (mut in_token, mut in_stem, mut length) = match added_accent {
        Some(_) => (before.concat().chars().count(), 0, stem.len()),
        None => shared_run(&token, &stem, before.is_empty(), after.is_empty())?,
    };
    // A rule needs some text to be found by, so an affix that has none takes a letter of the stem.
    if in_token == 0 && !before.is_empty() {
        (in_token, in_stem, length) = (1, in_stem + 1, length.checked_sub(1)?);
    }
    if in_token + length == token.len() && !after.is_empty() {
        length = length.checked_sub(1)?;
    }
    let middle = token.get(in_token..in_token + length).filter(|middle| !middle.is_empty())?;
    let affix = |place, text: &[char], words| Affix {
        place,
        text: text.iter().collect(),
        expansion: Expansion { words, as_tokens: *as_tokens },
    };
    let [start, end] = [&stem[..in_stem], &stem[in_stem + length..]].map(String::from_iter);
    let prefix = affix(Place::Prefix, &token[..in_token], [before, &[start]].concat());
    let ending = affix(Place::Ending, &token[in_token + length..], [&[end], after].concat());
    let affixes = [prefix, ending].into_iter();
    let affixes = affixes.filter(|affix| affix.expansion.words.len() > 1).collect();
    Some(Alignment { affixes, middle: middle.iter().collect(), added_accent })
}

/// The accent by which alone the token differs from its words, as *pintándose* does from *pintando se*.
fn added_accent(token: &str, before: &[String], stem: &str, after: &[String]) -> Option<char> {
    let middle = token.strip_prefix(&before.concat())?.strip_suffix(&after.concat())?;
    let mut accents = middle.nfd().filter(|&c| is_combining_mark(c));
    let is_added =
        |accent: &char| drop_accent(middle, &accent.to_string()).is_some_and(|plain| plain == stem);
    accents.find(is_added).filter(|_| middle.chars().count() == stem.chars().count())
}

/// The longest run of letters that `token` and `stem` share: where it starts in each, and its length.
/// It starts both of them if the stem `is_first`, and ends both if it `is_last`.
fn shared_run(
    token: &[char],
    stem: &[char],
    is_first: bool,
    is_last: bool,
) -> Option<(usize, usize, usize)> {
    let starts = |text: &[char]| 0..if is_first { 1 } else { text.len() };
    let pairs = starts(token).flat_map(|at| starts(stem).map(move |from| (at, from)));
    let runs = pairs.map(|(at, from)| {
        let length = token[at..].iter().zip(&stem[from..]).take_while(|(a, b)| a == b).count();
        (at, from, length)
    });
    let runs = runs.filter(|&(at, from, length)| {
        length >= stem.len().min(2)
            && (!is_last || (at + length, from + length) == (token.len(), stem.len()))
    });
    runs.max_by_key(|&(at, _, length)| (length, at))
}
