//! Finds the constraints that a treebank keeps. A model enforces only those, because enforcing one that
//! its treebank breaks on purpose would turn right trees into wrong ones.

use std::collections::BTreeMap;
use std::fmt;

use compact_str::CompactString;
use hashbrown::HashMap;

use super::checker::Checker;
use super::column::relation;
use super::prior::LabelPrior;
use super::{Constraints, Severity};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::progress::Observer;
use crate::stored::{self, Store};
use crate::syntax::Sources;

/// A constraint that fewer sentences break is always kept.
const MIN_SENTENCES: usize = 3;
/// A constraint is broken regularly if more than one in this many sentences break it.
const ONE_SENTENCE_IN: usize = 200;
/// It is also broken regularly if that happens at more than one in this many words with some relation,
/// which may well be a rare one.
const ONE_WORD_IN: usize = 10;

/// How often the trees of a treebank break each constraint.
///
/// It displays as a table, which marks the constraints that training would leave out.
#[derive(Debug)]
pub struct Compliance<'a> {
    constraints: &'a Constraints,
    sentences: usize,
    /// The number of words with each relation.
    relations: HashMap<CompactString, usize>,
    broken: BTreeMap<String, Breaches>,
}

/// The violations of one constraint.
#[derive(Debug)]
struct Breaches {
    severity: Severity,
    sentences: usize,
    /// For each relation, the number of sentences in which a word with it is listed.
    relations: HashMap<CompactString, usize>,
    /// The file and line of the first violation.
    first: String,
    reason: Option<String>,
}

impl<'a> Compliance<'a> {
    /// Starts with no sentences.
    pub fn new(constraints: &'a Constraints) -> Self {
        Self { constraints, sentences: 0, relations: HashMap::new(), broken: BTreeMap::new() }
    }

    /// Counts the violations in one sentence. It passes over a sentence that has no whole tree.
    pub fn observe(&mut self, sentence: &Sentence) -> Result<()> {
        if sentence.check_tree(false).is_err() {
            return Ok(());
        }
        self.sentences += 1;
        for word in &sentence.words {
            *self.relations.entry(relation(word).into()).or_default() += 1;
        }
        let mut violations = self.constraints.violations(sentence)?;
        violations.sort_by(|one, other| one.name().cmp(other.name()));
        for group in violations.chunk_by(|one, other| one.name() == other.name()) {
            let breaches = self.broken.entry(group[0].name().to_owned()).or_insert_with(|| {
                let first = format!("{}:{}", sentence.file, sentence.line_of(group[0].word() - 1));
                Breaches {
                    severity: group[0].severity(),
                    sentences: 0,
                    relations: HashMap::new(),
                    first,
                    reason: group[0].reason().map(str::to_owned),
                }
            });
            breaches.sentences += 1;
            let words = group.iter().flat_map(|violation| violation.words());
            let relations = words.map(|&id| relation(&sentence.words[id - 1]));
            for name in hashbrown::HashSet::<_>::from_iter(relations) {
                *breaches.relations.entry(name.into()).or_default() += 1;
            }
        }
        Ok(())
    }

    fn is_left_out(&self, breaches: &Breaches) -> bool {
        let is_regular = |(name, &count): (&CompactString, &usize)| {
            count >= MIN_SENTENCES && count * ONE_WORD_IN > self.relations[name]
        };
        breaches.severity == Severity::Error
            && breaches.sentences >= MIN_SENTENCES
            && (breaches.sentences * ONE_SENTENCE_IN > self.sentences
                || breaches.relations.iter().any(is_regular))
    }
}

impl fmt::Display for Compliance<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(width) = self.broken.keys().map(|name| name.chars().count()).max() else {
            return writeln!(out, "none of {} trees breaks a constraint", self.sentences);
        };
        let (width, title) = (width.max(10), format!("of {} trees", self.sentences));
        writeln!(out, "{:width$}  {title}  {:11}  first at", "constraint", "in training")?;
        for (name, breaches @ Breaches { severity, sentences, first, .. }) in &self.broken {
            let verdict = match severity {
                Severity::Warning => "a warning",
                Severity::Error if self.is_left_out(breaches) => "left out",
                Severity::Error => "enforced",
            };
            write!(out, "{name:width$}  {sentences:0$}  {verdict:11}  {first}", title.len())?;
            match &breaches.reason {
                Some(reason) => writeln!(out, ": {reason}")?,
                None => writeln!(out)?,
            }
        }
        Ok(())
    }
}

/// The constraints that a model's output keeps: the errors of a file, less those that were left out.
#[derive(Debug)]
pub(crate) struct Enforced {
    pub(super) constraints: Constraints,
    left_out: Vec<String>,
    pub(super) checker: Checker,
    pub(super) prior: LabelPrior,
}

impl Enforced {
    pub(super) fn new(constraints: Constraints, left_out: Vec<String>, prior: LabelPrior) -> Self {
        let checker = Checker::new(&constraints.compiled.list, |other| {
            other.severity == Severity::Error && !left_out.contains(&other.name)
        });
        Self { constraints, left_out, checker, prior }
    }

    /// Leaves out the constraints that `train` breaks regularly, and says which those are.
    pub(crate) fn learn(
        constraints: Constraints,
        train: &[Sentence],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut compliance = Compliance::new(&constraints);
        for sentence in train {
            observer.poll()?;
            compliance.observe(sentence)?;
        }
        let mut left_out = Vec::new();
        for (name, breaches) in &compliance.broken {
            if compliance.is_left_out(breaches) {
                observer.note(format!(
                    "the constraint `{name}` is left out, as {} training sentences break it; the first is at {}",
                    breaches.sentences, breaches.first
                ));
                left_out.push(name.clone());
            }
        }
        Ok(Self::new(constraints, left_out, LabelPrior::count(train)))
    }

    pub(crate) fn sources(&self) -> &Sources {
        self.constraints.sources()
    }

    /// The number of constraints that are enforced.
    pub(crate) fn count(&self) -> usize {
        let errors =
            self.constraints.compiled.list.iter().filter(|other| other.severity == Severity::Error);
        errors.filter(|other| !self.left_out.contains(&other.name)).count()
    }

    /// Its part of the parser's line in `dyparse info`.
    pub(crate) fn describe(&self) -> String {
        let left_out = self.left_out.join(", ");
        let rest = if left_out.is_empty() { left_out } else { format!(" (left out: {left_out})") };
        format!("{} constraints{rest}", self.count())
    }
}

impl Store for Enforced {
    type Stored = stored::Constraints;

    fn store(&self) -> Self::Stored {
        stored::Constraints {
            sources: self.sources().store(),
            left_out: self.left_out.clone(),
            prior: self.prior.store(),
        }
    }

    fn restore(stored::Constraints { sources, left_out, prior }: Self::Stored) -> Result<Self> {
        let constraints = Constraints::new(Sources::restore(sources)?)?;
        let is_known =
            |name: &String| constraints.compiled.list.iter().any(|other| other.name == *name);
        let is_valid =
            left_out.len() <= constraints.compiled.list.len() && left_out.iter().all(is_known);
        stored::require(is_valid, "a constraint that is left out is unknown")?;
        Ok(Self::new(constraints, left_out, LabelPrior::restore(prior)?))
    }
}
