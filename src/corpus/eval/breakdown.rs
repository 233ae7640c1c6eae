//! LAS for groups of words, for error analysis.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use super::Score;
use super::align::Alignment;
use super::document::Placed;
use super::metrics::{Judge, relation};
use crate::corpus::Sentence;
use crate::error::{Error, Result};

/// Where each bin starts.
const LENGTHS: &[usize] = &[1, 11, 21, 31, 41, 51];
const DISTANCES: &[usize] = &[1, 2, 3, 4, 7, 11];

/// How [`evaluate_by`] groups words.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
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
    let judge = Judge::new(gold, system)?;
    let Alignment { gold, system, partners } = &judge.alignment;
    let group = |placed: &Placed| match (grouping, placed.word.head) {
        (Grouping::Label, _) => (0, relation(placed.word).to_owned()),
        (Grouping::Length, _) => {
            bin(gold.sentence_length(gold.sentence_at(placed.span.start)), LENGTHS)
        }
        (Grouping::Distance, None) => (usize::MAX, "_".to_owned()),
        (Grouping::Distance, Some(0)) => (0, "root".to_owned()),
        (Grouping::Distance, Some(head)) => bin(head.abs_diff(placed.index + 1), DISTANCES),
    };
    let mut scores: BTreeMap<(usize, String), Score> = BTreeMap::new();
    for placed in gold.words.iter().filter(|placed| placed.word.head.is_some()) {
        scores.entry(group(placed)).or_default().gold += 1;
    }
    for (s, placed) in system.words.iter().enumerate().filter(|&(s, _)| judge.has_gold_arc(s)) {
        // Another tokenization can change the length of a correct arc. It keeps its gold group.
        let correct = partners[s].filter(|&g| judge.same_arc(g, s)).map(|g| &gold.words[g]);
        let score = scores.entry(group(correct.unwrap_or(placed))).or_default();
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
        writeln!(
            f,
            "{:width$}|      Gold |    System | Precision |    Recall |    LAS F1",
            self.grouping
        )?;
        writeln!(f, "{}{}", "-".repeat(width), "+-----------".repeat(5))?;
        for (name, score) in &self.groups {
            write!(f, "{name:width$}|{:10} |{:10} |", score.gold, score.system)?;
            writeln!(
                f,
                "{:10.2} |{:10.2} |{:10.2}",
                score.precision(),
                score.recall(),
                score.f1()
            )?;
        }
        Ok(())
    }
}

impl Serialize for Breakdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.groups.iter().map(|(name, score)| (name, score)))
    }
}
