//! The shared task's alignment of words.
//!
//! Ordinary words align if they cover the same characters. In a stretch of text that multiword
//! tokens tie together, words align by the longest common subsequence of their lower-cased forms.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::document::{Document, Placed, spelling};
use crate::corpus::Sentence;
use crate::error::Result;

/// The table of one stretch has a cell for each pair of words.
const MAX_STRETCH_WORDS: usize = 2_000;

pub(super) struct Alignment<'a> {
    pub(super) gold: Document<'a>,
    pub(super) system: Document<'a>,
    /// For each system word, the place of its gold word.
    pub(super) partners: Vec<Option<usize>>,
}

impl<'a> Alignment<'a> {
    pub(super) fn new(gold: &'a [Sentence], system: &'a [Sentence]) -> Result<Self> {
        let (gold, system) = (Document::new(gold)?, Document::new(system)?);
        gold.check_same_text(&system)?;
        let mut partners = vec![None; system.words.len()];
        let (mut g, mut s) = (0, 0);
        while let (Some(left), Some(right)) = (gold.words.get(g), system.words.get(s)) {
            if left.in_multiword || right.in_multiword {
                let (golds, systems) = stretch(&gold.words, &system.words, g, s);
                if golds.len().max(systems.len()) > MAX_STRETCH_WORDS {
                    let limit = format!("the limit of {MAX_STRETCH_WORDS} words");
                    return Err(gold.error(g, format!("multiword tokens overlap beyond {limit}")));
                }
                let forms =
                    (keys(&gold.words[golds.clone()]), keys(&system.words[systems.clone()]));
                for (g, s) in common_subsequence(&forms.0, &forms.1) {
                    partners[systems.start + s] = Some(golds.start + g);
                }
                (g, s) = (golds.end, systems.end);
            } else if left.span == right.span {
                partners[s] = Some(g);
                (g, s) = (g + 1, s + 1);
            } else if left.span.start <= right.span.start {
                g += 1;
            } else {
                s += 1;
            }
        }
        Ok(Self { gold, system, partners })
    }
}

/// The words on each side of the shortest stretch that starts with the multiword token at `g` or
/// `s` and cuts no other.
fn stretch(gold: &[Placed], system: &[Placed], g: usize, s: usize) -> (Range<usize>, Range<usize>) {
    let opener = if gold[g].in_multiword { &gold[g] } else { &system[s] };
    let from = |words: &[Placed], at: usize| {
        let start =
            at + usize::from(!words[at].in_multiword && words[at].span.start < opener.span.start);
        start..start
    };
    let (mut golds, mut systems, mut end) = (from(gold, g), from(system, s), opener.span.end);
    loop {
        let inside = |word: &Placed| {
            if word.in_multiword { word.span.start < end } else { word.span.end <= end }
        };
        let (left, right) = (gold.get(golds.end), system.get(systems.end));
        if !left.is_some_and(inside) && !right.is_some_and(inside) {
            return (golds, systems);
        }
        let start = |word: Option<&Placed>| word.map_or(usize::MAX, |word| word.span.start);
        let (word, side) =
            if start(left) <= start(right) { (left, &mut golds) } else { (right, &mut systems) };
        side.end += 1;
        end = word.filter(|word| word.in_multiword).map_or(end, |word| end.max(word.span.end));
    }
}

fn keys(words: &[Placed]) -> Vec<String> {
    let key = |placed: &Placed| {
        // The official scorer drops spaces from tokens, but not from the words inside one.
        let form = placed.word.form();
        let form: String =
            if placed.in_multiword { form.nfd().collect() } else { spelling(form).collect() };
        form.to_lowercase()
    };
    words.iter().map(key).collect()
}

/// The pairs of a longest common subsequence. Of several, the official scorer's: it passes over a
/// word of `left` whenever that loses nothing.
fn common_subsequence(left: &[String], right: &[String]) -> Vec<(usize, usize)> {
    let mut longest = vec![vec![0_u16; right.len() + 1]; left.len() + 1];
    for l in (0..left.len()).rev() {
        for r in (0..right.len()).rev() {
            longest[l][r] = match left[l] == right[r] {
                true => longest[l + 1][r + 1] + 1,
                false => longest[l + 1][r].max(longest[l][r + 1]),
            };
        }
    }
    let (mut l, mut r, mut pairs) = (0, 0, Vec::new());
    while l < left.len() && r < right.len() {
        if left[l] == right[r] {
            pairs.push((l, r));
            (l, r) = (l + 1, r + 1);
        } else if longest[l][r] == longest[l + 1][r] {
            l += 1;
        } else {
            r += 1;
        }
    }
    pairs
}
