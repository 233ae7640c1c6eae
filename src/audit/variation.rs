//! Finds the same words annotated in different ways (Dickinson and Meurers 2003; Boyd, Dickinson and
//! Meurers 2008).

use hashbrown::HashMap;

use super::finding::{AuditedColumn, Doubt, Finding, odds_of_error};
use super::tree::CodedTree;
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Sentence, normalize};
use crate::hash;

const COLUMNS: [AuditedColumn; 6] = {
    use AuditedColumn::{Deprel, Feats, Head, Lemma, Upos, Xpos};
    [Lemma, Upos, Xpos, Feats, Head, Deprel]
};
/// The count that a value is given in a context in which it does not otherwise occur.
const SMOOTHING: f64 = 0.05;
/// The probability that a mistake gives one particular value.
const BY_MISTAKE: f64 = 0.2;
/// A head is compared if it is among this many words on either side, which must then all be the same.
const HEAD_REACH: i32 = 2;

/// The indices of a sentence and of a word in it.
type Place = (usize, usize);

/// A hash of the words that should decide `column` of the word `at`, unless it is not annotated.
fn context(column: AuditedColumn, tree: &CodedTree, at: u32) -> Option<u64> {
    let (word, head) = (tree.at(at), tree.arcs.head(at));
    let window =
        |reach: i32| (-reach..=reach).map(|it| tree.beside(at, it).form).fold(0, hash::combine);
    let parts = match column {
        AuditedColumn::Lemma => {
            [word.form, word.upos, hash::combine(word.features_but(0), word.shape)]
        }
        AuditedColumn::Head | AuditedColumn::Deprel if head == NO_WORD || head == 0 => return None,
        AuditedColumn::Head if head.abs_diff(at) > HEAD_REACH as u32 => return None,
        AuditedColumn::Head => [window(HEAD_REACH), 0, 0],
        AuditedColumn::Deprel => {
            let first = tree.at(tree.span(at).0).form;
            [hash::combine(word.form, first), tree.at(head).form, (head < at).into()]
        }
        AuditedColumn::Upos => [window(1), 0, 0],
        _ => [window(1), word.upos, 0],
    };
    Some(parts.into_iter().fold(column as u64, hash::combine))
}

/// The value that is compared. A head is counted from its dependent.
fn value(column: AuditedColumn, treebank: &[Sentence], (sentence, index): Place) -> String {
    let word = &treebank[sentence].words[index];
    match (column, word.head) {
        (AuditedColumn::Head, Some(head)) => (head as isize - index as isize).to_string(),
        _ => normalize(&column.read(word)).into_owned(),
    }
}

/// A finding for each value that is no more frequent than another in the same words.
pub(super) fn variations(treebank: &[Sentence], trees: &[CodedTree]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for column in COLUMNS {
        let mut contexts = HashMap::<u64, Vec<Place>>::new();
        for (sentence, tree) in trees.iter().enumerate() {
            for place in (0..tree.arcs.words() as usize).map(|index| (sentence, index)) {
                let is_given = match column {
                    AuditedColumn::Feats => tree.has_features,
                    _ => value(column, treebank, place) != "_",
                };
                let context = context(column, tree, place.1 as u32 + 1).filter(|_| is_given);
                context.into_iter().for_each(|it| contexts.entry(it).or_default().push(place));
            }
        }
        for places in contexts.values().filter(|places| places.len() > 1) {
            compare(column, places, (treebank, trees), &mut findings);
        }
    }
    findings
}

/// Adds findings for the `places` of one context whose value is no more frequent there than another.
fn compare(
    column: AuditedColumn,
    places: &[Place],
    (treebank, trees): (&[Sentence], &[CodedTree]),
    findings: &mut Vec<Finding>,
) {
    let mut values = Vec::from_iter(places.iter().map(|&it| (value(column, treebank, it), it)));
    values.sort_unstable();
    let mut groups = Vec::from_iter(values.chunk_by(|a, b| a.0 == b.0));
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group[0].1));
    for (rank, group) in groups.iter().enumerate() {
        let rival = groups.get(usize::from(rank == 0)).filter(|it| it.len() >= group.len());
        let Some(rival @ &&[(ref usual, (sentence, index)), ..]) = rival else { continue };
        let (count, other) = (rival.len(), &treebank[sentence]);
        let (file, line) = (&other.file, other.line_of(index));
        let others = (group.len() - 1) as f64;
        let predicted = (others + SMOOTHING) / (others + count as f64 + 2.0 * SMOOTHING);
        // The same words can rightly differ, so counts alone never make an error likelier than not.
        let odds = odds_of_error(predicted, BY_MISTAKE).min(1.0);
        for &(_, (sentence, word)) in *group {
            let head = usual.parse().ok().and_then(|offset| word.checked_add_signed(offset));
            let suggested = match head.filter(|_| column == AuditedColumn::Head) {
                Some(head) if trees[sentence].arcs.dominates(word as u32 + 1, head as u32) => {
                    continue;
                }
                Some(head) => head.to_string(),
                None => column.read(&other.words[index]),
            };
            let (given, finding) = (group.len(), Doubt { word, column, suggested, odds });
            let variation = Some(format!(
                "the same words have this value {given} of {} times, and another at {file}:{line}",
                places.len()
            ));
            findings.push(Finding { variation, ..finding.into_finding(treebank, sentence) });
        }
    }
}
