//! Finds the violations of some constraints in a tree.
//!
//! Most plans start with a loop over all words and a test of the word's relation. They are indexed by
//! that relation, so a word costs one look-up and the few plans that concern it.

use std::ops::RangeInclusive;

use compact_str::CompactString;
use hashbrown::HashMap;

use super::column::{Column, relation};
use super::constraint::{Compiled, Constraint};
use super::interpreter::{Budget, Interpreter};
use super::plan::{MAX_VARIABLES, Plan, Test, Text, Values};
use crate::corpus::Sentence;
use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::logic::{Arena, Fault, Solver, Term};
use crate::transition::FinishedTree;

/// One way in which a tree breaks a constraint.
#[derive(Clone, Debug)]
pub(super) struct Found {
    /// An index into [`Compiled::list`].
    pub(super) constraint: usize,
    /// The positions of the words that it lists. There is at least one, and the root is left out.
    pub(super) words: Vec<u32>,
    /// The word from which the plan that found it started.
    pub(super) start: u32,
}

impl Found {
    /// What tells violations apart, and orders them.
    pub(super) fn key(&self) -> (u32, usize, &[u32]) {
        (self.words[0], self.constraint, &self.words)
    }
}

/// A sentence whose heads make a tree, with the index of that tree.
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub(super) sentence: &'a Sentence,
    pub(super) index: &'a IndexedTree,
}

/// The heads of `sentence`, as [`IndexedTree`] takes them. Plans read the labels from the words.
pub(super) fn heads(sentence: &Sentence) -> impl Iterator<Item = (u32, u16)> {
    sentence.words.iter().map(|word| (word.head.map_or(NO_WORD, |head| head as u32), 0))
}

/// A part of the plan of the constraint with this index.
type Entry = (usize, Plan);

#[derive(Clone, Debug, Default)]
pub(super) struct Checker {
    /// The plans that start from a word with a certain relation, and those that start from any word.
    by_relation: HashMap<CompactString, Vec<Entry>>,
    for_each_word: Vec<Entry>,
    /// The plans that run once for a tree.
    for_the_tree: Vec<Entry>,
    /// The constraints without a plan.
    for_the_solver: Vec<usize>,
}

impl Checker {
    /// A checker of the constraints in `list` that are `wanted`.
    pub(super) fn new(list: &[Constraint], wanted: impl Fn(&Constraint) -> bool) -> Self {
        let mut checker = Self::default();
        for (index, constraint) in list.iter().enumerate().filter(|(_, other)| wanted(other)) {
            match &constraint.plan {
                Ok(plan) => checker.add(index, plan),
                Err(_) => checker.for_the_solver.push(index),
            }
        }
        checker
    }

    fn add(&mut self, constraint: usize, plan: &Plan) {
        /// A plan is copied for each relation that it starts from, if they are at most this many.
        const MAX_COPIES: usize = 8;
        match plan {
            Plan::Any(plans) => plans.iter().for_each(|plan| self.add(constraint, plan)),
            Plan::For(_, Values::Words, body) => match &**body {
                Plan::If(Test::OneOf(Text { column: Column::Relation, .. }, names), then)
                    if names.texts.len() <= MAX_COPIES =>
                {
                    for name in &names.texts {
                        let entries = self.by_relation.entry(name.clone()).or_default();
                        entries.push((constraint, (**then).clone()));
                    }
                }
                body => self.for_each_word.push((constraint, body.clone())),
            },
            _ => self.for_the_tree.push((constraint, plan.clone())),
        }
    }

    /// The distinct violations, in order of their first words. Plans start only from the words at `starts`,
    /// and with `only`, just those of that constraint run.
    pub(super) fn find(
        &self,
        constraints: &Compiled,
        Tree { sentence, index }: Tree,
        (starts, only): (RangeInclusive<u32>, Option<usize>),
        budget: &mut Budget,
    ) -> Result<Vec<Found>, Fault> {
        let is_wanted = |constraint: usize| only.is_none_or(|only| only == constraint);
        let (words, variables, reported) = (&sentence.words, [0; MAX_VARIABLES], Vec::new());
        let mut interpreter = Interpreter {
            words,
            tree: index,
            budget,
            variables,
            reported,
            scanned: 0,
            spans: None,
        };
        let mut found = Vec::new();
        let mut run = |entries: &[Entry], start: u32| {
            for &(constraint, ref plan) in entries {
                if is_wanted(constraint) {
                    interpreter.variables[0] = start.into();
                    interpreter
                        .run(plan)
                        .map_err(|fault| fault.at(constraints.list[constraint].span))?;
                    while let Some(words) = interpreter.reported.pop() {
                        found.push(Found { constraint, words, start });
                    }
                }
            }
            Ok::<_, Fault>(())
        };
        run(&self.for_the_tree, *starts.start())?;
        for start in starts.clone() {
            if let Some(entries) = self.by_relation.get(relation(&words[start as usize - 1])) {
                run(entries, start)?;
            }
            run(&self.for_each_word, start)?;
        }
        for &constraint in self.for_the_solver.iter().filter(|&&other| is_wanted(other)) {
            let answers = solve(constraints, constraint, sentence, budget)?;
            let start = *starts.start();
            found.extend(answers.into_iter().map(|words| Found { constraint, words, start }));
        }
        found.retain_mut(|Found { words, .. }| {
            words.retain(|&word| word != 0);
            !words.is_empty()
        });
        found.sort_by(|one, other| one.key().cmp(&other.key()));
        found.dedup_by(|one, other| one.key() == other.key());
        Ok(found)
    }
}

/// The words of each violation that the solver finds of the constraint with this `index`.
fn solve(
    constraints: &Compiled,
    index: usize,
    sentence: &Sentence,
    budget: &mut Budget,
) -> Result<Vec<Vec<u32>>, Fault> {
    let (constraint, length) = (&constraints.list[index], sentence.words.len());
    let fault = |message: String| Fault::mistake(message).at(constraint.span);
    let tree = FinishedTree::of(sentence).map_err(|error| fault(error.to_string()))?;
    let arena = Arena::default();
    let mut solver = Solver::new(&constraints.program, &arena, budget.left());
    let call = [solver.unifier.heap.constant(&constraint.name), Term::Variable(0)];
    let answers = solver.solve(&tree.world(), constraint.predicate, &call)?;
    budget.spend(solver.unifier.steps() + length).map_err(|limit| limit.at(constraint.span))?;
    let position = |(word, _): (Term, Term)| {
        let position = word.number().filter(|at| (0..=length as i64).contains(at));
        position.map(|at| at as u32).ok_or_else(|| fault("the list holds what is no word".into()))
    };
    let words = |answer: &Term| {
        let cells = std::iter::successors(answer.arguments()[1].split(), |(_, rest)| rest.split());
        cells.map(position).collect()
    };
    answers.iter().map(words).collect()
}
