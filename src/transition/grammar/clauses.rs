//! Sorts the clauses of a file into declarations, transitions and Horn clauses, and refuses those
//! that are malformed.

use super::builtin::column;
use super::transition_clause::TransitionClause;
use crate::syntax::{Ast, Diagnostic, quote};

pub(crate) fn head_and_body(clause: &Ast) -> (&Ast, Option<&Ast>) {
    match clause.as_compound() {
        Some((":-", [head, body])) => (head, Some(body)),
        _ => (clause, None),
    }
}

#[derive(Default)]
pub(crate) struct SortedClauses<'n> {
    pub(super) start: Option<&'n [Ast]>,
    pub(super) focus: Option<&'n [Ast]>,
    /// The head of each `final` clause, its arguments and its body.
    pub(super) finals: Vec<(&'n Ast, &'n [Ast], Option<&'n Ast>)>,
    pub(super) transitions: Vec<TransitionClause<'n>>,
    /// The Horn clauses and directives.
    pub(crate) plain: Vec<Ast>,
    /// The actions that `oracle`, `cost` and `forbid` clauses name.
    pub(super) actions: Vec<&'n Ast>,
    pub(super) forbids: bool,
}

impl<'n> SortedClauses<'n> {
    pub(crate) fn new(clauses: &'n [Ast]) -> Result<Self, Diagnostic> {
        let mut sorted = Self::default();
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
                    sorted.transitions.push(TransitionClause::new(head, body)?)
                }
                Some(("start", state @ ([_] | [_, _]))) => once(&mut sorted.start, state)?,
                Some(("focus", pair @ [_, _])) => once(&mut sorted.focus, pair)?,
                Some(("final", state @ ([_, _] | [_, _, _]))) => {
                    sorted.finals.push((head, state, body));
                }
                Some((name @ ("oracle" | "forbid"), [action]) | (name @ "cost", [action, _])) => {
                    sorted.forbids |= name == "forbid";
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

    /// The modes (control states): the initial one and those that rules set. Patterns may match no other.
    pub(super) fn modes(&self, start: &[Ast]) -> Result<Vec<String>, Diagnostic> {
        let mut modes = Vec::new();
        let set_by_rules = self.transitions.iter().filter_map(|transition| transition.mode);
        for node in start.get(1).into_iter().chain(set_by_rules) {
            let mode = node.constant().ok_or_else(|| node.error("a mode is an atom"))?;
            if start.len() == 1 {
                return Err(node.error(NO_INITIAL_MODE));
            } else if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
        let finals = self.finals.iter().map(|(_, state, _)| *state);
        let states = self.transitions.iter().map(|transition| transition.before).chain(finals);
        for node in states.filter_map(|state| state.get(2)) {
            match node.constant() {
                _ if modes.is_empty() => return Err(node.error(NO_INITIAL_MODE)),
                Some(mode) if !modes.contains(&mode) => {
                    let known = modes.iter().map(String::as_str);
                    return Err(Diagnostic::unknown(node.span, "mode", &mode, known));
                }
                None if !node.is_variable() => return Err(node.error("a mode is an atom")),
                _ => {}
            }
        }
        Ok(modes)
    }
}

const NO_INITIAL_MODE: &str = "a grammar with modes names the first: `start([root], Mode).`";

/// The universal tags but `X`, which is a likely name for a variable.
const TAGS: &str = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB";

/// Refuses a goal such as `form(W, 'The')`, which no word can meet.
pub(crate) fn check_spelling(clause: &Ast) -> Result<(), Diagnostic> {
    for node in clause.subterms().into_iter().rev() {
        let Some((name, [_, value])) = node.as_compound() else { continue };
        if matches!(name, "upos" | "xpos")
            && let Some(tag) = TAGS.split(' ').find(|&tag| value.named_variable() == Some(tag))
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
