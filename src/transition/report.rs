//! What the checker found in a grammar.

use std::fmt;

use super::{Action, Config, Labels, Machine, NONE};
use crate::Sentence;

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
}

impl Report {
    /// Whether every derivation that was explored ends, and in a tree.
    pub fn is_sound(&self) -> bool {
        self.findings.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    DeadEnd,
    Endless,
    TwoHeads,
    NoTree,
}

/// A derivation that shows a problem.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) problem: Problem,
    /// For each word, the columns that matter; empty if none does.
    pub(crate) words: Vec<String>,
    /// `start` and then each action, with the configuration and the arc that it leads to.
    pub(crate) steps: Vec<(String, String)>,
    /// The head of each word at the end, with `_` for none.
    pub(crate) heads: String,
}

impl Finding {
    pub(super) fn new(
        problem: Problem,
        sentence: &Sentence,
        actions: &[Action],
        machine: &Machine,
        labels: &Labels,
    ) -> Self {
        let mut config = Config::start(machine, sentence.words.len());
        let show = |config: &Config| match machine.modes.get(usize::from(config.mode())) {
            Some(mode) => format!("{config}, {mode}"),
            None => config.to_string(),
        };
        let name = |word: u32| match word {
            0 => "root".to_owned(),
            NONE => "_".to_owned(),
            _ => word.to_string(),
        };
        let mut steps = vec![("start".to_owned(), show(&config))];
        for &action in actions {
            let arc = machine.rules[usize::from(action.rule)].arc.map_or(String::new(), |arc| {
                let [head, dependent] = [arc.0, arc.1].map(|slot| name(config.word(slot)));
                format!(", arc({head},{},{dependent})", labels.name(action.label))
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
        let heads: Vec<_> = config.heads()[1..].iter().map(|&head| name(head)).collect();
        Self { problem, words: words.collect(), steps, heads: heads.join(" ") }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (title, moral) = match self.problem {
            Problem::DeadEnd => ("dead end", "no rule applies, and the configuration is not final"),
            Problem::Endless => {
                ("endless derivation", "it has been here before, and can go round for ever")
            }
            Problem::TwoHeads => ("two heads", "the dependent of the last arc had a head already"),
            Problem::NoTree => {
                ("not a tree", "this is final, but the heads are no tree with one root")
            }
        };
        writeln!(out, "{title}, in a sentence of {}:", words(self.words.len()))?;
        for (columns, word) in self.words.iter().zip(1..).filter(|(own, _)| !own.is_empty()) {
            writeln!(out, "  word {word}: {columns}")?;
        }
        let width = self.steps.iter().map(|(action, _)| action.chars().count()).max().unwrap_or(0);
        for (action, config) in &self.steps {
            writeln!(out, "    {action:width$}  {config}")?;
        }
        match self.problem {
            Problem::NoTree => writeln!(out, "  {moral}: {}", self.heads),
            _ => writeln!(out, "  {moral}"),
        }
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
        if self.is_sound() {
            writeln!(out, "every derivation explored ends in one tree with one root")?;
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
