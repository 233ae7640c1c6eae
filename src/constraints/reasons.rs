//! Reads the facts `reason(Name, "text").`, which say in words what a constraint asks for.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::syntax::{Ast, Diagnostic};
use crate::transition::head_and_body;

const EXAMPLE: &str = "a reason looks like `reason(name, \"a verb has one subject\").`";

/// The reason of each constraint that has one. The last counts, so a file can reword one that it includes.
pub(super) fn read(
    clauses: &[Ast],
    known: &[&str],
) -> Result<HashMap<String, Arc<str>>, Diagnostic> {
    let clauses = || clauses.iter().map(head_and_body);
    // A file that calls `reason/2` has a predicate of its own with that name, whose clauses can have any shape.
    let mut goals = clauses().filter_map(|(_, body)| body).flat_map(Ast::subterms);
    let is_called = goals.any(|goal| matches!(goal.as_compound(), Some(("reason", [_, _]))));
    let mut reasons = HashMap::new();
    for (head, body) in clauses() {
        let Some(("reason", [name, text])) = head.as_compound() else { continue };
        match (name.constant(), text.constant(), body) {
            (Some(name), Some(text), None) if known.contains(&name.as_str()) => {
                reasons.insert(name, text.into());
            }
            _ if is_called => {}
            (Some(unknown), Some(_), None) => {
                return Err(Diagnostic::unknown(
                    name.span,
                    "constraint",
                    &unknown,
                    known.iter().copied(),
                ));
            }
            _ => {
                return Err(head
                    .error("`reason` takes a name and a text, and no body")
                    .help(EXAMPLE));
            }
        }
    }
    Ok(reasons)
}
