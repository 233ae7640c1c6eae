//! The shared task's alignment of words.
//!
//! Ordinary words align if they cover the same characters. A multiword span is a piece of text that
//! overlapping multiword tokens cover. Its words align by the longest common subsequence of their
//! lower-cased forms.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::document::{Document, TextWord, without_spaces};
use crate::corpus::Sentence;
use crate::error::Result;

/// Aligning a multiword span takes memory that is quadratic in its number of words.
const MAX_SPAN_WORDS: usize = 2_000;

pub(super) struct Alignment<'a> {
    pub(super) gold: Document<'a>,
    pub(super) system: Document<'a>,
    /// For each system word, the position of the gold word that it is aligned to.
    pub(super) gold_of: Vec<Option<usize>>,
}

impl<'a> Alignment<'a> {
    pub(super) fn new(gold: &'a [Sentence], system: &'a [Sentence]) -> Result<Self> {
        let (gold, system) = (Document::new(gold)?, Document::new(system)?);
        gold.check_same_text(&system)?;
        let mut gold_of = vec![None; system.words.len()];
        let (mut g, mut s) = (0, 0);
        while let (Some(left), Some(right)) = (gold.words.get(g), system.words.get(s)) {
            if left.in_multiword || right.in_multiword {
                let [golds, systems] = multiword_span(&gold.words, &system.words, g, s);
                if golds.len().max(systems.len()) > MAX_SPAN_WORDS {
                    let limit = format!("the limit of {MAX_SPAN_WORDS} words");
                    return Err(gold.error(g, format!("multiword tokens overlap beyond {limit}")));
                }
                let gold_forms = comparable_forms(&gold.words[golds.clone()]);
                let system_forms = comparable_forms(&system.words[systems.clone()]);
                for (g, s) in common_subsequence(&gold_forms, &system_forms) {
                    gold_of[systems.start + s] = Some(golds.start + g);
                }
                (g, s) = (golds.end, systems.end);
            } else if left.span == right.span {
                gold_of[s] = Some(g);
                (g, s) = (g + 1, s + 1);
            } else if left.span.start <= right.span.start {
                g += 1;
            } else {
                s += 1;
            }
        }
        Ok(Self { gold, system, gold_of })
    }
}

/// The gold and system words of the shortest span that starts with the multiword token at `gold[g]` or
/// `system[s]`, and does not end inside another multiword token.
fn multiword_span(gold: &[TextWord], system: &[TextWord], g: usize, s: usize) -> [Range<usize>; 2] {
    let first = if gold[g].in_multiword { &gold[g] } else { &system[s] };
    let from = |words: &[TextWord], at: usize| {
        let start =
            at + usize::from(!words[at].in_multiword && words[at].span.start < first.span.start);
        start..start
    };
    let (mut golds, mut systems, mut end) = (from(gold, g), from(system, s), first.span.end);
    loop {
        let inside = |word: &TextWord| {
            if word.in_multiword { word.span.start < end } else { word.span.end <= end }
        };
        let (left, right) = (gold.get(golds.end), system.get(systems.end));
        if !left.is_some_and(inside) && !right.is_some_and(inside) {
            return [golds, systems];
        }
        let start = |word: Option<&TextWord>| word.map_or(usize::MAX, |word| word.span.start);
        let (word, side) =
            if start(left) <= start(right) { (left, &mut golds) } else { (right, &mut systems) };
        side.end += 1;
        end = word.filter(|word| word.in_multiword).map_or(end, |word| end.max(word.span.end));
    }
}

fn comparable_forms(words: &[TextWord]) -> Vec<String> {
    let key = |item: &TextWord| {
        // The official scorer drops spaces from tokens, but not from the words inside one.
        let form = item.word.form();
        let form: String =
            if item.in_multiword { form.nfd().collect() } else { without_spaces(form).collect() };
        form.to_lowercase()
    };
    words.iter().map(key).collect()
}

/// The pairs of a longest common subsequence. Ties are broken as in the official scorer, which
/// skips a word of `left` whenever that does not shorten the result.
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
