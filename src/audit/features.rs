//! The features from which one value of a word is predicted. They read all the other annotation of the
//! sentence, which a tagger or a parser never has.

use super::tree::{CodedTree, Codes, code};
use crate::hash;

/// Collects the keys of features. Each call names its feature by a number of its own.
pub(super) struct Keys<'k> {
    /// Sets the keys of one kind of question apart from all others.
    pub(super) seed: u64,
    pub(super) keys: &'k mut Vec<u64>,
}

impl Keys<'_> {
    fn add(&mut self, feature: usize, values: &[u64]) {
        let start = self.seed.wrapping_add(feature as u64);
        self.keys.push(values.iter().copied().fold(hash::mix(start), hash::combine));
    }

    /// Adds a feature for each row of values, with numbers from `first` on.
    fn add_all(&mut self, first: usize, rows: &[&[u64]]) {
        (first..).zip(rows).for_each(|(feature, values)| self.add(feature, values));
    }
}

/// The direction of `head` from `word`, and their distance in a few classes.
fn offset(word: u32, head: u32) -> (u64, u64) {
    let class = [2, 3, 4, 6, 9, 14].partition_point(|&least| least <= word.abs_diff(head));
    let direction = if head == 0 { 2 } else { u64::from(head < word) };
    (direction, 8 * direction + class as u64)
}

/// A hash of the features in which two words both have a value, and of whether they agree in each.
fn agreement(one: &Codes, other: &Codes) -> u64 {
    let shared = one.features.iter().filter(|it| other.feature(it.0) != 0);
    shared.fold(0, |sum, &(name, pair)| {
        sum.wrapping_add(hash::combine(name, (other.feature(name) == pair).into()))
    })
}

/// The features of UPOS, or with `is_xpos` of XPOS. Each reads the other of the two.
#[rustfmt::skip]
pub(super) fn of_tag(tree: &CodedTree, at: u32, is_xpos: bool, keys: &mut Keys) {
    let (word, head) = (tree.at(at), tree.at(tree.arcs.head(at)));
    let (before, after) = (tree.beside(at, -1), tree.beside(at, 1));
    let (other, feats) = (if is_xpos { word.upos } else { word.xpos }, word.features_but(0));
    let (direction, label) = (offset(at, tree.arcs.head(at)).0, word.label);
    keys.add_all(0, &[
        &[], &[word.form], &[word.lemma], &[other], &[feats], &[other, feats], &[other, label],
        &[label], &[label, head.upos, direction], &[word.form, label], &[word.lemma, feats],
        &[feats, label], &[word.shape, (at == 1).into()], &[word.shape, label],
        &[before.upos], &[after.upos], &[before.upos, after.upos, label],
        &[word.form, before.upos], &[word.form, after.upos], &[before.form], &[after.form],
        &[word.suffixes[1], label], &[word.form, other],
    ]);
    (30..).zip(word.suffixes).for_each(|(feature, suffix)| keys.add(feature, &[suffix]));
    word.features.iter().for_each(|&(name, _)| keys.add(40, &[name]));
    tree.dependents(at, at).for_each(|below| keys.add(41, &[tree.at(below).label]));
}

/// The features of the morphological feature whose name has the hash `name`.
#[rustfmt::skip]
pub(super) fn of_feature(tree: &CodedTree, at: u32, name: u64, keys: &mut Keys) {
    let (word, head) = (tree.at(at), tree.at(tree.arcs.head(at)));
    let (upos, label, others) = (word.upos, word.label, word.features_but(name));
    keys.add_all(0, &[
        &[upos], &[upos, word.form], &[upos, word.lemma], &[upos, word.xpos], &[upos, label],
        &[upos, others], &[word.form, others], &[word.form, label], &[word.suffixes[1], others],
        &[label, head.feature(name)], &[label, head.lemma], &[upos, (word.form == word.lemma).into()],
        &[upos, tree.beside(at, -1).feature(name)], &[upos, tree.beside(at, 1).feature(name)],
    ]);
    (20..).zip(word.suffixes).for_each(|(feature, suffix)| keys.add(feature, &[upos, suffix]));
    for below in tree.dependents(at, at).map(|below| tree.at(below)) {
        keys.add_all(30, &[&[below.label, below.feature(name)], &[below.label, below.lemma]]);
    }
}

/// The features of the label of the word `at`, which has a head.
#[rustfmt::skip]
pub(super) fn of_label(tree: &CodedTree, at: u32, keys: &mut Keys) {
    let above = tree.arcs.head(at);
    let (word, head, (direction, distance)) = (tree.at(at), tree.at(above), offset(at, above));
    let pair = hash::combine(hash::combine(word.upos, head.upos), direction);
    let (first, case) = (tree.span(at).0, word.feature(code("Case")));
    keys.add_all(0, &[
        &[word.upos], &[direction], &[pair], &[pair, distance], &[word.form], &[word.lemma, word.upos],
        &[pair, word.lemma], &[word.upos, case, head.lemma], &[word.lemma, head.lemma],
        &[word.upos, word.features_but(0)], &[pair, word.features_but(0)], &[word.xpos],
        &[word.xpos, head.xpos, direction], &[pair, head.label], &[pair, agreement(word, head)],
        &[pair, tree.beside(at, -1).upos], &[pair, tree.beside(at, 1).upos],
        &[pair, tree.at(first).form], &[pair, tree.beside(first, -1).form],
        &[pair, word.suffixes[1]], &[pair, word.shape, head.shape],
        &[pair, tree.dependents(at, at).count().min(3) as u64],
    ]);
    word.features.iter().for_each(|&(_, feature)| keys.add(30, &[pair, feature]));
    head.features.iter().for_each(|&(_, feature)| keys.add(31, &[pair, feature]));
    for below in tree.dependents(at, at).map(|below| tree.at(below)) {
        keys.add_all(32, &[&[below.label], &[pair, below.label], &[below.label, below.lemma]]);
    }
    for sibling in tree.dependents(above, at).filter(|&sibling| sibling != at) {
        let label = tree.at(sibling).label;
        keys.add_all(35, &[&[word.upos, case, label], &[pair, label, (sibling < at).into()]]);
    }
}

/// The features of `above` as the head of the word `at`, whose label is given.
#[rustfmt::skip]
pub(super) fn of_head(tree: &CodedTree, at: u32, above: u32, keys: &mut Keys) {
    /// Only this many words between the two are looked at.
    const REACH: usize = 40;
    let (word, head, (direction, distance)) = (tree.at(at), tree.at(above), offset(at, above));
    let (label, (first, last)) = (word.label, tree.span(at));
    let arc = hash::combine(hash::combine(label, head.upos), direction);
    let (low, high) = if above < at { (above, first) } else { (last, above) };
    let between = || (low + 1..high).take(REACH);
    let count = |wanted: u64| between().filter(|&it| tree.at(it).upos == wanted).count().min(3) as u64;
    let crosses = between().any(|it| !tree.arcs.dominates(above, it));
    let siblings = || tree.dependents(above, at).filter(|&it| it != at);
    let twins = siblings().filter(|&it| tree.at(it).label == label).count().min(2) as u64;
    let inner = siblings().filter(|&it| low < it && it < high).min_by_key(|it| it.abs_diff(at));
    let marker = if first == at { 0 } else { tree.at(first).lemma };
    keys.add_all(0, &[
        &[arc], &[arc, distance], &[label, offset(low, high).1, direction], &[arc, word.upos],
        &[label, head.lemma], &[arc, word.lemma], &[word.lemma, head.lemma], &[arc, head.label],
        &[label, head.xpos, direction], &[arc, head.features_but(0)], &[arc, agreement(word, head)],
        &[arc, count(head.upos)], &[arc, count(code("VERB"))], &[arc, count(code("PUNCT"))],
        &[crosses.into()], &[label, crosses.into()], &[label, twins], &[arc, marker],
        &[label, marker, head.lemma], &[arc, inner.map_or(0, |it| tree.at(it).label)],
        &[arc, tree.beside(above, -1).upos], &[arc, tree.beside(above, 1).upos],
        &[word.form, head.label, direction],
    ]);
}
