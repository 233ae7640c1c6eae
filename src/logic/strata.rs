//! Groups predicates that call each other (Kosaraju's algorithm), refuses recursion through
//! negation, and works out what each predicate depends on.

use super::program::Predicate;
use crate::syntax::Diagnostic;

pub(super) fn stratify(predicates: &mut [Predicate]) -> Result<(), Diagnostic> {
    let mut callers = vec![Vec::new(); predicates.len()];
    let mut callees = callers.clone();
    for (caller, predicate) in predicates.iter().enumerate() {
        for &(callee, ..) in &predicate.calls {
            callers[callee].push(caller);
            callees[caller].push(callee);
        }
    }
    let mut seen = vec![false; predicates.len()];
    let order: Vec<_> =
        (0..seen.len()).flat_map(|from| finish(&callers, from, &mut seen)).collect();
    seen.fill(false);
    // Each stratum comes after all those that it calls.
    for &leader in order.iter().rev() {
        let members = finish(&callees, leader, &mut seen);
        let reached = members.iter().flat_map(|member| callees[*member].iter().chain([member]));
        let scope = reached.map(|&other| predicates[other].scope).max().unwrap_or_default();
        let recursive = members.len() > 1 || callees[leader].contains(&leader);
        for member in members {
            let predicate = &mut predicates[member];
            (predicate.stratum, predicate.scope, predicate.recursive) = (leader, scope, recursive);
        }
    }
    for predicate in &*predicates {
        for &(callee, span, enclosed) in &predicate.calls {
            if enclosed && predicates[callee].stratum == predicate.stratum {
                let message = format!("`{predicate}` depends on itself through this goal");
                let help = "a negated, counted or tested goal must be answered in full first, so \
                            it cannot lead back to its caller";
                return Err(Diagnostic::new(span, message).help(help));
            }
        }
    }
    Ok(())
}

/// The unseen nodes that `from` reaches, in the order in which a depth-first search leaves them.
fn finish(edges: &[Vec<usize>], from: usize, seen: &mut [bool]) -> Vec<usize> {
    let (mut finished, mut path) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[from], true) {
        path.push((from, edges[from].iter()));
    }
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, edges[next].iter()));
            }
            None => {
                finished.push(*node);
                path.pop();
            }
        }
    }
    finished
}
