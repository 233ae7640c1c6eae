//! Searches a treebank with a goal of the rule language, such as `arc(H, obj, D), upos(D, 'PRON')`.

use std::fmt;

use super::grammar::{
    BUILTINS, FinishedTree, SortedClauses, check_spelling, find_literals, head_and_body,
};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::logic::{Arena, LogicProgram, Solver, Term};
use crate::syntax::{Ast, Diagnostic, Sources, expand_tables, read_clauses, read_goal};
use crate::template::{Literal, Literals};

/// The limit on the solver's steps for one sentence.
const MAX_STEPS: usize = 50_000_000;

/// A goal to ask of trees.
#[derive(Clone, Debug)]
pub struct Query {
    sources: Sources,
    /// The goal is the body of the predicate `$goal`.
    program: LogicProgram,
    predicate: usize,
    variables: Vec<String>,
    /// The number of all variables. The hidden ones, whose names start with `_`, follow `variables`.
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
        Self::of_file(&mut sources, file).map_err(|diagnostic| diagnostic.render(&sources))
    }

    /// The variables that answers give values to, in the order written: those that can get one,
    /// and whose names do not start with `_`.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// The labels, tags, features and words that the goal names, itself or in the predicates that
    /// it calls, to look for in a treebank.
    pub fn literals(&self) -> Literals {
        Literals::new(&self.sources, self.literals.clone())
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
        let tree = FinishedTree::of(sentence)?;
        let arena = Arena::default();
        let mut solver = Solver::new(&self.program, &arena, MAX_STEPS);
        let free: Vec<_> = (0..self.arity as u32).map(Term::Variable).collect();
        let answers = solver.solve(&tree.world(), self.predicate, &free).map_err(|fault| {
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

    fn of_file(sources: &mut Sources, file: usize) -> Result<Self, Diagnostic> {
        let (clauses, goal) = (read_clauses(sources)?, read_goal(sources, file)?);
        check_spelling(&goal)?;
        let (mut found, mut seen) = (bound_variables(&goal), hashbrown::HashSet::new());
        found.retain(|node| node.named_variable().is_none_or(|name| seen.insert(name)));
        let shown = |node: &Ast| {
            Some(node.named_variable()?.to_owned()).filter(|name| !name.starts_with('_'))
        };
        found.sort_by_key(|node| shown(node).is_none());
        let (variables, arity) = (found.iter().copied().filter_map(shown).collect(), found.len());
        let head = Ast::compound(goal.span, "$goal", found.into_iter().cloned().collect());
        let mut clauses = expand_tables(&SortedClauses::new(&clauses)?.plain);
        clauses.push(Ast::compound(goal.span, ":-", vec![head, goal.clone()]));
        let program = LogicProgram::new(&clauses, &BUILTINS.map(|(_, builtin)| builtin))?;
        let predicate = program.find("$goal", arity).expect("it was just defined");
        let called = program.called_from(predicate);
        let is_called = |clause: &&Ast| {
            let head = head_and_body(clause).0.as_compound();
            head.and_then(|(name, arguments)| program.find(name, arguments.len()))
                .is_some_and(|predicate| called.contains(&predicate))
        };
        let literals = find_literals(clauses.iter().filter(is_called), &program, (&[], &[]));
        Ok(Self { sources: sources.clone(), program, predicate, variables, arity, literals })
    }
}

/// The variables that `goal` can bind. A negation binds none, and an aggregate its result.
fn bound_variables(goal: &Ast) -> Vec<&Ast> {
    match goal.as_compound() {
        Some(("," | ";" | "->", goals)) => goals.iter().flat_map(bound_variables).collect(),
        Some(("\\+" | "not", [_]) | ("forall", [_, _])) => Vec::new(),
        Some(("count", [_, result]) | ("findall" | "sum" | "min" | "max", [_, _, result])) => {
            bound_variables(result)
        }
        _ => goal.subterms().into_iter().filter(|node| node.is_variable()).collect(),
    }
}
