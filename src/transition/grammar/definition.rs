//! A `.rules` file, read and checked. Each transition becomes a Horn clause of the file's program,
//! so the solver defines what a transition means, and the compiler has only clauses to unfold.

use std::collections::BTreeSet;

use super::builtin::BUILTINS;
use super::clauses::{SortedClauses, head_and_body};
use super::literals::find_literals;
use super::transition_clause::{cell_list, guard_clause};
use crate::error::Result;
use crate::logic::LogicProgram;
use crate::syntax::{Ast, Diagnostic, Sources, Span, read_clauses};
use crate::template::{Literal, Literals};
use crate::transition::machine::{Code, Guard, Machine, RuleName, Slot};

const MAX_RULES: usize = 32;

/// A transition system, as a `.rules` file defines it.
#[derive(Clone, Debug)]
pub struct Grammar {
    sources: Sources,
    /// The Horn clauses, among them those that the transitions became.
    pub(crate) clauses: Vec<Ast>,
    pub(crate) program: LogicProgram,
    /// The machine before compilation: its rules have their effects, but no guards to say when they apply.
    pub(crate) unguarded: Machine,
    /// For each rule, the index in `program` of the predicate that holds when the rule applies.
    pub(crate) predicates: Vec<usize>,
    /// The predicate that holds in a final configuration.
    pub(crate) final_predicate: usize,
    /// The atoms in the file that might be labels.
    pub(crate) atoms: BTreeSet<String>,
    literals: Vec<Literal>,
}

impl Grammar {
    pub(crate) fn new(mut sources: Sources) -> Result<Self> {
        let grammar = read_clauses(&mut sources).and_then(|read| Self::define(&read, &sources));
        grammar.map_err(|diagnostic| diagnostic.render(&sources))
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The grammar without its `forbid` clauses, if it has some and is valid without them.
    pub(crate) fn without_constraints(&self) -> Option<Self> {
        self.program.find("forbid", 1)?;
        let mut sources = self.sources.clone();
        let mut clauses = read_clauses(&mut sources).ok()?;
        clauses.retain(|clause| {
            !matches!(head_and_body(clause).0.as_compound(), Some(("forbid", [_])))
        });
        Self::define(&clauses, &sources).ok()
    }

    /// The labels, tags, features and words that its clauses name, to look for in a treebank.
    pub fn literals(&self) -> Literals {
        Literals::new(&self.sources, self.literals.clone())
    }

    fn define(clauses: &[Ast], sources: &Sources) -> Result<Self, Diagnostic> {
        let mut sorted = SortedClauses::new(clauses)?;
        let lacks = |what| Diagnostic::new(Span::default(), format!("the grammar lacks {what}"));
        let start = sorted.start.ok_or_else(|| lacks("`start([root]).`"))?;
        let is_root = |node: &Ast| node.constant().as_deref() == Some("root");
        if !matches!(cell_list(&start[0])?, ([only], None) if is_root(only)) {
            return Err(start[0].error("the stack starts as `[root]`"));
        } else if sorted.finals.is_empty() {
            return Err(lacks("a final configuration, such as `final([root], []).`"));
        } else if sorted.transitions.is_empty() {
            return Err(lacks("transitions"));
        } else if let Some(extra) = sorted.transitions.get(MAX_RULES) {
            return Err(extra.name.error(format!("too many rules: the limit is {MAX_RULES}")));
        }
        let modes = sorted.modes(start)?;
        let (mut rules, mut names) = (Vec::new(), Vec::new());
        for (index, transition) in sorted.transitions.iter().enumerate() {
            names.push(transition.name()?);
            rules.push(transition.rule(&modes)?);
            sorted.plain.push(transition.clause(&format!("$rule{index}"), sorted.forbids));
        }
        for &(head, state, body) in &sorted.finals {
            state[..2].iter().try_for_each(|pattern| cell_list(pattern).map(drop))?;
            let head = Ast::compound(head.span, "$final", Vec::new());
            sorted.plain.push(guard_clause(head, state, Vec::from_iter(body.cloned())));
        }
        for node in clauses.iter().flat_map(Ast::subterms) {
            if let Some(("last", [action])) = node.as_compound() {
                sorted.actions.push(action);
            }
        }
        sorted.actions.iter().try_for_each(|action| check_action(action, &names))?;
        let focus = match sorted.focus {
            Some(pair) => (slot(&pair[0])?, slot(&pair[1])?),
            None => (rules.iter().find_map(|rule| rule.arc))
                .map(|(head, dependent)| in_order(head, dependent))
                .ok_or_else(|| lacks("a rule that builds an arc"))?,
        };
        let program = LogicProgram::new(&sorted.plain, &BUILTINS.map(|(_, builtin)| builtin))?;
        let rule = |index| program.find(&format!("$rule{index}"), 5);
        let predicates = (0..rules.len()).filter_map(rule).collect();
        let final_predicate = program.find("$final", 0).expect("there is a final clause");
        let literals = find_literals(&sorted.plain, &program, &names);
        let mut atoms = atoms(clauses, &literals);
        atoms.retain(|atom| {
            let is_rule = names.iter().any(|name| name.functor == *atom);
            !is_rule && !modes.contains(atom) && Slot::named(atom).is_none()
        });
        let (start, final_guard, code) = (vec![0], Guard::NEVER, Code::default());
        let unguarded =
            Machine { rules, start, start_mode: 0, focus, final_guard, code, names, modes };
        let (sources, clauses) = (sources.clone(), sorted.plain);
        Ok(Self {
            sources,
            clauses,
            program,
            unguarded,
            predicates,
            final_predicate,
            atoms,
            literals,
        })
    }
}

/// The pair in left-to-right order: the stack from bottom to top, and then the buffer from its front.
fn in_order(one: Slot, other: Slot) -> (Slot, Slot) {
    match (one.min(other), one.max(other)) {
        (upper, lower @ Slot::Stack(_)) => (lower, upper),
        pair => pair,
    }
}

fn slot(node: &Ast) -> Result<Slot, Diagnostic> {
    let last = Slot::REACH - 1;
    let expected = format!("expected a cell: `s0` to `s{last}` or `b0` to `b{last}`");
    node.constant().and_then(|name| Slot::named(&name)).ok_or_else(|| node.error(expected))
}

/// Refuses an action that no rule has, such as `lefft(_)`.
fn check_action(action: &Ast, names: &[RuleName]) -> Result<(), Diagnostic> {
    let Some((functor, arguments)) = action.as_compound() else { return Ok(()) };
    if names.iter().any(|name| name.fits(action)) {
        return Ok(());
    }
    let arguments = arguments.iter().map(Ast::constant).collect();
    let show = |name: &RuleName| name.show(Some("_")).replace("'_'", "_");
    let written = show(&RuleName { functor: functor.to_owned(), arguments });
    let known: Vec<_> = names.iter().map(show).collect();
    Err(Diagnostic::unknown(action.span, "action", &written, known.iter().map(String::as_str)))
}

/// The atoms of `clauses`, except those that are compared only with the columns of words.
fn atoms(clauses: &[Ast], literals: &[Literal]) -> BTreeSet<String> {
    let in_columns = literals.iter().filter(|literal| !literal.may_be_a_label());
    let in_columns: hashbrown::HashSet<_> = in_columns.map(|literal| literal.span).collect();
    let nodes = clauses.iter().flat_map(Ast::subterms);
    let nodes =
        nodes.filter(|node| node.as_compound().is_some() && !in_columns.contains(&node.span));
    nodes.filter_map(Ast::constant).collect()
}
