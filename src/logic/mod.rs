//! Horn clauses and the tabled solver that gives the rule language its meaning. It knows nothing
//! of parsing: its callers supply their built-ins through [`World`].

mod arithmetic;
mod clause;
mod library;
mod program;
mod solver;
mod strata;
mod table;
mod term;
mod unify;

#[cfg(test)]
mod tests;

pub(crate) use arithmetic::{Operator, Relation};
pub(crate) use program::{Builtin, Expression, Goal, Pattern, Program, Scope};
pub(crate) use solver::{Fault, Solver, World};
pub(crate) use term::{Arena, Heap, NIL, ROOT, Term, quote};
pub(crate) use unify::{Limit, Unifier};
