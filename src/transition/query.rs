//! Corpus search: one goal, asked of each tree.

use std::fmt;

use super::builtin::{BUILTINS, Situation};
use super::grammar::{Sorted, check_spelling, split};
use super::tree::Tree;
use super::{Configuration, Labels, NONE, literals};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::logic::{Arena, Program, Solver, Term};
use crate::syntax::{Diagnostic, Kind, Node, Sources, read_clauses, read_goal};
use crate::template::{Literal, Literals};

/// The solver's steps for one sentence.
const MAX_STEPS: usize = 50_000_000;

/// A goal to ask of trees.
#[derive(Clone, Debug)]
pub struct Query {
    sources: Sources,
    program: Program,
    goal: usize,
    variables: Vec<String>,
    /// The number of variables with the hidden ones, which come last.
    arity: usize,
    literals: Vec<Literal>,
}

/// The value of a variable in an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// A number, or the position of a word.
    Integer(i64),
    /// An atom without its quotes, such as a form, a label or `root`.
    Atom(String),
    /// A list or compound term as it would be written, or `_` for no value.
    Term(String),
}

impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(out),
            Self::Atom(text) | Self::Term(text) => out.pad(text),
        }
    }
}

impl Query {
    /// `sources` define predicates for the goal to call.
    pub(crate) fn compile(goal: &str, mut sources: Sources) -> Result<Self> {
        let file = sources.add("goal", goal)?;
        match compile(&mut sources, file) {
            Ok((clauses, program, variables, arity)) => {
                let goal = program.find("$goal", arity).expect("it was just defined");
                let called = program.called_from(goal);
                let is_called = |clause: &&Node| {
                    let head = split(clause).0.parts();
                    head.and_then(|(name, arguments)| program.find(name, arguments.len()))
                        .is_some_and(|predicate| called[predicate])
                };
                let literals = literals::find(clauses.iter().filter(is_called), &program, &[]);
                Ok(Self { sources, program, goal, variables, arity, literals })
            }
            Err(diagnostic) => Err(diagnostic.render(&sources)),
        }
    }

    /// The variables that answers give values to, in the order written: those that can get one,
    /// and whose names do not start with `_`.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// The labels, tags, features and words that the goal names, itself or in the predicates that
    /// it calls, to look for in a treebank.
    pub fn literals(&self) -> Literals {
        Literals::new(&self.sources, self.literals.iter().cloned())
    }

    /// The value of each variable, for each way in which the goal holds. Answers that differ only
    /// in hidden variables look the same.
    ///
    /// The tree may be partial. The built-ins that ask about arcs so far see all its arcs.
    pub fn answers(&self, sentence: &Sentence) -> Result<Vec<Vec<Binding>>> {
        let words = sentence.words.len();
        if sentence.words.iter().any(|word| word.head > Some(words)) {
            sentence.check_tree(true)?;
        }
        let labels = &Labels::collect(std::slice::from_ref(sentence))?;
        let (tree, mut config) = (&Tree::of(sentence, labels), Configuration::empty(words));
        for word in (1..=tree.words()).filter(|&word| tree.arc(word).0 != NONE) {
            let (head, label) = tree.arc(word);
            config.attach(head, label, word);
        }
        let world = Situation { labels, sentence, tree, config: &config, machine: None };
        let arena = Arena::default();
        let mut solver = Solver::new(&self.program, &arena, MAX_STEPS);
        let free: Vec<_> = (0..self.arity as u32).map(Term::Variable).collect();
        let answers =
            solver.solve(&world, self.goal, &free).map(<[_]>::to_vec).map_err(|fault| {
                let place = sentence.error(0, "the query failed on this sentence");
                fault.diagnostic().render_on(&self.sources, place)
            })?;
        let heap = &solver.unifier.heap;
        let binding = |&term: &Term| match (term, heap.text(term)) {
            (Term::Integer(value), _) => Binding::Integer(value),
            (_, Some(text)) => Binding::Atom(text.into()),
            _ => Binding::Term(heap.show(term)),
        };
        let shown = answers.iter().map(|answer| &answer.arguments()[..self.variables.len()]);
        Ok(shown.map(|answer| answer.iter().map(binding).collect()).collect())
    }
}

/// The clauses and their program, with the predicate `$goal`; the names of that predicate's first
/// arguments; and its arity.
fn compile(
    sources: &mut Sources,
    file: usize,
) -> Result<(Vec<Node>, Program, Vec<String>, usize), Diagnostic> {
    let (clauses, goal) = (read_clauses(sources)?, read_goal(sources, file)?);
    check_spelling(&goal)?;
    let mut found = Vec::new();
    bound_variables(&goal, &mut found);
    let mut seen = hashbrown::HashSet::new();
    found.retain(|node| node.variable().is_none_or(|name| seen.insert(name)));
    let shown =
        |node: &'_ Node| node.variable().filter(|name| !name.starts_with('_')).map(str::to_owned);
    found.sort_by_key(|node| shown(node).is_none());
    let (variables, arity) = (found.iter().filter_map(|node| shown(node)).collect(), found.len());
    let head = Node::compound(goal.span, "$goal", found.into_iter().cloned().collect());
    let mut clauses = Sorted::new(&clauses)?.plain;
    clauses.push(Node::compound(goal.span, ":-", vec![head, goal.clone()]));
    let program = Program::new(&clauses, &BUILTINS.map(|(_, builtin)| builtin))?;
    Ok((clauses, program, variables, arity))
}

/// Negations and aggregates bind nothing but their results.
fn bound_variables<'n>(goal: &'n Node, found: &mut Vec<&'n Node>) {
    match goal.parts() {
        Some(("," | ";" | "->", goals)) => goals.iter().for_each(|own| bound_variables(own, found)),
        Some(("\\+" | "not", [_]) | ("forall", [_, _])) => {}
        Some(("count", [_, result]) | ("findall" | "sum" | "min" | "max", [_, _, result])) => {
            bound_variables(result, found);
        }
        _ => goal.walk(&mut |node| {
            found.extend(matches!(node.kind, Kind::Variable(_)).then_some(node));
        }),
    }
}
