//! The spelling variants of Unicode's scripts, in groups that are folded or kept as a whole.

use std::iter::once;
use std::ops::RangeInclusive;

use compact_str::{CompactString, ToCompactString};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::table::{MAX_REPLACEMENT_BYTES, STRESS_MARKS};

/// Characters, each with what it would be read as.
pub(super) type Group = Vec<(char, CompactString)>;

/// Marks that most texts leave out: tatweel, Hebrew cantillation, and the vowels of Hebrew, Arabic and
/// Syriac. Hamza and madda are parts of letters, and stay.
const OPTIONAL_MARKS: [&[RangeInclusive<char>]; 5] = [
    &['\u{640}'..='\u{640}'],
    &['\u{591}'..='\u{5af}', '\u{5bd}'..='\u{5bd}'],
    &['\u{5b0}'..='\u{5bc}', '\u{5bf}'..='\u{5bf}', '\u{5c1}'..='\u{5c2}', '\u{5c7}'..='\u{5c7}'],
    &['\u{64b}'..='\u{652}', '\u{656}'..='\u{65e}', '\u{670}'..='\u{670}', '\u{6d6}'..='\u{6dc}'],
    &['\u{730}'..='\u{74a}'],
];

/// Characters that are read as their compatibility forms (NFKC): ligatures, presentation forms, and
/// full-width and half-width forms.
const COMPATIBLE: [RangeInclusive<char>; 8] = [
    'Ĳ'..='ĳ',
    'ſ'..='ſ',
    'Ǆ'..='ǌ',
    '\u{2024}'..='\u{2026}',
    '\u{fb00}'..='\u{fdff}',
    '\u{fe50}'..='\u{fe6b}',
    '\u{fe70}'..='\u{fefc}',
    '\u{ff01}'..='\u{ffee}',
];

/// The zero of each script whose digits are read as those of ASCII.
const ZEROS: &str = "٠۰०০੦૦୦௦౦೦൦๐໐༠၀០";

/// Variants, and the plain spelling of each of them.
const PLAIN: [(&str, &str); 7] = [
    ("´`ʹʻʽ‵׳ꞌ", "'"),
    ("ʺ˝‶״〝〞〟❝❞", "\""),
    ("−‒⁃˗־֊", "-"),
    ("⋯", "..."),
    ("œ", "oe"),
    ("ё", "е"),
    ("أإٱ", "ا"),
];

/// Spellings that stand in for one another. They are read as the one that the treebank has most often,
/// or else as the first. They are yeh, kaf, heh, and the s and t of Romanian.
const INTERCHANGEABLE: [&[&str]; 5] =
    [&["ي", "ی", "ى"], &["ك", "ک"], &["ه", "ہ", "ە"], &["ş", "ș"], &["ţ", "ț"]];

/// The dashes that are longer than a hyphen.
const DASHES: [&str; 5] = ["--", "–", "—", "―", "⸺"];

/// All groups. `count` says how often a treebank has a string in its forms.
pub(super) fn groups(count: impl Fn(&str) -> usize) -> Vec<Group> {
    let removed = |c| (c, CompactString::default());
    let mut groups: Vec<Group> = COMPATIBLE.into_iter().flatten().filter_map(compatible).collect();
    let marks =
        OPTIONAL_MARKS.map(|ranges| ranges.iter().cloned().flatten().map(removed).collect());
    groups.extend(marks);
    groups.push(STRESS_MARKS.map(removed).into());
    groups.extend(ZEROS.chars().map(|zero| {
        (zero..).zip('0'..='9').map(|(digit, plain)| (digit, plain.to_compact_string())).collect()
    }));
    for (variants, plain) in PLAIN {
        groups.extend(variants.chars().map(|variant| in_both_cases(variant, plain)));
    }
    let commonest = |set: &[&'static str]| set.iter().copied().rev().max_by_key(|text| count(text));
    for set in INTERCHANGEABLE {
        groups.extend(read_as(set, commonest(set).unwrap_or_default()));
    }
    // A treebank without long dashes writes hyphens for them.
    let dash = commonest(&DASHES).filter(|dash| count(dash) > 0);
    groups.extend(read_as(&DASHES, dash.unwrap_or("-")));
    groups
}

/// A group for each single character of `set` other than `usual`.
fn read_as(set: &[&str], usual: &str) -> Vec<Group> {
    let variants = set.iter().filter(|&&text| text != usual).filter_map(|text| text.parse().ok());
    variants.map(|variant| in_both_cases(variant, usual)).collect()
}

fn in_both_cases(variant: char, plain: &str) -> Group {
    let capitals = variant.to_uppercase().filter(|&capital| capital != variant);
    let capitals = capitals.map(|capital| (capital, plain.to_uppercase().into()));
    once((variant, plain.into())).chain(capitals).collect()
}

/// The group of `c` and its compatibility form, unless that is `c` itself or a whole phrase.
fn compatible(c: char) -> Option<Group> {
    let form: String = once(c).nfkc().collect();
    // A mark that is shown on its own decomposes into a space and the mark.
    let form =
        form.strip_prefix(' ').filter(|rest| rest.starts_with(is_combining_mark)).unwrap_or(&form);
    let is_variant =
        !form.chars().eq([c]) && !form.contains(' ') && form.len() <= MAX_REPLACEMENT_BYTES;
    is_variant.then(|| vec![(c, form.into())])
}
