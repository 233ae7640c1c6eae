//! What kinds of error one system makes, and how a second one differs from it.

use std::fmt;

use hashbrown::HashSet;
use serde::Serialize;
use strum::VariantNames;

use super::breakdown::{grouped_scores, known_form};
use super::confusions::{Confusion, confusions};
use super::document::Document;
use super::metrics::{WordComparer, relation, scores_of};
use super::outcomes::{Outcome, outcomes};
use super::{Breakdown, Evaluation, Grouping, Metric, Score};
use crate::corpus::Sentence;
use crate::corpus::draw::text::printable;
use crate::error::{Error, Result};

/// How many rows of a long list are displayed, unless a precision is given, as in `{:.30}`.
const SHOWN: usize = 10;

/// An analysis of the errors of one system or two. It displays as tables, and serialises with all its rows.
///
/// ```
/// use dyparse::{Silent, eval::Analysis, read_conllu};
///
/// let gold = read_conllu("data/sample-test.conllu", &Silent)?;
/// let mut system = gold.clone();
/// system[0].words_mut()[0].set_deprel("amod");
/// let analysis = Analysis::new(&gold, &[("mine", &system)], None)?;
/// assert!(analysis.to_string().contains("amod"));
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Serialize)]
pub struct Analysis<'a> {
    #[serde(skip)]
    pub(super) gold: &'a [Sentence],
    pub(super) systems: Vec<SystemErrors<'a>>,
    /// The sentences in which the second system has fewer wrong arcs than the first, and those in which it
    /// has more. The largest differences come first.
    pub(super) mended: Vec<Change<'a>>,
    pub(super) broken: Vec<Change<'a>>,
}

#[derive(Serialize)]
pub(super) struct SystemErrors<'a> {
    pub(super) name: &'a str,
    pub(super) scores: Evaluation,
    las_without_punctuation: Score,
    uas_without_punctuation: Score,
    /// The sentences in which all heads and labels are right, and those in which all heads are.
    labelled_sentences: Score,
    unlabelled_sentences: Score,
    pub(super) label_confusions: Vec<Confusion<'a>>,
    pub(super) tag_confusions: Vec<Confusion<'a>>,
    #[serde(serialize_with = "by_grouping")]
    pub(super) by: Vec<Breakdown>,
    #[serde(skip)]
    pub(super) sentences: &'a [Sentence],
    #[serde(skip)]
    pub(super) outcomes: Vec<Outcome>,
    /// For each of `sentences`, the indices of its wrong words.
    #[serde(skip)]
    pub(super) wrong: Vec<Vec<usize>>,
}

fn by_grouping<S: serde::Serializer>(all: &[Breakdown], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(all.iter().map(|it| (it.grouping().to_string(), it)))
}

/// A gold sentence with its number of wrong arcs in each of two systems.
#[derive(Serialize)]
pub(super) struct Change<'a> {
    #[serde(skip)]
    pub(super) index: usize,
    sent_id: Option<&'a str>,
    line: usize,
    text: String,
    pub(super) errors: [usize; 2],
}

impl<'a> SystemErrors<'a> {
    fn new(
        gold: &'a [Sentence],
        (name, sentences): (&'a str, &'a [Sentence]),
        known: Option<&HashSet<String>>,
    ) -> Result<Self> {
        let comparer = &WordComparer::new(gold, sentences)?;
        let is_punctuation = |document: &Document, position: usize| {
            let word = document.words[position].word;
            word.upos == "PUNCT" || relation(word) == "punct"
        };
        let [las_without_punctuation, uas_without_punctuation] =
            [WordComparer::same_arc, WordComparer::same_head].map(|is_right| {
                grouped_scores(comparer, is_punctuation, true, is_right)
                    .remove(&false)
                    .unwrap_or_default()
            });
        let (outcomes, wrong) = outcomes(comparer);
        let whole = |is_right: fn(&Outcome) -> bool| {
            let with_arcs =
                gold.iter().zip(&outcomes).filter(|it| it.0.words.iter().any(|w| w.head.is_some()));
            let (all, correct) =
                (with_arcs.clone().count(), with_arcs.filter(|it| is_right(it.1)).count());
            Score { correct, gold: all, system: all, aligned: 0 }
        };
        let groupings = Grouping::VARIANTS.iter().filter_map(|name| name.parse().ok());
        let groupings = groupings.filter(|&it| it != Grouping::Unknown || known.is_some());
        let [label_confusions, tag_confusions] = confusions(comparer);
        Ok(Self {
            name,
            scores: scores_of(comparer),
            las_without_punctuation,
            uas_without_punctuation,
            labelled_sentences: whole(|outcome| outcome.wrong.is_empty()),
            unlabelled_sentences: whole(|outcome| !outcome.has_wrong_head),
            label_confusions,
            tag_confusions,
            by: groupings.map(|it| Breakdown::new(comparer, it, known)).collect::<Result<_>>()?,
            sentences,
            outcomes,
            wrong,
        })
    }
}

/// A row of a table of scores: its name, the number of gold items, and each system's F1.
pub(super) type Row<'r> = (&'r str, usize, Vec<f64>);

impl<'a> Analysis<'a> {
    /// Analyses one or two `systems`, each with its name. Unknown words are those that `training` lacks. It
    /// fails where [`evaluate`](crate::evaluate) does.
    pub fn new(
        gold: &'a [Sentence],
        systems: &[(&'a str, &'a [Sentence])],
        training: Option<&[Sentence]>,
    ) -> Result<Self> {
        if !(1..=2).contains(&systems.len()) {
            return Err(Error::Invalid("an analysis is of one system or two".into()));
        }
        let known =
            training.map(|it| it.iter().flat_map(Sentence::words).map(known_form).collect());
        let systems = systems.iter().map(|&system| SystemErrors::new(gold, system, known.as_ref()));
        let systems: Vec<_> = systems.collect::<Result<_>>()?;
        let change = |(index, sentence): (usize, &'a Sentence)| {
            let errors =
                [systems.first()?, systems.get(1)?].map(|it| it.outcomes[index].wrong.len());
            let (sent_id, line) = (sentence.comment("sent_id"), sentence.line);
            (errors[0] != errors[1]).then(|| Change {
                index,
                sent_id,
                line,
                text: sentence.text(),
                errors,
            })
        };
        let mut changes = Vec::from_iter(gold.iter().enumerate().filter_map(change));
        changes.sort_by_key(|it| {
            (std::cmp::Reverse(it.errors[0].abs_diff(it.errors[1])), it.errors[0])
        });
        let (mended, broken) = changes.into_iter().partition(|it| it.errors[1] < it.errors[0]);
        Ok(Self { gold, systems, mended, broken })
    }

    /// The LAS of the first system for groups of words. It is `None` for unknown words without training data.
    pub fn breakdown(&self, grouping: Grouping) -> Option<&Breakdown> {
        self.systems[0].by.iter().find(|it| it.grouping() == grouping)
    }

    /// The tables of scores, each with its title.
    pub(super) fn tables(&self) -> Vec<(String, Vec<Row<'_>>)> {
        let row = |name, score: &dyn Fn(&SystemErrors) -> Score| {
            (
                name,
                score(&self.systems[0]).gold,
                self.systems.iter().map(|it| score(it).f1()).collect(),
            )
        };
        let overall = vec![
            row("LAS", &|it| it.scores.score(Metric::Las)),
            row("UAS", &|it| it.scores.score(Metric::Uas)),
            row("UPOS", &|it| it.scores.score(Metric::Upos)),
            row("LAS without punctuation", &|it| it.las_without_punctuation),
            row("UAS without punctuation", &|it| it.uas_without_punctuation),
            row("Sentences with all arcs right", &|it| it.labelled_sentences),
            row("Sentences with all heads right", &|it| it.unlabelled_sentences),
        ];
        let grouped = self.systems[0].by.iter().enumerate().map(|(index, breakdown)| {
            let groups = breakdown.groups().iter().filter(|(_, score)| score.gold > 0);
            let rows = groups.map(|(name, _)| {
                row(name, &|system| {
                    let found = system.by[index].groups().iter().find(|it| it.0 == *name);
                    found.map(|it| it.1).unwrap_or_default()
                })
            });
            let title = match breakdown.grouping() {
                Grouping::Upos => "LAS by UPOS".to_owned(),
                Grouping::Unknown => "LAS of known and unknown words".to_owned(),
                Grouping::Length => "LAS by sentence length".to_owned(),
                other => format!("LAS by {other}"),
            };
            (title, rows.collect())
        });
        [("Overall".to_owned(), overall)].into_iter().chain(grouped).collect()
    }

    /// The names of the columns that [`Self::cells`] fills.
    pub(super) fn columns(&self) -> &'static [&'static str] {
        if self.systems.len() == 1 { &["Gold", "Score"] } else { &["Gold", "A", "B", "B - A"] }
    }

    pub(super) fn cells((_, gold, scores): &Row) -> Vec<String> {
        let difference = scores.get(1).map(|second| format!("{:+.2}", second - scores[0]));
        let scores = scores.iter().map(|score| format!("{score:.2}"));
        [gold.to_string()].into_iter().chain(scores).chain(difference).collect()
    }

    /// Each system's lists of confusions, with their titles.
    pub(super) fn confusions(&self) -> impl Iterator<Item = (String, &[Confusion<'a>])> {
        self.systems.iter().zip(["A", "B"]).flat_map(|(system, letter)| {
            let of = if self.systems.len() == 1 { String::new() } else { format!(" in {letter}") };
            [("labels", &system.label_confusions), ("tags", &system.tag_confusions)]
                .map(|(name, list)| (format!("Confusions of {name}{of}"), &list[..]))
        })
    }

    /// The mended and the broken sentences, with their titles. There are none for one system.
    pub(super) fn changes(&self) -> impl Iterator<Item = (String, &[Change<'a>])> {
        let lists = [
            ("mends", &self.mended, 1, "are now wholly right"),
            ("breaks", &self.broken, 0, "were wholly right"),
        ];
        lists.into_iter().filter(|_| self.systems.len() == 2).map(|(verb, list, side, when)| {
            let (all, whole) = (list.len(), list.iter().filter(|it| it.errors[side] == 0).count());
            (format!("Sentences that B {verb}: {all}, of which {whole} {when}"), &list[..])
        })
    }
}

impl fmt::Display for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = f.precision().unwrap_or(SHOWN);
        if let [a, b] = &self.systems[..] {
            writeln!(f, "A is {}, and B is {}.\n", a.name, b.name)?;
        }
        for (title, rows) in self.tables() {
            write!(f, "{title:32}")?;
            self.columns().iter().try_for_each(|name| write!(f, "{name:>9}"))?;
            for row in &rows {
                write!(f, "\n  {:30}", printable(row.0))?;
                Self::cells(row).iter().try_for_each(|cell| write!(f, "{cell:>9}"))?;
            }
            writeln!(f, "\n")?;
        }
        for (title, list) in self.confusions().filter(|(_, list)| !list.is_empty()) {
            writeln!(f, "{title:32}    Words  With the right head")?;
            for Confusion { gold, system, count, with_right_head } in list.iter().take(shown) {
                let pair = printable(&format!("{gold} taken for {system}"));
                writeln!(f, "  {pair:30}{count:9}{with_right_head:9}")?;
            }
            writeln!(f)?;
        }
        for (title, list) in self.changes() {
            writeln!(f, "{title}")?;
            for Change { index, line, text, errors: [a, b], .. } in list.iter().take(shown) {
                let (file, start) = (&self.gold[*index].file, printable(text));
                writeln!(f, "  {file}:{line}: wrong arcs {a} -> {b}  {start:.60}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
