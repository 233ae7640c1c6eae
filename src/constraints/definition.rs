//! A file of constraints, read, checked and compiled.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

use super::checker::Checker;
use super::compile::{Compiler, Refusal};
use super::constraint::{Compiled, Constraint, Severity};
use super::reasons;
use crate::error::Result;
use crate::logic::{Arena, Goal, LogicProgram, Scope};
use crate::syntax::{Ast, AstKind, Diagnostic, Sources, Span, expand_tables, read_clauses};
use crate::template::{Literal, Literals};
use crate::transition::{BUILTINS, BuiltinId, check_spelling, find_literals, head_and_body};

const MAX_CONSTRAINTS: usize = 1000;
/// The most words that a violation may list.
const MAX_WORDS: usize = 8;
const EXAMPLE: &str = "a constraint looks like `error(name, [W, H]) :- head(W, H), ...`";

/// The name, severity and first place of a constraint.
type Heading = (String, Severity, Span);

/// Named conditions on the arcs and tags of a finished tree.
///
/// It displays as `dyparse check` describes it.
///
/// ```
/// use dyparse::{Constraints, Program};
///
/// let constraints = Constraints::load(&Program::named("ud"))?;
/// let trees = dyparse::parse_conllu(
///     "1\tOwls\t_\tNOUN\t_\t_\t2\tdet\t_\t_\n2\thunt\t_\tVERB\t_\t_\t0\troot\t_\t_\n",
/// )?;
/// let violations = constraints.violations(&trees[0])?;
/// assert_eq!((violations[0].name(), violations[0].word()), ("rel-upos-det", 1));
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Constraints {
    pub(super) sources: Sources,
    pub(super) compiled: Compiled,
    /// The checker of all errors and warnings.
    pub(super) all: Checker,
    literals: Vec<Literal>,
}

impl Constraints {
    pub(crate) fn new(mut sources: Sources) -> Result<Self> {
        let defined = read_clauses(&mut sources)
            .and_then(|read| Self::define(&expand_tables(&read), &sources));
        defined.map_err(|diagnostic| diagnostic.render(&sources))
    }

    /// Whether `sources` can be read, and state constraints and no transition system.
    pub(crate) fn are_stated_in(mut sources: Sources) -> bool {
        let Ok(clauses) = read_clauses(&mut sources) else { return false };
        let names = || clauses.iter().filter_map(|clause| head_and_body(clause).0.as_compound());
        names().any(|(name, _)| name.parse::<Severity>().is_ok())
            && !names().any(|(name, _)| matches!(name, "::" | "-->"))
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The labels, tags, features and words that its clauses name, to look for in a treebank.
    pub fn literals(&self) -> Literals {
        Literals::new(&self.sources, self.literals.clone())
    }

    fn define(clauses: &[Ast], sources: &Sources) -> Result<Self, Diagnostic> {
        clauses.iter().try_for_each(check_spelling)?;
        let (mut names, ignored) = names(clauses)?;
        let reasons =
            reasons::read(clauses, &Vec::from_iter(names.iter().map(|(name, ..)| name.as_str())))?;
        names.retain(|(name, ..)| !ignored.contains(name));
        let program = LogicProgram::new(clauses, &BUILTINS.map(|(_, builtin)| builtin))?;
        check_builtins(&program)?;
        let list = compile(names, &reasons, &program)?;
        let literals = find_literals(clauses, &program, (&[], &[]));
        let all = Checker::new(&list, |_| true);
        Ok(Self { sources: sources.clone(), compiled: Compiled { program, list }, all, literals })
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let count =
            |severity| self.compiled.list.iter().filter(|other| other.severity == severity).count();
        writeln!(out, "errors    {}", count(Severity::Error))?;
        writeln!(out, "warnings  {}", count(Severity::Warning))?;
        for Constraint { name, plan, .. } in &self.compiled.list {
            if let Err(Diagnostic { span, message, .. }) = plan {
                let place = span.locate(&self.sources);
                writeln!(out, "{place}: `{name}` is left to the solver, which is slow: {message}")?;
            }
        }
        Ok(())
    }
}

fn compile(
    names: Vec<Heading>,
    reasons: &HashMap<String, Arc<str>>,
    program: &LogicProgram,
) -> Result<Vec<Constraint>, Diagnostic> {
    let arena = Arena::default();
    let mut compiler = Compiler::new(program, &arena);
    let constraint = |(name, severity, span): Heading| {
        let predicate = program.find(&severity.to_string(), 2).expect("a clause defines it");
        let plan = match compiler.constraint(predicate, &name) {
            Ok(plan) => Ok(plan),
            Err(Refusal::Unsupported(fault)) => Err(fault.at(span).diagnostic()),
            Err(Refusal::Mistake(fault)) => return Err(fault.at(span).diagnostic()),
        };
        let may_read_tags = plan.as_ref().ok().is_none_or(|plan| plan.reads_tags());
        let reason = reasons.get(&name).cloned();
        Ok(Constraint { name, severity, reason, predicate, span, plan, may_read_tags })
    };
    names.into_iter().map(constraint).collect()
}

/// The heading of each constraint, and the names that `ignore` facts take away.
fn names(clauses: &[Ast]) -> Result<(Vec<Heading>, Vec<String>), Diagnostic> {
    let (mut names, mut ignored) = (Vec::<Heading>::new(), Vec::new());
    for (head, body) in clauses.iter().map(head_and_body) {
        let Some((functor, arguments)) = head.as_compound() else { continue };
        match (functor, arguments, functor.parse()) {
            ("::" | "-->", ..) => return Err(head.error("a transition belongs in a grammar")),
            ("ignore", [name], _) if body.is_none() => ignored.push(name),
            ("ignore", [_], _) => return Err(head.error("`ignore` takes no body")),
            (.., Ok(severity)) => {
                let name = constraint_name(head, arguments, body)?;
                match names.iter().find(|(other, ..)| *other == name) {
                    Some((_, earlier, _)) if *earlier != severity => {
                        return Err(head.error(format!("`{name}` is both an error and a warning")));
                    }
                    Some(_) => {}
                    None if names.len() == MAX_CONSTRAINTS => {
                        let message =
                            format!("too many constraints: the limit is {MAX_CONSTRAINTS}");
                        return Err(head.error(message));
                    }
                    None => names.push((name, severity, head.span)),
                }
            }
            _ => {}
        }
    }
    if let Some(first) = clauses.first().filter(|_| names.is_empty()) {
        return Err(first.error("the file states no constraint").help(EXAMPLE));
    }
    let is_named = |node: &Ast, name: &str| node.constant().as_deref() == Some(name);
    if let Some(node) = ignored.iter().find(|node| !names.iter().any(|(n, ..)| is_named(node, n))) {
        let (name, known) = (node.constant(), names.iter().map(|(name, ..)| name.as_str()));
        let name = name.unwrap_or_else(|| node.to_string());
        return Err(Diagnostic::unknown(node.span, "constraint", &name, known));
    }
    Ok((names, ignored.into_iter().filter_map(Ast::constant).collect()))
}

/// Checks the head of a clause of `error` or `warning`, and returns the name in it.
fn constraint_name(
    head: &Ast,
    arguments: &[Ast],
    body: Option<&Ast>,
) -> Result<String, Diagnostic> {
    let [name, list] = arguments else {
        return Err(head.error("a constraint has a name and a list of words").help(EXAMPLE));
    };
    let help = "a name with a hyphen needs quotes, as in 'one-subject'";
    let name = name.constant().ok_or_else(|| name.error("expected a name").help(help))?;
    let words = match &list.kind {
        AstKind::List(words, None) if (1..=MAX_WORDS).contains(&words.len()) => words,
        _ => {
            return Err(list
                .error(format!("expected a list of 1 to {MAX_WORDS} words"))
                .help(EXAMPLE));
        }
    };
    let in_body = body.map(Ast::subterms).unwrap_or_default();
    let is_bound = |word: &&Ast| {
        word.named_variable()
            .is_some_and(|name| in_body.iter().any(|node| node.named_variable() == Some(name)))
    };
    match words.iter().find(|word| !is_bound(word)) {
        Some(word) => Err(word.error("expected a variable that the goals bind to a word")),
        None => Ok(name),
    }
}

/// Refuses the built-ins that read more than a finished tree.
fn check_builtins(program: &LogicProgram) -> Result<(), Diagnostic> {
    use BuiltinId::{Buffer, Cell, Gold, InBuffer, InStack, Last, Mode, Stack};
    for instruction in &program.instructions {
        let Goal::Builtin(index, _) = instruction.goal else { continue };
        let (id, builtin) = BUILTINS[index];
        let reads_parser = matches!(id, Stack | Buffer | Cell | Mode | Last | InStack | InBuffer);
        if reads_parser
            || id == Gold
            || builtin.scope == Scope::Program && id != BuiltinId::LabelType
        {
            let message = format!("a constraint cannot call `{}`", builtin.name);
            let help =
                "it sees only the finished tree, through `head`, `deprel`, `arc` and the like";
            return Err(Diagnostic::new(instruction.span, message).help(help));
        }
    }
    Ok(())
}
