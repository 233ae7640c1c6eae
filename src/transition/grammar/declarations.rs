//! The declarations that say how to read the rest of a grammar: its engine, the number of its stacks, and what it builds.

use crate::syntax::{Ast, AstKind, Diagnostic};
use crate::transition::machine::MAX_STACKS;

pub(super) const GENERAL_HELP: &str = "`engine(general).` runs a grammar on whole configurations";

pub(crate) fn head_and_body(clause: &Ast) -> (&Ast, Option<&Ast>) {
    match clause.as_compound() {
        Some((":-", [head, body])) => (head, Some(body)),
        _ => (clause, None),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Declarations {
    pub(super) is_general: bool,
    pub(super) stacks: usize,
    pub(super) is_partial: bool,
    pub(super) is_graph: bool,
}

impl Declarations {
    /// A fact such as `partial.` declares nothing if the program calls it, for it is then the user's own.
    pub(super) fn read(clauses: &[Ast]) -> Result<Self, Diagnostic> {
        let is_called = |name: &str, arity: usize| {
            let bodies = clauses.iter().filter_map(|clause| head_and_body(clause).1);
            bodies.into_iter().any(|body| calls(body, name, arity))
        };
        let mut declared =
            Self { is_general: false, stacks: 1, is_partial: false, is_graph: false };
        let mut stacks = None;
        for clause in clauses {
            let Some(form @ (("engine" | "stacks", [_]) | ("partial" | "graph", []))) =
                clause.as_compound()
            else {
                continue;
            };
            match form {
                (name, arguments) if is_called(name, arguments.len()) => {}
                ("partial", _) => declared.is_partial = true,
                ("graph", _) => declared.is_graph = true,
                ("engine", [name]) => match name.constant().unwrap_or_default().as_str() {
                    "general" => declared.is_general = true,
                    "tabulating" => {}
                    other => {
                        let known = ["general", "tabulating"];
                        return Err(Diagnostic::unknown(name.span, "engine", other, known));
                    }
                },
                (_, arguments) => match arguments[0].kind {
                    AstKind::Integer(count) if (1..=MAX_STACKS as i64).contains(&count) => {
                        (declared.stacks, stacks) = (count as usize, Some(clause));
                    }
                    _ => return Err(clause.error(format!("there are 1 to {MAX_STACKS} stacks"))),
                },
            }
        }
        match stacks.filter(|_| declared.stacks > 1 && !declared.is_general) {
            Some(clause) => {
                Err(clause.error("the tabulating beam has one stack").help(GENERAL_HELP))
            }
            None => Ok(declared),
        }
    }

    /// The number of lists in a configuration: the stacks and the buffer.
    pub(super) fn lists(self) -> usize {
        self.stacks + 1
    }
}

/// Whether `goal` or a goal inside it calls `name/arity`.
fn calls(goal: &Ast, name: &str, arity: usize) -> bool {
    let inner = match goal.as_compound() {
        Some(("," | ";" | "->" | "\\+" | "not" | "forall", goals)) => goals,
        Some(("count", [inner, _]) | ("findall" | "sum" | "min" | "max", [_, inner, _])) => {
            std::slice::from_ref(inner)
        }
        Some((other, arguments)) => return (other, arguments.len()) == (name, arity),
        None => &[],
    };
    inner.iter().any(|goal| calls(goal, name, arity))
}
