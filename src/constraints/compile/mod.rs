//! Compiles a clause of a constraint into a plan, by partial evaluation.
//!
//! The clause is run once, on no tree. What it would read of a tree is a `Term::Unknown`, each test of
//! an unknown goes into the plan, and calls to predicates, lists and facts are resolved now. So
//! `head(D, H), upos(D, T), member(T, [a, b])`, with `H` known, becomes "for each dependent of `H`, if
//! its UPOS is a or b".

mod arithmetic;
mod builtins;
mod compiler;
mod gaps;
mod goals;
mod loops;
mod unify;

pub(super) use compiler::{Compiler, Refusal};
