//! Horn clauses and the tabled solver that gives the rule language its meaning.
//!
//! `compile` turns parsed clauses into a [`LogicProgram`], and a [`Solver`] answers goals against
//! that program. Neither knows about parsing: the caller supplies built-ins through [`World`].

mod arithmetic;
mod clause;
mod compile;
mod evaluate;
mod fault;
mod heap;
mod index;
mod library;
mod owned;
mod program;
mod solver;
mod table;
mod term;
#[cfg(test)]
mod tests;
mod unify;
mod world;

pub(crate) use arithmetic::{Operator, Relation};
pub(crate) use clause::{Expression, Goal};
pub(crate) use fault::{Fault, Limit};
pub(crate) use heap::{Arena, Heap};
pub(crate) use library::Library;
pub(crate) use owned::{OwnedSolver, SolverState};
pub(crate) use program::{LogicProgram, Predicate};
pub(crate) use solver::Solver;
pub(crate) use term::{NIL, Pattern, ROOT, Term};
pub(crate) use unify::Unifier;
pub(crate) use world::{Builtin, BuiltinCall, Scope, World};
