//! What the checker found in a grammar.

use std::fmt;

use crate::corpus::{Labels, Sentence};
use crate::figures::counted;
use crate::transition::machine::{Action, Configuration, Machine, show_word};
use crate::transition::run::Runner;

/// What [`Grammar::check`](crate::Grammar::check) found. Its text shows each fault's derivation.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// At most one for each problem. The grammar is sound if there are none.
    pub(crate) findings: Vec<Finding>,
    /// The rules that never applied.
    pub(crate) unused_rules: Vec<String>,
    pub(crate) configurations: usize,
    /// Every sentence of up to this many words was explored, and some of up to `longest`.
    pub(crate) exhaustive: usize,
    pub(crate) longest: usize,
    /// The configurations in which the dynamic oracle was found to agree with exhaustive search.
    pub(crate) costs_compared: usize,
    /// Whether the grammar says `partial.`
    pub(crate) is_partial: bool,
    pub(crate) is_graph: bool,
}

impl Report {
    /// Whether every derivation that was explored ends in a tree, and a dynamic oracle was right
    /// wherever it was tried.
    pub fn is_sound(&self) -> bool {
        self.findings.is_empty()
    }

    pub(super) fn allows_training(&self) -> bool {
        self.findings.iter().all(|finding| finding.problem.allows_training())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("dead end")]
    DeadEnd,
    #[error("endless derivation")]
    Endless,
    #[error("two heads")]
    TwoHeads,
    #[error("cycle")]
    Cycle,
    #[error("repeated arc")]
    RepeatedArc,
    #[error("invalid arc")]
    InvalidArc,
    /// A final configuration has a word without a head, or several roots.
    #[error("not a tree")]
    NoTree,
    #[error("wrong costs")]
    WrongCosts,
}

impl Problem {
    /// Whether the parser repairs it by completing its arcs into a tree.
    pub(super) fn allows_training(self) -> bool {
        matches!(self, Self::DeadEnd | Self::NoTree)
    }

    /// Why a derivation that ends in the configuration `end` shows this problem.
    fn explain(self, end: &Configuration) -> String {
        match self {
            Self::DeadEnd => "no rule applies, and the configuration is not final".into(),
            Self::Endless => "it has been here before, and can go round for ever".into(),
            Self::TwoHeads => "the dependent of the last arc had a head already".into(),
            Self::Cycle => "the dependent of the last arc is an ancestor of its head".into(),
            Self::RepeatedArc => "the graph had the last arc already".into(),
            Self::InvalidArc => "the last arc leads to the root, or from a word to itself".into(),
            Self::WrongCosts => "the dynamic oracle is wrong here".into(),
            Self::NoTree => {
                let heads = Vec::from_iter(end.heads()[1..].iter().map(show_word)).join(" ");
                format!("this is final, but the heads are no tree with one root: {heads}")
            }
        }
    }
}

/// An arc as a rule would write it.
pub(super) fn show_arc(head: u32, label: &str, dependent: u32) -> String {
    format!("arc({},{label},{})", show_word(&head), show_word(&dependent))
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) problem: Problem,
    /// For each word, the columns that matter; empty if none does.
    pub(crate) words: Vec<String>,
    /// `start` and then each action, with the configuration and the arc that it leads to.
    pub(crate) derivation: Vec<(String, String)>,
    /// What is wrong at the end of the derivation.
    pub(crate) explanation: String,
}

impl Finding {
    pub(super) fn new(
        problem: Problem,
        sentence: &Sentence,
        actions: &[Action],
        machine: &Machine,
        labels: &Labels,
    ) -> Self {
        let runner = Runner::new(machine, labels, sentence);
        let mut current = runner.start();
        let show = |current: &Configuration| match machine.modes.get(usize::from(current.mode())) {
            Some(mode) => format!("{current}, {mode}"),
            None => current.to_string(),
        };
        let mut derivation = vec![("start".to_owned(), show(&current))];
        for &action in actions {
            let (arc, label) = (runner.apply(&mut current, action), labels.name(action.label));
            let arc = arc.map(|(head, dependent)| show_arc(head, label, dependent));
            let result = show(&current) + &arc.map_or(String::new(), |arc| format!(", {arc}"));
            derivation.push((machine.describe(action, current.last_parameters(), labels), result));
        }
        let words = sentence.words.iter().map(|word| {
            let values = [&word.form, &word.lemma, &word.upos, &word.xpos, &word.feats];
            let columns = ["form", "lemma", "upos", "xpos", "feats"].into_iter().zip(values);
            let filled = columns.filter(|(_, value)| *value != "_");
            let basic = word.head.map(|head| {
                format!("basic arc {} from {}", word.deprel, show_word(&(head as u32)))
            });
            filled
                .map(|(column, value)| format!("{column} {value}"))
                .chain(basic)
                .collect::<Vec<_>>()
                .join(", ")
        });
        Self { problem, words: words.collect(), derivation, explanation: problem.explain(&current) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}, in a sentence of {}:", self.problem, words(self.words.len()))?;
        for (columns, word) in self.words.iter().zip(1..).filter(|pair| !pair.0.is_empty()) {
            writeln!(out, "  word {word}: {columns}")?;
        }
        let width =
            self.derivation.iter().map(|(action, _)| action.chars().count()).max().unwrap_or(0);
        for (action, result) in &self.derivation {
            writeln!(out, "    {action:width$}  {result}")?;
        }
        writeln!(out, "  {}", self.explanation)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "explored {} configurations: ", self.configurations)?;
        if self.exhaustive > 0 {
            write!(out, "every sentence of up to {}", words(self.exhaustive))?;
        }
        if self.exhaustive < self.longest {
            let and = if self.exhaustive > 0 { ", and " } else { "" };
            write!(out, "{and}a sample of those of up to {}", words(self.longest))?;
        }
        writeln!(out)?;
        if self.findings.iter().all(|finding| finding.problem == Problem::WrongCosts) {
            let part = if self.is_partial { "part of " } else { "" };
            let result = if self.is_graph {
                "a graph".to_owned()
            } else {
                format!("{part}one tree with one root")
            };
            writeln!(out, "every derivation explored ends in {result}")?;
        }
        if let count @ 1.. = self.costs_compared {
            let agrees = "the dynamic oracle agrees with exhaustive search";
            writeln!(out, "{agrees} in {count} configurations")?;
        }
        if !self.unused_rules.is_empty() {
            writeln!(out, "unused rules: {}", self.unused_rules.join(", "))?;
        }
        self.findings.iter().try_for_each(|finding| write!(out, "\n{finding}"))
    }
}

fn words(count: usize) -> String {
    counted(count, "word", "words")
}
