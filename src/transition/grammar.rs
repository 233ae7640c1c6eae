//! A `.rules` file, read and checked. Its transitions become clauses of its program, so the solver
//! says what they mean, and the compiler has only clauses to unfold.

use std::collections::BTreeSet;

use super::builtin::{BUILTINS, text_attribute};
use super::shape::{self, Name, Shape};
use super::{Rule, Slot, literals};
use crate::corpus::fold;
use crate::error::Result;
use crate::logic::Program;
use crate::syntax::{Diagnostic, Kind, Node, Sources, Span, quote, read_clauses};
use crate::template::{Attribute, Literal, Literals};

const MAX_RULES: usize = 32;

/// A transition system, as a `.rules` file defines it.
#[derive(Clone, Debug)]
pub struct Grammar {
    sources: Sources,
    pub(super) definition: Definition,
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    /// The Horn clauses, among them those that the transitions became.
    pub(super) clauses: Vec<Node>,
    pub(super) program: Program,
    /// The rules, without their choices, and the name and the predicate of each.
    pub(super) rules: Vec<Rule>,
    pub(super) names: Vec<Name>,
    pub(super) predicates: Vec<usize>,
    /// The predicate that holds in a final configuration.
    pub(super) finished: usize,
    /// The first is the initial one. There are none if `start` names none.
    pub(super) modes: Vec<String>,
    pub(super) focus: (Slot, Slot),
    /// The atoms in the file that might be labels.
    pub(super) atoms: BTreeSet<String>,
    literals: Vec<Literal>,
}

impl Grammar {
    pub(crate) fn new(mut sources: Sources) -> Result<Self> {
        match read_clauses(&mut sources).and_then(|clauses| Definition::new(&clauses)) {
            Ok(definition) => Ok(Self { sources, definition }),
            Err(diagnostic) => Err(diagnostic.render(&sources)),
        }
    }

    /// The file with all that it includes.
    pub(crate) fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The grammar without its `forbid` clauses, if it has some and can do without them.
    pub(super) fn without_constraints(&self) -> Option<Self> {
        self.definition.program.find("forbid", 1)?;
        let mut sources = self.sources.clone();
        let mut clauses = read_clauses(&mut sources).ok()?;
        clauses.retain(|clause| !matches!(split(clause).0.parts(), Some(("forbid", [_]))));
        Some(Self { definition: Definition::new(&clauses).ok()?, sources })
    }

    /// The labels, tags, features and words that its clauses name, to look for in a treebank.
    pub fn literals(&self) -> Literals {
        Literals::new(&self.sources, self.definition.literals.iter().cloned())
    }
}

/// The head and the body of a clause.
pub(super) fn split(clause: &Node) -> (&Node, Option<&Node>) {
    match clause.parts() {
        Some((":-", [head, body])) => (head, Some(body)),
        _ => (clause, None),
    }
}

/// The clauses of a file, by kind.
#[derive(Default)]
pub(super) struct Sorted<'n> {
    start: Option<&'n [Node]>,
    focus: Option<&'n [Node]>,
    finals: Vec<(&'n Node, &'n [Node], Option<&'n Node>)>,
    shapes: Vec<Shape<'n>>,
    /// The Horn clauses and directives.
    pub(super) plain: Vec<Node>,
    /// The actions that `oracle`, `cost` and `forbid` clauses name.
    actions: Vec<&'n Node>,
    forbids: bool,
}

impl<'n> Sorted<'n> {
    pub(super) fn new(clauses: &'n [Node]) -> Result<Self, Diagnostic> {
        let mut sorted = Self::default();
        for clause in clauses {
            check_spelling(clause)?;
            let (head, body) = split(clause);
            let once = |place: &mut Option<_>, arguments| match (place.replace(arguments), body) {
                (None, None) => Ok(()),
                (Some(_), _) => Err(head.error("this is declared twice")),
                (_, Some(body)) => Err(body.error("this declaration takes no body")),
            };
            match head.parts() {
                Some(("::" | "-->", _)) => sorted.shapes.push(Shape::new(head, body)?),
                Some(("start", state @ ([_] | [_, _]))) => once(&mut sorted.start, state)?,
                Some(("focus", pair @ [_, _])) => once(&mut sorted.focus, pair)?,
                Some(("final", state @ ([_, _] | [_, _, _]))) => {
                    sorted.finals.push((head, state, body));
                }
                Some((name @ ("oracle" | "forbid"), [action])) => {
                    sorted.forbids |= name == "forbid";
                    sorted.actions.push(action);
                    sorted.plain.push(clause.clone());
                }
                Some(("cost", [action, _])) => {
                    sorted.actions.push(action);
                    sorted.plain.push(clause.clone());
                }
                Some((name @ ("oracle" | "forbid"), _)) => {
                    return Err(head.error(format!("`{name}` takes one argument, an action")));
                }
                Some((name, _)) if name.starts_with('$') => {
                    return Err(head.error("names that start with `$` are reserved"));
                }
                _ => sorted.plain.push(clause.clone()),
            }
        }
        Ok(sorted)
    }

    /// The initial mode and those that rules set. Patterns may match no other.
    fn modes(&self, start: &[Node]) -> Result<Vec<String>, Diagnostic> {
        let mut modes = Vec::new();
        for node in
            start.get(1).into_iter().chain(self.shapes.iter().filter_map(|shape| shape.mode))
        {
            let mode = node.constant().ok_or_else(|| node.error("a mode is an atom"))?;
            if start.len() == 1 {
                return Err(node.error(NO_INITIAL_MODE));
            } else if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
        let finals = self.finals.iter().map(|(_, state, _)| *state);
        let states = self.shapes.iter().map(|shape| shape.before).chain(finals);
        for node in states.filter_map(|state| state.get(2)) {
            match node.constant() {
                _ if modes.is_empty() => return Err(node.error(NO_INITIAL_MODE)),
                Some(mode) if !modes.contains(&mode) => {
                    let known = modes.iter().map(String::as_str);
                    return Err(Diagnostic::unknown(node.span, "mode", &mode, known));
                }
                None if !matches!(node.kind, Kind::Variable(_)) => {
                    return Err(node.error("a mode is an atom"));
                }
                _ => {}
            }
        }
        Ok(modes)
    }
}

const NO_INITIAL_MODE: &str = "a grammar with modes names the first: `start([root], Mode).`";

impl Definition {
    fn new(clauses: &[Node]) -> Result<Self, Diagnostic> {
        let mut sorted = Sorted::new(clauses)?;
        let lacks =
            |what: &str| Diagnostic::new(Span::default(), format!("the grammar lacks {what}"));
        let start = sorted.start.ok_or_else(|| lacks("`start([root]).`"))?;
        if !matches!(shape::list(&start[0])?, ([only], None) if only.constant().as_deref() == Some("root"))
        {
            return Err(start[0].error("the stack starts as `[root]`"));
        } else if sorted.finals.is_empty() {
            return Err(lacks("a final configuration, such as `final([root], []).`"));
        } else if sorted.shapes.is_empty() {
            return Err(lacks("transitions"));
        } else if let Some(extra) = sorted.shapes.get(MAX_RULES) {
            return Err(extra.name.error(format!("too many rules: the limit is {MAX_RULES}")));
        }
        let modes = sorted.modes(start)?;
        let (mut rules, mut names) = (Vec::new(), Vec::new());
        for (index, shape) in sorted.shapes.iter().enumerate() {
            let (name, mode) = (shape.name()?, shape.mode.and_then(Node::constant));
            let mode = modes.iter().position(|other| Some(other) == mode.as_ref());
            rules.push(shape.rule(name.show(None), mode.map(|mode| mode as u8))?);
            names.push(name);
            sorted.plain.push(shape.clause(&format!("$rule{index}"), sorted.forbids));
        }
        for &(head, state, body) in &sorted.finals {
            state[..2].iter().try_for_each(|pattern| shape::list(pattern).map(drop))?;
            let head = Node::compound(head.span, "$final", Vec::new());
            sorted.plain.push(shape::clause(head, state, body.cloned().into_iter()));
        }
        for clause in clauses {
            clause.walk(&mut |node| {
                if let Some(("last", [action])) = node.parts() {
                    sorted.actions.push(action);
                }
            });
        }
        sorted.actions.iter().try_for_each(|action| check_action(action, &names))?;
        let focus = match sorted.focus {
            Some(pair) => (slot(&pair[0])?, slot(&pair[1])?),
            None => (rules.iter().find_map(|rule| rule.arc))
                .map(|(head, dependent)| in_order(head, dependent))
                .ok_or_else(|| lacks("a rule that builds an arc"))?,
        };
        let program = Program::new(&sorted.plain, &BUILTINS.map(|(_, builtin)| builtin))?;
        let rule = |index| program.find(&format!("$rule{index}"), 5);
        let predicates = (0..rules.len()).filter_map(rule).collect();
        let finished = program.find("$final", 0).expect("there is a final clause");
        let literals = literals::find(&sorted.plain, &program, &names);
        let mut atoms = atoms(clauses, &literals);
        atoms.retain(|atom| {
            let is_rule = names.iter().any(|name| name.functor == *atom);
            !is_rule && !modes.contains(atom) && Slot::named(atom).is_none()
        });
        Ok(Self {
            clauses: sorted.plain,
            program,
            rules,
            names,
            predicates,
            finished,
            modes,
            focus,
            atoms,
            literals,
        })
    }
}

/// The pair in stack-then-buffer order.
fn in_order(one: Slot, other: Slot) -> (Slot, Slot) {
    match (one.min(other), one.max(other)) {
        (upper, lower @ Slot::Stack(_)) => (lower, upper),
        pair => pair,
    }
}

fn slot(node: &Node) -> Result<Slot, Diagnostic> {
    let last = Slot::REACH - 1;
    let expected =
        || node.error(format!("expected a cell: `s0` to `s{last}` or `b0` to `b{last}`"));
    node.constant().and_then(|name| Slot::named(&name)).ok_or_else(expected)
}

fn check_action(action: &Node, names: &[Name]) -> Result<(), Diagnostic> {
    let Some((functor, arguments)) = action.parts() else { return Ok(()) };
    if names.iter().any(|name| name.fits(action)) {
        return Ok(());
    }
    let arguments = arguments.iter().map(Node::constant).collect();
    let show = |name: &Name| name.show(Some("_")).replace("'_'", "_");
    let written = show(&Name { functor: functor.to_owned(), arguments });
    let known: Vec<_> = names.iter().map(show).collect();
    Err(Diagnostic::unknown(action.span, "action", &written, known.iter().map(String::as_str)))
}

/// The universal tags but `X`, which is a likely name for a variable.
const TAGS: &str = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB";

/// Refuses a goal such as `form(W, 'The')`, which no word can meet.
pub(super) fn check_spelling(clause: &Node) -> Result<(), Diagnostic> {
    let mut result = Ok(());
    clause.walk(&mut |node| {
        if let Some(("upos" | "xpos", [_, value])) = node.parts()
            && let Some(tag) =
                value.variable().filter(|name| TAGS.split(' ').any(|tag| tag == *name))
        {
            let help = format!("write the tag in quotes: '{tag}'");
            result = Err(value.error("this is a variable, which matches any tag").help(help));
        }
        if let Some((name, [_, value])) = node.parts()
            && let (Some(attribute), Some(text)) = (text_attribute(name), value.constant())
        {
            let seen = spelling(&attribute, &text);
            if seen != text {
                let help = "forms and lemmas are in lower case, and all quotes are plain; \
                            `cased/2` gives a form in its own case";
                let message = format!("`{name}` gives this as {}", quote(&seen));
                result = Err(value.error(message).help(help));
            }
        }
    });
    result
}

/// `text` as a value of `attribute`.
pub(super) fn spelling(attribute: &Attribute, text: &str) -> String {
    match attribute {
        Attribute::Form | Attribute::Lemma => fold(text).to_lowercase(),
        _ => fold(text).into_owned(),
    }
}

/// The atoms of `clauses`, but for those that are compared only with the columns of words.
fn atoms(clauses: &[Node], literals: &[Literal]) -> BTreeSet<String> {
    let in_columns = literals.iter().filter(|literal| !literal.may_be_a_label());
    let in_columns: hashbrown::HashSet<_> = in_columns.map(|literal| literal.span).collect();
    let mut atoms = BTreeSet::new();
    for clause in clauses {
        clause.walk(&mut |node| {
            if let Some((atom, [])) = node.parts().filter(|_| !in_columns.contains(&node.span)) {
                atoms.insert(atom.to_owned());
            }
        });
    }
    atoms
}
