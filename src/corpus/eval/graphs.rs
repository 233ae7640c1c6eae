//! ELAS and EULAS, the metrics of enhanced dependencies (Bouma, Seddah and Zeman 2020).
//!
//! As in the official scorer, empty nodes and the arcs from them do not count, unless they were collapsed into labels before.

use super::align::Alignment;
use super::document::Document;
use crate::corpus::ud::label_type;

/// Where an arc comes from.
#[derive(Clone, Copy, PartialEq)]
enum Head {
    Root,
    /// A position among the words of a document.
    Word(usize),
    /// The ID names no word, or a word that is not aligned.
    Unknown,
}

/// The head and the label of each arc in the DEPS of the word at `position`.
fn arcs<'a>(document: &Document<'a>, position: usize) -> impl Iterator<Item = (Head, &'a str)> {
    let item = &document.words[position];
    let (first, ids) = (position - item.index, 1..=document.sentence_length(item.sentence));
    item.word.enhanced_arcs().filter(|(head, _)| !head.contains('.')).map(move |(head, label)| {
        match head.parse() {
            Ok(0) => (Head::Root, label),
            Ok(id) if ids.contains(&id) => (Head::Word(first + id - 1), label),
            _ => (Head::Unknown, label),
        }
    })
}

pub(super) fn arc_count(document: &Document, position: usize) -> usize {
    arcs(document, position).count()
}

/// How many arcs the aligned words `g` and `s` share: with their whole labels, and without subtypes.
pub(super) fn shared_arcs(
    Alignment { gold, system, gold_of }: &Alignment,
    g: usize,
    s: usize,
) -> [usize; 2] {
    let relations = |label| str::split(label, '>').map(label_type);
    let mut counts = [0; 2];
    for (head, label) in arcs(system, s) {
        let head = if let Head::Word(word) = head {
            gold_of[word].map_or(Head::Unknown, Head::Word)
        } else {
            head
        };
        for (_, gold_label) in arcs(gold, g).filter(|&(it, _)| it == head && head != Head::Unknown)
        {
            counts[0] += usize::from(label == gold_label);
            counts[1] += usize::from(relations(label).eq(relations(gold_label)));
        }
    }
    counts
}
