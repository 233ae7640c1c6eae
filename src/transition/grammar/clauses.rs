//! Sorts the clauses of a file into declarations, transitions and Horn clauses, and refuses those
//! that are malformed.

use super::builtin::column;
use super::declarations::{Declarations, head_and_body};
use super::transition_clause::TransitionClause;
use crate::corpus::ud::UPOS;
use crate::syntax::{Ast, Diagnostic, quote};

pub(crate) struct SortedClauses<'n> {
    pub(super) declared: Declarations,
    pub(super) start: Option<&'n [Ast]>,
    pub(super) focus: Option<&'n [Ast]>,
    /// The head of each `final` clause, its arguments and its body.
    pub(super) finals: Vec<(&'n Ast, &'n [Ast], Option<&'n Ast>)>,
    pub(super) transitions: Vec<TransitionClause<'n>>,
    /// The Horn clauses and directives.
    pub(crate) plain: Vec<Ast>,
    /// The actions that `oracle`, `cost` and `forbid` clauses name.
    pub(super) actions: Vec<&'n Ast>,
    /// The actions that `forbid` clauses name.
    pub(super) forbidden: Vec<&'n Ast>,
}

impl<'n> SortedClauses<'n> {
    pub(crate) fn new(clauses: &'n [Ast]) -> Result<Self, Diagnostic> {
        let declared = Declarations::read(clauses)?;
        let (start, focus, finals, transitions, plain, actions, forbidden) = Default::default();
        let mut sorted =
            Self { declared, start, focus, finals, transitions, plain, actions, forbidden };
        // Each of these has its lists, and then perhaps a mode.
        let has = |state: &[Ast], lists: usize| (lists..=lists + 1).contains(&state.len());
        for clause in clauses {
            check_spelling(clause)?;
            let (head, body) = head_and_body(clause);
            let once = |place: &mut Option<_>, arguments| match (place.replace(arguments), body) {
                (None, None) => Ok(()),
                (Some(_), _) => Err(head.error("this is declared twice")),
                (_, Some(body)) => Err(body.error("this declaration takes no body")),
            };
            match head.as_compound() {
                Some(("::" | "-->", _)) => {
                    sorted.transitions.extend(TransitionClause::new(head, body, declared)?.rules())
                }
                Some(("start", state)) if has(state, declared.stacks) => {
                    once(&mut sorted.start, state)?
                }
                Some(("focus", pair @ [_, _])) => once(&mut sorted.focus, pair)?,
                Some(("final", state)) if has(state, declared.lists()) => {
                    sorted.finals.push((head, state, body));
                }
                Some((name @ ("start" | "final"), _)) if declared.is_general => {
                    let lists = if name == "start" { declared.stacks } else { declared.lists() };
                    let message = format!("`{name}` takes {lists} lists here, and perhaps a mode");
                    return Err(head
                        .error(message)
                        .help("`stacks(N).` says how many stacks there are"));
                }
                Some((name @ ("oracle" | "forbid"), [action]) | (name @ "cost", [action, _])) => {
                    sorted.forbidden.extend((name == "forbid").then_some(action));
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

    /// Refuses what a grammar of graphs cannot have.
    pub(super) fn check_graph(&self) -> Result<(), Diagnostic> {
        let is_dynamic =
            |head: &&Ast| matches!(head.as_compound(), Some(("cost", [_, _]) | ("loss", [_])));
        let dynamic = self.plain.iter().map(|clause| head_and_body(clause).0).find(is_dynamic);
        let tag = self.transitions.iter().find_map(|transition| transition.tag);
        match (dynamic, tag) {
            _ if !self.declared.is_graph => Ok(()),
            (Some(head), _) => Err(head.error("a grammar of graphs has no dynamic oracle")),
            (_, Some([_, tag])) => Err(tag
                .error("a graph is built once the tags are settled, so its grammar chooses none")),
            (None, None) => Ok(()),
        }
    }

    /// The modes (control states): the initial one and those that rules set. Patterns may match no other.
    pub(super) fn modes(&self, start: &[Ast]) -> Result<Vec<String>, Diagnostic> {
        let mut modes = Vec::new();
        let set_by_rules = self.transitions.iter().filter_map(|transition| transition.mode);
        for node in start.get(self.declared.stacks).into_iter().chain(set_by_rules) {
            let mode = node.constant().ok_or_else(|| no_mode(node))?;
            if start.len() == self.declared.stacks {
                return Err(node.error(NO_INITIAL_MODE));
            } else if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
        let finals = self.finals.iter().map(|(_, state, _)| *state);
        let states = self.transitions.iter().map(|transition| transition.before).chain(finals);
        for node in states.filter_map(|state| state.get(self.declared.lists())) {
            match node.constant() {
                None if !node.is_variable() => return Err(no_mode(node)),
                _ if modes.is_empty() => return Err(node.error(NO_INITIAL_MODE)),
                Some(mode) if !modes.contains(&mode) => {
                    let known = modes.iter().map(String::as_str);
                    return Err(Diagnostic::unknown(node.span, "mode", &mode, known));
                }
                _ => {}
            }
        }
        Ok(modes)
    }
}

fn no_mode(node: &Ast) -> Diagnostic {
    node.error("a mode is an atom")
        .help("a further stack needs `engine(general).` and `stacks(2).`")
}

const NO_INITIAL_MODE: &str = "a grammar with modes names the first: `start([root], Mode).`";

/// Refuses a goal such as `form(W, 'The')`, which no word can meet.
pub(crate) fn check_spelling(clause: &Ast) -> Result<(), Diagnostic> {
    for node in clause.subterms().into_iter().rev() {
        let Some((name, [_, value])) = node.as_compound() else { continue };
        if matches!(name, "upos" | "xpos")
            // `X` is a likely name for a variable.
            && let Some(tag) = UPOS.into_iter().find(|&tag| tag != "X" && value.named_variable() == Some(tag))
        {
            let help = format!("write the tag in quotes: '{tag}'");
            return Err(value.error("this is a variable, which matches any tag").help(help));
        } else if let (Some((_, domain)), Some(text)) = (column(name), value.constant())
            && let seen = domain.spelling(&text)
            && seen != text
        {
            let help = "forms and lemmas are in lower case, and all quotes are plain; \
                        `cased/2` gives a form in its own case";
            return Err(value.error(format!("`{name}` gives this as {}", quote(&seen))).help(help));
        }
    }
    Ok(())
}
