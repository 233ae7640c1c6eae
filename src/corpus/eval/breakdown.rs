//! LAS for groups of words, for error analysis.

use std::collections::BTreeMap;
use std::fmt;

use hashbrown::HashSet;
use serde::{Serialize, Serializer};
use strum::{Display, EnumString, VariantNames};

use super::Score;
use super::align::Alignment;
use super::document::Document;
use super::metrics::{WordComparer, relation};
use crate::corpus::{Sentence, Word, lower_case, normalize};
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
    /// By the gold UPOS.
    Upos,
    /// By whether the training data has the form, in any letter case. It needs [`Analysis`](crate::eval::Analysis).
    Unknown,
    /// By whether the arc is projective.
    Projectivity,
}

/// LAS for each group. It prints as a table, and serialises as a map from the groups' names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakdown {
    grouping: Grouping,
    groups: Vec<(String, Score)>,
}

impl Breakdown {
    /// The groups' names and scores: labels and tags from the most frequent down, bins from the lowest up.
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
    Breakdown::new(&WordComparer::new(gold, system)?, grouping, None)
}

/// The form by which a word counts as known.
pub(super) fn known_form(word: &Word) -> String {
    lower_case(&normalize(&word.form)).to_string()
}

impl Breakdown {
    /// `known` has the forms of the training data.
    pub(super) fn new(
        comparer: &WordComparer,
        grouping: Grouping,
        known: Option<&HashSet<String>>,
    ) -> Result<Self> {
        if grouping == Grouping::Unknown && known.is_none() {
            return Err(Error::Invalid(
                "only an `Analysis` with training data knows the unknown words".into(),
            ));
        }
        let gold = &comparer.alignment.gold;
        let group = |document: &Document, position: usize| {
            let item = &document.words[position];
            let either =
                |names: [&str; 2], second: bool| (second.into(), names[usize::from(second)].into());
            match (grouping, item.word.head) {
                (Grouping::Label, _) => (0, relation(item.word).to_owned()),
                (Grouping::Upos, _) => (0, item.word.upos.to_string()),
                (Grouping::Length, _) => {
                    bin(gold.sentence_length(gold.sentence_at(item.span.start)), LENGTHS)
                }
                (Grouping::Unknown, _) => either(
                    ["known", "unknown"],
                    known.is_some_and(|it| !it.contains(&known_form(item.word))),
                ),
                (Grouping::Projectivity, _) => {
                    either(["projective", "non-projective"], document.is_non_projective(position))
                }
                (Grouping::Distance, None) => (usize::MAX, "_".to_owned()),
                (Grouping::Distance, Some(0)) => (0, "root".to_owned()),
                (Grouping::Distance, Some(head)) => bin(head.abs_diff(item.index + 1), DISTANCES),
            }
        };
        let is_about_words = matches!(grouping, Grouping::Upos | Grouping::Unknown);
        let scores = grouped_scores(comparer, group, is_about_words, WordComparer::same_arc);
        let mut groups: Vec<_> =
            scores.into_iter().map(|((_, name), score)| (name, score)).collect();
        if matches!(grouping, Grouping::Label | Grouping::Upos) {
            groups.sort_by_key(|(_, score)| std::cmp::Reverse(score.gold));
        }
        Ok(Self { grouping, groups })
    }

    pub(super) fn grouping(&self) -> Grouping {
        self.grouping
    }
}

/// The score of each `group` of words. A right arc counts in its gold group, even if the tokenization changed
/// its length. If the groups are `about_words` and not about arcs, so does every word that is aligned.
pub(super) fn grouped_scores<'a, K: Ord>(
    comparer: &WordComparer<'a>,
    group: impl Fn(&Document, usize) -> K,
    about_words: bool,
    is_right: impl Fn(&WordComparer<'a>, usize, usize) -> bool,
) -> BTreeMap<K, Score> {
    let Alignment { gold, system, gold_of } = &comparer.alignment;
    let mut scores = BTreeMap::<K, Score>::new();
    for g in (0..gold.words.len()).filter(|&g| gold.words[g].word.head.is_some()) {
        scores.entry(group(gold, g)).or_default().gold += 1;
    }
    for s in (0..system.words.len()).filter(|&s| comparer.has_gold_arc(s)) {
        let is_correct = gold_of[s].is_some_and(|g| is_right(comparer, g, s));
        let in_gold = gold_of[s].filter(|_| is_correct || about_words);
        let score =
            scores.entry(in_gold.map_or_else(|| group(system, s), |g| group(gold, g))).or_default();
        score.system += 1;
        score.correct += usize::from(is_correct);
    }
    scores
}

impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.groups.iter().map(|(name, _)| name.chars().count());
        let width = names.fold(self.grouping.to_string().len().max(10), usize::max).min(40) + 1;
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
