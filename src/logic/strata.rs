//! Stratification. A stratum is a strongly connected component of the dependency graph, found by
//! Kosaraju's algorithm. Recursion through a negation or an aggregate is refused.

use super::program::{Dependency, Predicate};
use crate::syntax::Diagnostic;

/// Sets each predicate's stratum, and widens its scope to cover all that it calls.
pub(super) fn stratify(predicates: &mut [Predicate]) -> Result<(), Diagnostic> {
    let mut callers = vec![Vec::new(); predicates.len()];
    let mut callees = callers.clone();
    for (caller, predicate) in predicates.iter().enumerate() {
        for &Dependency { callee, .. } in &predicate.calls {
            callers[callee].push(caller);
            callees[caller].push(callee);
        }
    }
    let mut seen = vec![false; predicates.len()];
    let order: Vec<_> = (0..seen.len()).flat_map(|p| postorder(&callers, p, &mut seen)).collect();
    seen.fill(false);
    // Each stratum comes after all those that it calls.
    for &leader in order.iter().rev() {
        let members = postorder(&callees, leader, &mut seen);
        let reached = members.iter().flat_map(|member| callees[*member].iter().chain([member]));
        let scope = reached.map(|&other| predicates[other].scope).max().unwrap_or_default();
        let recursive = members.len() > 1 || callees[leader].contains(&leader);
        for member in members {
            let predicate = &mut predicates[member];
            (predicate.stratum, predicate.scope, predicate.recursive) = (leader, scope, recursive);
        }
    }
    for predicate in &*predicates {
        for &Dependency { callee, span, is_negative } in &predicate.calls {
            if is_negative && predicates[callee].stratum == predicate.stratum {
                let message = format!("`{predicate}` depends on itself through this goal");
                let help = "a negated, counted or tested goal must be answered in full first, so \
                            it cannot lead back to its caller";
                return Err(Diagnostic::new(span, message).help(help));
            }
        }
    }
    Ok(())
}

/// The unseen nodes that `from` reaches, in depth-first postorder.
fn postorder(edges: &[Vec<usize>], from: usize, seen: &mut [bool]) -> Vec<usize> {
    let (mut finished, mut path) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[from], true) {
        path.push((from, edges[from].iter()));
    }
    while let Some((node, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| !seen[next]) {
            seen[next] = true;
            path.push((next, edges[next].iter()));
        } else {
            finished.push(*node);
            path.pop();
        }
    }
    finished
}
