//! What the checker found in a grammar.

use std::fmt;

use super::{Action, Configuration, Labels, Machine, NONE};
use crate::corpus::Sentence;

/// What [`Grammar::check`](super::Grammar::check) found. Its text shows a derivation for each fault.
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
    pub(crate) priced: usize,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    DeadEnd,
    Endless,
    TwoHeads,
    Cycle,
    /// A final configuration has a word without a head, or several roots.
    NoTree,
    WrongCosts,
}

impl Problem {
    /// Whether the parser mends it by completing its arcs into a tree.
    pub(super) fn allows_training(self) -> bool {
        matches!(self, Self::DeadEnd | Self::NoTree)
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::DeadEnd => "dead end",
            Self::Endless => "endless derivation",
            Self::TwoHeads => "two heads",
            Self::Cycle => "cycle",
            Self::NoTree => "not a tree",
            Self::WrongCosts => "wrong costs",
        }
    }

    /// Why a derivation that ends in `config` shows this problem.
    fn explain(self, config: &Configuration) -> String {
        match self {
            Self::DeadEnd => "no rule applies, and the configuration is not final".into(),
            Self::Endless => "it has been here before, and can go round for ever".into(),
            Self::TwoHeads => "the dependent of the last arc had a head already".into(),
            Self::Cycle => "the dependent of the last arc is an ancestor of its head".into(),
            Self::WrongCosts => "the dynamic oracle is wrong here".into(),
            Self::NoTree => {
                let heads: Vec<_> =
                    config.heads()[1..].iter().map(|&head| show_word(head)).collect();
                format!(
                    "this is final, but the heads are no tree with one root: {}",
                    heads.join(" ")
                )
            }
        }
    }
}

fn show_word(word: u32) -> String {
    match word {
        0 => "root".to_owned(),
        NONE => "_".to_owned(),
        _ => word.to_string(),
    }
}

/// An arc as a rule would write it.
pub(super) fn show_arc(head: u32, label: &str, dependent: u32) -> String {
    format!("arc({},{label},{})", show_word(head), show_word(dependent))
}

/// A derivation that shows a problem.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) problem: Problem,
    /// For each word, the columns that matter; empty if none does.
    pub(crate) words: Vec<String>,
    /// `start` and then each action, with the configuration and the arc that it leads to.
    pub(crate) steps: Vec<(String, String)>,
    /// What is wrong at the end of those steps.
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
        let mut config = Configuration::start(machine, sentence.words.len());
        let show = |config: &Configuration| match machine.modes.get(usize::from(config.mode())) {
            Some(mode) => format!("{config}, {mode}"),
            None => config.to_string(),
        };
        let mut steps = vec![("start".to_owned(), show(&config))];
        for &action in actions {
            let arc = machine.rules[usize::from(action.rule)].arc.map_or(String::new(), |arc| {
                let (head, dependent) = (config.word(arc.0), config.word(arc.1));
                format!(", {}", show_arc(head, labels.name(action.label), dependent))
            });
            config.apply(machine, action);
            steps.push((machine.describe(action, labels), show(&config) + &arc));
        }
        let words = sentence.words.iter().map(|word| {
            let values = [&word.form, &word.lemma, &word.upos, &word.xpos, &word.feats];
            let columns = ["form", "lemma", "upos", "xpos", "feats"].into_iter().zip(values);
            let filled = columns.filter(|(_, value)| *value != "_");
            filled.map(|(column, value)| format!("{column} {value}")).collect::<Vec<_>>().join(", ")
        });
        Self { problem, words: words.collect(), steps, explanation: problem.explain(&config) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}, in a sentence of {}:", self.problem.title(), words(self.words.len()))?;
        for (columns, word) in self.words.iter().zip(1..).filter(|(own, _)| !own.is_empty()) {
            writeln!(out, "  word {word}: {columns}")?;
        }
        let width = self.steps.iter().map(|(action, _)| action.chars().count()).max().unwrap_or(0);
        for (action, config) in &self.steps {
            writeln!(out, "    {action:width$}  {config}")?;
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
            writeln!(out, "every derivation explored ends in one tree with one root")?;
        }
        if let priced @ 1.. = self.priced {
            writeln!(
                out,
                "the dynamic oracle agrees with exhaustive search in {priced} configurations"
            )?;
        }
        if !self.unused_rules.is_empty() {
            writeln!(out, "unused rules: {}", self.unused_rules.join(", "))?;
        }
        self.findings.iter().try_for_each(|finding| write!(out, "\n{finding}"))
    }
}

fn words(count: usize) -> String {
    format!("{count} word{}", if count == 1 { "" } else { "s" })
}
