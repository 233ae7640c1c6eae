//! Which words of each gold sentence a system gets wrong.

use std::ops::Range;

use super::align::Alignment;
use super::metrics::WordComparer;

/// How a system does on one gold sentence.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    /// The indices of the gold words that have a wrong head or label, or that the system lacks.
    pub(super) wrong: Vec<usize>,
    /// Whether one of them has more wrong than its label.
    pub(super) has_wrong_head: bool,
    /// The indices of the system's sentences that share text with it.
    pub(super) sentences: Range<usize>,
}

/// The outcome of each gold sentence, and for each of the system's sentences the indices of its wrong words.
pub(super) fn outcomes(comparer: &WordComparer) -> (Vec<Outcome>, Vec<Vec<usize>>) {
    let Alignment { gold, system, gold_of } = &comparer.alignment;
    let (mut system_of, mut wrong) =
        (vec![None; gold.words.len()], vec![vec![]; system.sentences.len()]);
    for (s, item) in system.words.iter().enumerate() {
        gold_of[s].into_iter().for_each(|g| system_of[g] = Some(s));
        if comparer.has_gold_arc(s) && !gold_of[s].is_some_and(|g| comparer.same_arc(g, s)) {
            wrong[item.sentence].push(item.index);
        }
    }
    let mut outcomes = Vec::from_iter(gold.sentences.iter().map(|span| {
        let end = system.sentences.partition_point(|other| other.start < span.end);
        Outcome { sentences: system.sentence_at(span.start)..end, ..Outcome::default() }
    }));
    for (g, item) in gold.words.iter().enumerate().filter(|(_, item)| item.word.head.is_some()) {
        if !system_of[g].is_some_and(|s| comparer.same_arc(g, s)) {
            let outcome = &mut outcomes[item.sentence];
            outcome.wrong.push(item.index);
            outcome.has_wrong_head |= !system_of[g].is_some_and(|s| comparer.same_head(g, s));
        }
    }
    (outcomes, wrong)
}
