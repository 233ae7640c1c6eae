//! The compiled form of clauses.
//!
//! The bodies of all clauses form one graph of [`Instruction`]s, which are linked by index.
//! A suspended clause is then only such an index and the values of its variables. For example,
//! `p(X) :- q(X), \+ r(X).` is `Call(q)`, `Not`, `Answer`, where `Not` runs `Call(r)`, `Found`.

use super::arithmetic::{Operator, Relation};
use super::library::Library;
use super::term::Pattern;
use crate::syntax::Span;

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Value(Pattern),
    Apply(Operator, Box<[Expression; 2]>),
    Absolute(Box<Expression>),
}

#[derive(Clone, Debug)]
pub(crate) enum Goal {
    /// Calls the user's predicate with this index.
    Call(usize, Vec<Pattern>),
    Builtin(usize, Vec<Pattern>),
    Library(Library, Vec<Pattern>),
    Unify(Pattern, Pattern),
    /// `==`: holds if the two sides unify without binding anything.
    Identical(Pattern, Pattern),
    Is(Pattern, Expression),
    Compare(Relation, Expression, Expression),
    /// A disjunction: continues at each of these instructions in turn.
    Either(Vec<usize>),
    /// Negation as failure: holds if no path from this instruction reaches [`Goal::Found`].
    Not(usize),
    Aggregate(Aggregate),
    /// The end of a clause.
    Answer,
    /// The end of a negated goal.
    Found,
    /// The end of an aggregated goal, with the index of its [`Goal::Aggregate`].
    Collect(usize),
}

/// `count`, `findall`, `sum`, `min` or `max` over the distinct solutions of a goal.
#[derive(Clone, Debug)]
pub(crate) struct Aggregate {
    pub(super) body: usize,
    pub(super) accumulator: Accumulator,
    /// The variables whose values tell solutions apart: all those of the goal and of the value.
    pub(crate) witness: Vec<Pattern>,
    pub(crate) result: Pattern,
}

#[derive(Clone, Debug)]
pub(super) enum Accumulator {
    List(Pattern),
    Number(Operator, Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) goal: Goal,
    /// The instruction that follows if the goal holds.
    pub(crate) next: usize,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub(crate) head: Vec<Pattern>,
    /// The first instruction of the body.
    pub(crate) body: usize,
    pub(crate) variables: u32,
}
