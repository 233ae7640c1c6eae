//! A `.rules` file, read and checked. Each transition becomes a Horn clause of the file's program,
//! so the solver defines what a transition means, and the compiler has only clauses to unfold.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::builtin::BuiltinId;
use super::clauses::SortedClauses;
use super::declarations::{GENERAL_HELP, head_and_body};
use super::general_clause::final_clause;
use super::literals::find_literals;
use super::tabulating_clause::{cell_list, guard_clause};
use super::transition_clause::way_out;
use crate::error::Result;
use crate::syntax::{Ast, Diagnostic, Sources, Span, expand_tables, read_clauses};
use crate::template::{Literal, Literals};
use crate::transition::machine::{
    Behaviour, Code, Definitions, General, GeneralRule, Guard, Machine, NamePart, Place, RuleName,
    Slot,
};

const MAX_RULES: usize = 32;

/// A transition system, as a `.rules` file defines it.
#[derive(Clone, Debug)]
pub struct Grammar {
    pub(crate) definitions: Definitions,
    /// The Horn clauses, among them those that the transitions became.
    pub(crate) clauses: Arc<[Ast]>,
    /// The machine before compilation: its rules have their effects, but no guards to say when they apply.
    pub(crate) unguarded: Machine,
    /// For each rule, the index of the predicate that holds when the rule applies.
    pub(crate) predicates: Vec<usize>,
    /// The predicate that holds in a final configuration.
    pub(crate) final_predicate: usize,
    /// It is found when an oracle first needs it.
    pub(crate) behaviour: Arc<OnceLock<Behaviour>>,
}

impl Grammar {
    pub(crate) fn new(mut sources: Sources) -> Result<Self> {
        let grammar = read_clauses(&mut sources).and_then(|read| Self::define(&read, &sources));
        grammar.map_err(|diagnostic| diagnostic.render(&sources))
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.definitions.sources
    }

    /// Whether it says `engine(general).`, and so runs on whole configurations.
    pub fn is_general(&self) -> bool {
        self.unguarded.general.is_some()
    }

    /// Whether it says `graph.`, and so builds DEPS beside the basic tree.
    pub fn is_graph(&self) -> bool {
        self.unguarded.is_graph
    }

    pub(crate) fn chooses_tags(&self) -> bool {
        self.unguarded.chooses_tags()
    }

    /// The grammar without its `forbid` clauses, if it has some and is valid without them.
    pub(crate) fn without_constraints(&self) -> Option<Self> {
        self.definitions.program.find("forbid", 1)?;
        let mut sources = self.sources().clone();
        let mut clauses = read_clauses(&mut sources).ok()?;
        clauses.retain(|clause| {
            !matches!(head_and_body(clause).0.as_compound(), Some(("forbid", [_])))
        });
        Self::define(&clauses, &sources).ok()
    }

    /// The labels, tags, features and words that its clauses name, to look for in a treebank.
    pub fn literals(&self) -> Literals {
        Literals::new(self.sources(), self.literals_of(&expand_tables(&self.clauses)))
    }

    /// The literals of `clauses`, which are its own with the tables expanded.
    pub(crate) fn literals_of(&self, clauses: &[Ast]) -> Vec<Literal> {
        let Machine { names, general, .. } = &self.unguarded;
        let program = &self.definitions.program;
        // The label follows the arguments of an instance, or else it comes first.
        let label = |(index, &predicate): (usize, &usize)| {
            let instance = general.as_ref().map(|general| general.rules[index].instance_predicate);
            (predicate, instance.map_or(0, |it| program.predicates[it].arity))
        };
        let labels = Vec::from_iter(self.predicates.iter().enumerate().map(label));
        find_literals(clauses, program, (names, &labels))
    }

    /// The atoms in the file that might be labels.
    pub(crate) fn atoms(&self) -> BTreeSet<String> {
        let (clauses, Machine { names, modes, general, .. }) =
            (expand_tables(&self.clauses), &self.unguarded);
        let literals = self.literals_of(&clauses);
        let in_columns = literals.iter().filter(|literal| !literal.may_be_a_label());
        let in_columns: hashbrown::HashSet<_> = in_columns.map(|literal| literal.span).collect();
        let nodes = clauses.iter().flat_map(Ast::subterms);
        let nodes = nodes.filter(|it| it.as_compound().is_some() && !in_columns.contains(&it.span));
        let of_arcs =
            general.iter().flat_map(|it| &it.rules).filter_map(GeneralRule::constant_label);
        let mut atoms = BTreeSet::from_iter(nodes.filter_map(Ast::constant).chain(of_arcs));
        atoms.retain(|atom| {
            let is_rule = names.iter().any(|name| name.functor == *atom);
            let is_reserved = atom.starts_with('$') || atom == "general";
            !is_rule && !is_reserved && !modes.contains(atom) && Slot::named(atom).is_none()
        });
        atoms
    }

    fn define(clauses: &[Ast], sources: &Sources) -> Result<Self, Diagnostic> {
        let mut sorted = SortedClauses::new(clauses)?;
        let start = sorted.start.ok_or_else(|| lacks("`start([root]).`"))?;
        let stacks = start[..sorted.declared.stacks].iter().map(|it| first_stack(it, &sorted));
        let mut stacks: Vec<_> = stacks.collect::<Result<_, _>>()?;
        if sorted.finals.is_empty() {
            return Err(lacks("a final configuration, such as `final([root], []).`"));
        } else if sorted.transitions.is_empty() {
            return Err(lacks("transitions"));
        } else if let Some(extra) = sorted.transitions.get(MAX_RULES) {
            return Err(extra.name.error(format!("too many rules: the limit is {MAX_RULES}")));
        }
        let modes = sorted.modes(start)?;
        let names: Vec<_> =
            sorted.transitions.iter().map(|it| it.name()).collect::<Result<_, _>>()?;
        for node in clauses.iter().flat_map(Ast::subterms) {
            if let Some(("last", [action])) = node.as_compound() {
                sorted.actions.push(action);
            }
        }
        for &action in &sorted.actions {
            check_action(action, &names)?;
            if !sorted.forbidden.iter().any(|&forbidden| std::ptr::eq(forbidden, action)) {
                refuse_named_tag(action, &names)?;
            }
        }
        sorted.check_graph()?;
        let machine = Machine {
            rules: Vec::new(),
            start: stacks.remove(0),
            start_mode: 0,
            focus: (Slot::Stack(0), Slot::Buffer(0)),
            final_guard: Guard::NEVER,
            code: Code::default(),
            names,
            modes,
            general: None,
            is_partial: sorted.declared.is_partial,
            is_graph: sorted.declared.is_graph,
        };
        match sorted.declared.is_general {
            true => Self::general(sorted, machine, stacks, sources),
            false => Self::tabulating(sorted, machine, sources),
        }
    }

    fn tabulating(
        mut sorted: SortedClauses,
        mut machine: Machine,
        sources: &Sources,
    ) -> Result<Self, Diagnostic> {
        for (index, transition) in sorted.transitions.iter().enumerate() {
            let rule = transition.tabulating_rule(&machine.modes);
            machine.rules.push(rule.map_err(|mistake| way_out(mistake, transition.functor()))?);
            let forbids = !sorted.forbidden.is_empty();
            sorted.plain.push(transition.tabulating_clause(&format!("$rule{index}"), forbids));
        }
        for &(head, state, body) in &sorted.finals {
            state[..2].iter().try_for_each(|pattern| cell_list(pattern).map(drop))?;
            let head = Ast::compound(head.span, "$final", Vec::new());
            sorted.plain.push(guard_clause(head, state, Vec::from_iter(body.cloned())));
        }
        machine.focus = match sorted.focus {
            Some(pair) => (slot(&pair[0])?, slot(&pair[1])?),
            None => (machine.rules.iter().find_map(|rule| rule.arc))
                .map(|(head, dependent)| in_order(head, dependent))
                .ok_or_else(|| lacks("a rule that builds an arc"))?,
        };
        let definitions =
            Definitions::compile(&sorted.plain, sources)?.for_graphs(machine.is_graph);
        let rule = |index| definitions.generated(&format!("$rule{index}"), 5);
        let predicates = (0..machine.rules.len()).map(rule).collect();
        let final_predicate = definitions.generated("$final", 0);
        let (clauses, behaviour) = (sorted.plain.into(), Arc::default());
        Ok(Self {
            definitions,
            clauses,
            unguarded: machine,
            predicates,
            final_predicate,
            behaviour,
        })
    }

    fn general(
        mut sorted: SortedClauses,
        mut machine: Machine,
        further_stacks: Vec<Vec<u32>>,
        sources: &Sources,
    ) -> Result<Self, Diagnostic> {
        let (lists, mut read) = (sorted.declared.lists(), Vec::new());
        for (index, transition) in sorted.transitions.iter().enumerate() {
            read.push(transition.general_clauses(index, &machine.modes, &sorted.forbidden)?);
            sorted.plain.extend_from_slice(&read[index].clauses);
        }
        if read.iter().all(|transition| !transition.rule.builds_arc) {
            return Err(lacks("a rule that builds an arc"));
        }
        for &(head, state, body) in &sorted.finals {
            sorted.plain.push(final_clause(head, (state, lists), body)?);
        }
        let usual = [Some(0), None].map(|stack| Place { stack, depth: 0 });
        let focus = match sorted.focus {
            Some(pair) => [place(&pair[0], lists - 1)?, place(&pair[1], lists - 1)?],
            None => read.iter().find_map(|transition| transition.cells).unwrap_or(usual),
        };
        let definitions =
            Definitions::compile(&sorted.plain, sources)?.for_graphs(machine.is_graph);
        let mut rules = Vec::new();
        for (index, transition) in read.into_iter().enumerate() {
            let [instance, whole] = transition.arities;
            rules.push(GeneralRule {
                instance_predicate: definitions.generated(&format!("$instance{index}"), instance),
                predicate: definitions.generated(&format!("$rule{index}"), whole),
                parameters: sorted.transitions[index].parameters().len(),
                has_tag: transition.rule.rank.is_some(),
                focus: transition.focus,
                labels: transition.labels,
            });
            machine.rules.push(transition.rule);
        }
        let predicates = Vec::from_iter(rules.iter().map(|rule| rule.predicate));
        let final_predicate = definitions.generated("$final", lists + 1);
        let guards = || predicates.iter().copied().chain([final_predicate]);
        guards().try_for_each(|guard| definitions.refuse_gold(guard, "a guard"))?;
        let reads =
            |wanted: &[BuiltinId]| guards().any(|it| definitions.first_call(it, wanted).is_some());
        let about_labels = [BuiltinId::Deprel, BuiltinId::HasDependent, BuiltinId::Last];
        let names_label = |node: &&Ast| matches!(node.as_compound(), Some(("arc", [_, label, _])) if label.to_string() != "_");
        let reads_labels = reads(&about_labels)
            || sorted.plain.iter().flat_map(Ast::subterms).any(|it| names_label(&it));
        machine.general = Some(General {
            reads_last: reads(&[BuiltinId::Last]),
            definitions: definitions.clone(),
            rules,
            final_predicate,
            further_stacks,
            focus,
            reads_labels,
        });
        let (clauses, behaviour) = (sorted.plain.into(), Arc::default());
        Ok(Self {
            definitions,
            clauses,
            unguarded: machine,
            predicates,
            final_predicate,
            behaviour,
        })
    }
}

fn lacks(what: &str) -> Diagnostic {
    Diagnostic::new(Span::default(), format!("the grammar lacks {what}"))
}

/// The words of a stack as `start` has it.
fn first_stack(pattern: &Ast, sorted: &SortedClauses) -> Result<Vec<u32>, Diagnostic> {
    match (cell_list(pattern)?, sorted.declared.is_general) {
        (([only], None), _) if only.constant().as_deref() == Some("root") => Ok(vec![0]),
        (([], None), true) => Ok(Vec::new()),
        (([], None), false) => {
            Err(pattern.error("the stack starts as `[root]`").help(GENERAL_HELP))
        }
        (_, true) => Err(pattern.error("a stack starts as `[root]` or `[]`")),
        (_, false) => Err(pattern.error("the stack starts as `[root]`")),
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

fn place(node: &Ast, stacks: usize) -> Result<Place, Diagnostic> {
    let place = node.constant().and_then(|name| Place::named(&name));
    let place = place.filter(|it| it.stack.is_none_or(|stack| usize::from(stack) < stacks));
    place.ok_or_else(|| {
        node.error("expected a cell, such as `s0`, `b1` or, in a second stack, `t0`")
    })
}

/// Refuses a tag in an action of `last`, `oracle` or `cost`. They do not know which tag a rule has chosen.
fn refuse_named_tag(action: &Ast, names: &[RuleName]) -> Result<(), Diagnostic> {
    let written = action.as_compound().map_or(&[][..], |(_, arguments)| arguments);
    let mut parts = names
        .iter()
        .filter(|name| name.fits(action))
        .flat_map(|name| name.arguments.iter().zip(written));
    match parts.find(|(part, node)| **part == NamePart::Tag && !node.is_variable()) {
        Some((_, tag)) => Err(tag
            .error("only `forbid` can name the tag of an action")
            .help("write `_`; `upos/2` gives the tag that a word has got")),
        None => Ok(()),
    }
}

/// Refuses an action that no rule has, such as `lefft(_)`.
fn check_action(action: &Ast, names: &[RuleName]) -> Result<(), Diagnostic> {
    let Some((functor, arguments)) = action.as_compound() else { return Ok(()) };
    if names.iter().any(|name| name.fits(action)) {
        return Ok(());
    }
    // Each variable is shown as `_`.
    let show = |functor: &str, constants: Vec<Option<String>>| {
        let arguments =
            constants.into_iter().map(|it| it.map_or(NamePart::Label, NamePart::Constant));
        let name =
            RuleName { functor: functor.to_owned(), arguments: arguments.collect(), rank: 0 };
        name.show(Some("_"), &[]).replace("'_'", "_")
    };
    let constant = |part: &NamePart| {
        if let NamePart::Constant(text) = part { Some(text.clone()) } else { None }
    };
    let known =
        names.iter().map(|name| show(&name.functor, name.arguments.iter().map(constant).collect()));
    let (written, known) =
        (show(functor, arguments.iter().map(Ast::constant).collect()), Vec::from_iter(known));
    Err(Diagnostic::unknown(action.span, "action", &written, known.iter().map(String::as_str)))
}
