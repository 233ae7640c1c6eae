//! Lists the violations of a finished tree, for people and for training.

use std::fmt;
use std::sync::Arc;

use super::checker::{Tree, heads};
use super::interpreter::Budget;
use super::{Constraints, Severity};
use crate::corpus::Sentence;
use crate::corpus::indexed_tree::IndexedTree;
use crate::error::Result;

/// The limit on the steps that checking one sentence may take.
const MAX_STEPS: usize = 200_000_000;

/// One place where a tree breaks a constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    name: String,
    severity: Severity,
    reason: Option<Arc<str>>,
    words: Vec<usize>,
}

impl Violation {
    /// The name of the constraint.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the constraint is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What the constraint asks for, if its file says so in a `reason` clause.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The ID of the word at which it is reported, counted from 1.
    pub fn word(&self) -> usize {
        self.words[0]
    }

    /// The IDs of all words that the constraint lists. The first is [`Self::word`].
    pub fn words(&self) -> &[usize] {
        &self.words
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} `{}` at word {}", self.severity, self.name, self.word())
    }
}

impl Constraints {
    /// All errors and warnings of `sentence`, in the order of their words. It fails unless the heads make
    /// one whole tree.
    pub fn violations(&self, sentence: &Sentence) -> Result<Vec<Violation>> {
        self.violations_within(sentence, MAX_STEPS)
    }

    /// Like [`Self::violations`], but it fails after this many `steps`.
    pub(crate) fn violations_within(
        &self,
        sentence: &Sentence,
        steps: usize,
    ) -> Result<Vec<Violation>> {
        sentence.check_tree(false)?;
        let index = &IndexedTree::new(heads(sentence));
        let (tree, all) = (Tree { sentence, index }, (1..=index.words(), None));
        let found =
            self.all.find(&self.compiled, tree, all, &mut Budget::new(steps)).map_err(|fault| {
                let place = sentence.error(0, "the constraint failed on this sentence");
                fault.diagnostic().render_on(&self.sources, place)
            })?;
        let violations = found.into_iter().map(|found| {
            let constraint = &self.compiled.list[found.constraint];
            let words = found.words.into_iter().map(|word| word as usize).collect();
            let (name, reason) = (constraint.name.clone(), constraint.reason.clone());
            Violation { name, severity: constraint.severity, reason, words }
        });
        Ok(violations.collect())
    }
}
