//! Finds the actions that build a gold tree: by the grammar's `oracle` clauses if it has any, and
//! else by searching its rules.

use super::search::{Effect, Search};
use super::tree::Tree;
use super::{Action, Grammar, Guard, Label, Labels, Machine, NO_LABEL, View};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::template::Columns;

/// The work, in the search's units, after which the arcs of one tree are lifted all at once.
const MAX_LIFTING_WORK: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Derivation {
    /// They end in the first final configuration, without padding.
    pub(crate) actions: Vec<Action>,
}

/// A derivation of a tree in which some arcs may have been lifted.
pub(crate) struct Lifted {
    pub(crate) actions: Vec<Action>,
    /// How many words have another head than in the sentence.
    pub(crate) arcs: usize,
    /// Whether the oracle gave up on the way, so that less lifting may have been enough.
    pub(super) gave_up: bool,
}

#[derive(Debug)]
pub(crate) enum Failure {
    /// No derivation builds the tree, or the `oracle` clauses lead to none.
    NotDerivable,
    /// The limit on work was reached first.
    GaveUp,
    /// The `oracle` clauses came back to a configuration, and would go on for ever.
    Endless,
    /// The sentence has no gold tree, or an `oracle` clause is at fault.
    Error(Error),
}

pub(crate) struct Oracle<'a> {
    pub(super) grammar: &'a Grammar,
    pub(super) machine: &'a Machine,
    pub(super) labels: &'a Labels,
    pub(super) effects: Vec<Effect>,
    /// For each rule, the guard of each label.
    guards: Vec<Vec<Guard>>,
    /// The predicates `oracle/1`, `cost/2` and `loss/1`.
    pub(super) declared: Option<usize>,
    pub(super) cost: Option<usize>,
    pub(super) loss: Option<usize>,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(grammar: &'a Grammar, machine: &'a Machine, labels: &'a Labels) -> Self {
        let mut guards = vec![vec![Guard::NEVER; labels.len()]; machine.rules.len()];
        for (guards, rule) in guards.iter_mut().zip(&machine.rules) {
            for choice in &rule.choices {
                choice.labels.iter().for_each(|&label| guards[usize::from(label)] = choice.guard);
            }
        }
        let effects = machine.rules.iter().map(Effect::of).collect();
        let [declared, cost, loss] = [("oracle", 1), ("cost", 2), ("loss", 1)]
            .map(|(name, arity)| grammar.definition.program.find(name, arity));
        Self { grammar, machine, labels, effects, guards, declared, cost, loss }
    }

    /// An arc whose label is `_` gets the most frequent label that the grammar allows there. A
    /// word whose head is `_` gets any head that makes a tree.
    pub(crate) fn derive(&self, sentence: &Sentence) -> Result<Derivation, Failure> {
        let (tree, columns) = self.prepare(sentence, true)?;
        let actions = if tree.is_whole() {
            self.attempt(sentence, &tree, &columns, &mut 0)
        } else {
            self.attempt_partial(sentence, &tree, &columns)
        };
        actions.map(|actions| Derivation { actions })
    }

    /// Tries the likeliest way to complete the tree, and then searches among all ways.
    fn attempt_partial(
        &self,
        sentence: &Sentence,
        tree: &Tree,
        columns: &Columns,
    ) -> Result<Vec<Action>, Failure> {
        let completed = tree.completed();
        match self.attempt(sentence, &completed, columns, &mut 0) {
            Err(Failure::NotDerivable | Failure::GaveUp | Failure::Endless)
                if self.may_derive(&completed) =>
            {
                Search::new(self, tree, columns).run(&mut 0)
            }
            settled => settled,
        }
    }

    /// Whether the tree is projective, or some rule can build crossing arcs. Of two crossing arcs,
    /// each lies over an end of the other, so without such a rule neither can be built first.
    fn may_derive(&self, tree: &Tree) -> bool {
        tree.is_projective() || self.effects.iter().any(|effect| effect.untangles)
    }

    /// Lifts the shortest non-projective arc of a whole tree until it can be derived. If not even
    /// the projective tree can, the failure says why.
    pub(crate) fn derive_lifting(&self, sentence: &Sentence) -> Result<Lifted, Failure> {
        let (mut tree, columns) = self.prepare(sentence, false)?;
        let (words, mut work, mut gave_up) = (sentence.words.len(), 0, false);
        loop {
            let failure = match self.attempt(sentence, &tree, &columns, &mut work) {
                Ok(actions) => {
                    let heads = (1..).map(|word| Some(tree.arc(word).0 as usize));
                    let moved =
                        sentence.words.iter().zip(heads).filter(|(word, head)| word.head != *head);
                    return Ok(Lifted { actions, arcs: moved.count(), gave_up });
                }
                Err(error @ Failure::Error(_)) => return Err(error),
                Err(failure) => failure,
            };
            work += words + words * words / 64;
            gave_up |= matches!(failure, Failure::GaveUp);
            tree = match tree.lift_shortest() {
                Some(lifted) if work > MAX_LIFTING_WORK => lifted.lift_all(),
                Some(lifted) => lifted,
                None => return Err(if gave_up { Failure::GaveUp } else { failure }),
            };
        }
    }

    fn prepare(&self, sentence: &Sentence, partial: bool) -> Result<(Tree, Columns), Failure> {
        sentence.check_tree(partial).map_err(Failure::Error)?;
        let tree = Tree::of(sentence, self.labels);
        let mut arcs = sentence.words.iter().zip(1..).filter(|(word, _)| word.head.is_some());
        if arcs.any(|(word, at)| tree.arc(at).1 == NO_LABEL && word.deprel != "_") {
            return Err(Failure::NotDerivable);
        }
        Ok((tree, self.columns(sentence)))
    }

    /// What guards read of the words.
    pub(super) fn columns(&self, sentence: &Sentence) -> Columns {
        let mut columns = Columns::default();
        if !self.machine.attributes().is_empty() {
            columns.fill(self.machine.attributes(), sentence);
        }
        columns
    }

    fn attempt(
        &self,
        sentence: &Sentence,
        tree: &Tree,
        columns: &Columns,
        work: &mut usize,
    ) -> Result<Vec<Action>, Failure> {
        if !self.may_derive(tree) {
            return Err(Failure::NotDerivable);
        }
        match self.declared {
            Some(predicate) => self.follow(predicate, sentence, tree, columns, work),
            None => Search::new(self, tree, columns).run(work),
        }
    }

    /// The action of a rule with this gold label, if the rule's guard allows it.
    pub(super) fn allowed(&self, rule: usize, label: Label, view: &impl View) -> Option<Action> {
        let allows = |guard: Guard| self.machine.allows(guard, view);
        let label = match self.guards[rule].get(usize::from(label)) {
            Some(&guard) => allows(guard).then_some(label)?,
            None => {
                let choices = self.machine.rules[rule].choices.iter();
                let choices = choices.filter(|choice| allows(choice.guard));
                choices.map(|choice| choice.labels.first().copied().unwrap_or(NO_LABEL)).min()?
            }
        };
        Some(Action { rule: rule as u8, label })
    }
}
