//! LAS for groups of words, for error analysis.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};
use strum::{Display, EnumString, VariantNames};

use super::Score;
use super::align::Alignment;
use super::document::TextWord;
use super::metrics::{WordComparer, relation};
use crate::corpus::Sentence;
use crate::error::{Error, Result};

/// The lowest value in each bin of sentence lengths, and of distances to the head.
const LENGTHS: &[usize] = &[1, 11, 21, 31, 41, 51];
const DISTANCES: &[usize] = &[1, 2, 3, 4, 7, 11];

/// How [`evaluate_by`] groups words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum Grouping {
    /// By dependency label, without subtypes.
    Label,
    /// By the number of words in the gold sentence.
    Length,
    /// By the distance to the head.
    Distance,
}

/// LAS for each group. It prints as a table, and serialises as a map from the groups' names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakdown {
    grouping: Grouping,
    groups: Vec<(String, Score)>,
}

impl Breakdown {
    /// The groups' names and scores: labels from the most frequent down, bins from the lowest up.
    pub fn groups(&self) -> &[(String, Score)] {
        &self.groups
    }
}

/// The start and the name of the bin that holds `value`, which is at least 1.
fn bin(value: usize, starts: &[usize]) -> (usize, String) {
    let next = starts.partition_point(|&start| start <= value);
    let start = starts[next - 1];
    let name = match starts.get(next) {
        None => format!("{start}+"),
        Some(&end) if end == start + 1 => start.to_string(),
        Some(&end) => format!("{start}-{}", end - 1),
    };
    (start, name)
}

/// LAS for groups of words. Fails where [`evaluate`](crate::evaluate) does.
///
/// Recall groups words by their gold arcs, and precision by the system's.
pub fn evaluate_by(
    gold: &[Sentence],
    system: &[Sentence],
    grouping: Grouping,
) -> Result<Breakdown> {
    let comparer = WordComparer::new(gold, system)?;
    let Alignment { gold, system, gold_of } = &comparer.alignment;
    let group = |item: &TextWord| match (grouping, item.word.head) {
        (Grouping::Label, _) => (0, relation(item.word).to_owned()),
        (Grouping::Length, _) => {
            bin(gold.sentence_length(gold.sentence_at(item.span.start)), LENGTHS)
        }
        (Grouping::Distance, None) => (usize::MAX, "_".to_owned()),
        (Grouping::Distance, Some(0)) => (0, "root".to_owned()),
        (Grouping::Distance, Some(head)) => bin(head.abs_diff(item.index + 1), DISTANCES),
    };
    let mut scores: BTreeMap<(usize, String), Score> = BTreeMap::new();
    for item in gold.words.iter().filter(|item| item.word.head.is_some()) {
        scores.entry(group(item)).or_default().gold += 1;
    }
    for (s, item) in system.words.iter().enumerate().filter(|&(s, _)| comparer.has_gold_arc(s)) {
        // A correct arc counts in its gold group, even if the tokenization changed its length.
        let correct = gold_of[s].filter(|&g| comparer.same_arc(g, s)).map(|g| &gold.words[g]);
        let score = scores.entry(group(correct.unwrap_or(item))).or_default();
        score.system += 1;
        score.correct += usize::from(correct.is_some());
    }
    let mut groups: Vec<_> = scores.into_iter().map(|((_, name), score)| (name, score)).collect();
    if grouping == Grouping::Label {
        groups.sort_by_key(|(_, score)| std::cmp::Reverse(score.gold));
    }
    Ok(Breakdown { grouping, groups })
}

impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.groups.iter().map(|(name, _)| name.chars().count());
        let width = names.fold(10, usize::max).min(40) + 1;
        write!(f, "{:width$}", self.grouping)?;
        writeln!(f, "|      Gold |    System | Precision |    Recall |    LAS F1")?;
        writeln!(f, "{}{}", "-".repeat(width), "+-----------".repeat(5))?;
        for (name, score) in &self.groups {
            write!(f, "{name:width$}|{:10} |{:10} |", score.gold, score.system)?;
            let (precision, recall, f1) = (score.precision(), score.recall(), score.f1());
            writeln!(f, "{precision:10.2} |{recall:10.2} |{f1:10.2}")?;
        }
        Ok(())
    }
}

impl Serialize for Breakdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.groups.iter().map(|(name, score)| (name, score)))
    }
}
