//! Variable bindings, unification and backtracking, with the limits on work, memory and depth.

use hashbrown::HashMap;

use super::program::Pattern;
use super::term::{Heap, NIL, Symbol, Term};

const MAX_CELLS: usize = 8_000_000;
const MAX_DEPTH: u16 = 200;

/// The limit that a computation ran into.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Limit {
    #[error("too much work: the limit is {0} steps")]
    Work(usize),
    #[error("too many terms: the limit is {MAX_CELLS} cells")]
    Memory,
    #[error("a term contains itself or is nested too deeply: the limit is {MAX_DEPTH} levels")]
    Depth,
    #[error("too many goals are open at once: the limit is {0}")]
    Goals(usize),
}

/// A state to backtrack to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    variables: usize,
    trail: usize,
}

/// What becomes of the variables when a term is copied.
enum Renaming {
    /// Bound ones are replaced by their values.
    Resolve,
    /// Free ones are also numbered from 0 as they are met, so that variants become equal.
    Number(HashMap<u32, u32>),
    /// The term is a numbered one, and gets the fresh variables that start here.
    Shift(u32),
}

pub(crate) struct Unifier<'a> {
    pub(crate) heap: Heap<'a>,
    /// The pairs, each led by a [`Term::Unknown`], that were taken to be equal.
    pub(crate) assumptions: Vec<(Term<'a>, Term<'a>)>,
    values: Vec<Option<Term<'a>>>,
    trail: Vec<u32>,
    /// The arguments of the terms being built.
    scratch: Vec<Term<'a>>,
    steps: usize,
    max_steps: usize,
}

impl<'a> Unifier<'a> {
    pub(super) fn new(heap: Heap<'a>, max_steps: usize) -> Self {
        let (assumptions, values, trail, scratch) = Default::default();
        Self { heap, assumptions, values, trail, scratch, steps: 0, max_steps }
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Limit> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.max_steps {
            Err(Limit::Work(self.max_steps))
        } else if self.heap.cells + self.values.len() > MAX_CELLS {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }

    /// The steps that are spent.
    pub(crate) fn steps(&self) -> usize {
        self.steps
    }

    /// Makes `count` free variables and returns the number of the first.
    pub(crate) fn fresh(&mut self, count: u32) -> u32 {
        let base = self.values.len();
        self.values.resize(base + count as usize, None);
        self.steps += count as usize / 16;
        base as u32
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { variables: self.values.len(), trail: self.trail.len() }
    }

    pub(crate) fn has_bound_since(&self, mark: Mark) -> bool {
        self.trail.len() > mark.trail
    }

    pub(crate) fn undo(&mut self, mark: Mark) {
        for variable in self.trail.drain(mark.trail..) {
            self.values[variable as usize] = None;
        }
        self.values.truncate(mark.variables);
        self.assumptions.clear();
    }

    /// The value of a bound variable; any other term itself.
    #[inline]
    pub(crate) fn follow(&self, mut term: Term<'a>) -> Term<'a> {
        while let Term::Variable(index) = term
            && let Some(value) = self.values[index as usize]
        {
            term = value;
        }
        term
    }

    /// The term that `pattern` stands for in a clause whose variables start at `base`.
    #[inline]
    pub(crate) fn build(&mut self, pattern: &Pattern, base: u32) -> Term<'a> {
        match pattern {
            Pattern::Variable(index) => self.follow(Term::Variable(base + index)),
            Pattern::Integer(value) => Term::Integer(*value),
            Pattern::Atom(symbol) => Term::Atom(*symbol),
            Pattern::Compound(functor, items) => {
                self.build_with(items, base, |heap, items| heap.compound(*functor, items))
            }
            Pattern::List(items, tail) => {
                let tail = tail.as_ref().map_or(NIL, |tail| self.build(tail, base));
                self.build_with(items, base, |heap, items| heap.list(items.iter().copied(), tail))
            }
        }
    }

    /// The tuple of the terms that `patterns` stand for.
    pub(crate) fn build_tuple(&mut self, patterns: &[Pattern], base: u32) -> Term<'a> {
        self.build_with(patterns, base, Heap::tuple)
    }

    fn build_with(
        &mut self,
        patterns: &[Pattern],
        base: u32,
        finish: impl FnOnce(&mut Heap<'a>, &[Term<'a>]) -> Term<'a>,
    ) -> Term<'a> {
        let start = self.scratch.len();
        self.steps += patterns.len();
        for pattern in patterns {
            let term = self.build(pattern, base);
            self.scratch.push(term);
        }
        let term = finish(&mut self.heap, &self.scratch[start..]);
        self.scratch.truncate(start);
        term
    }

    /// Unifies each pattern with its term. After a failure, the caller must undo.
    pub(crate) fn unify_all(
        &mut self,
        patterns: &[Pattern],
        base: u32,
        terms: &[Term<'a>],
    ) -> Result<bool, Limit> {
        self.spend(1)?;
        for (pattern, &term) in patterns.iter().zip(terms) {
            let own = self.build(pattern, base);
            if !self.unify(own, term)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// After a failure, the caller must undo.
    pub(crate) fn unify(&mut self, left: Term<'a>, right: Term<'a>) -> Result<bool, Limit> {
        self.unify_at(left, right, 0)
    }

    fn unify_at(&mut self, left: Term<'a>, right: Term<'a>, depth: u16) -> Result<bool, Limit> {
        let mut pair = (left, right);
        loop {
            let (left, right) = (self.follow(pair.0), self.follow(pair.1));
            match (left, right) {
                _ if left == right => {}
                (Term::Variable(one), Term::Variable(other)) => {
                    self.bind(one.max(other), Term::Variable(one.min(other)));
                }
                (Term::Variable(free), value) | (value, Term::Variable(free)) => {
                    self.bind(free, value);
                }
                (Term::Unknown(_), _) => self.assumptions.push((left, right)),
                (_, Term::Unknown(_)) => self.assumptions.push((right, left)),
                (Term::Compound(one), Term::Compound(other)) => {
                    let settled = |term: Term| term.variables() == 0 && term.is_known();
                    let arity = one.arguments.len();
                    if (one.functor, arity) != (other.functor, other.arguments.len())
                        || (settled(left) && settled(right))
                    {
                        return Ok(false);
                    } else if depth > MAX_DEPTH {
                        return Err(Limit::Depth);
                    }
                    self.spend(arity)?;
                    for (&left, &right) in one.arguments[..arity - 1].iter().zip(other.arguments) {
                        if !self.unify_at(left, right, depth + 1)? {
                            return Ok(false);
                        }
                    }
                    pair = (one.arguments[arity - 1], other.arguments[arity - 1]);
                    continue;
                }
                _ => return Ok(false),
            }
            return Ok(true);
        }
    }

    fn bind(&mut self, variable: u32, value: Term<'a>) {
        self.values[variable as usize] = Some(value);
        self.trail.push(variable);
    }

    /// `term` with every bound variable replaced by its value.
    pub(crate) fn resolve(&mut self, term: Term<'a>) -> Result<Term<'a>, Limit> {
        self.copy(term, &mut Renaming::Resolve, 0)
    }

    /// The form of `term` that outlives the bindings, and that all its variants share.
    pub(crate) fn variant(&mut self, term: Term<'a>) -> Result<Term<'a>, Limit> {
        self.copy(term, &mut Renaming::Number(HashMap::new()), 0)
    }

    /// A [`variant`](Self::variant) with fresh variables.
    pub(crate) fn instance(&mut self, variant: Term<'a>) -> Result<Term<'a>, Limit> {
        let base = self.fresh(variant.variables());
        self.copy(variant, &mut Renaming::Shift(base), 0)
    }

    fn copy(&mut self, term: Term<'a>, how: &mut Renaming, depth: u16) -> Result<Term<'a>, Limit> {
        let is_bound = !matches!(how, Renaming::Shift(_));
        let mut term = if is_bound { self.follow(term) } else { term };
        match term {
            Term::Variable(index) => Ok(Term::Variable(match how {
                Renaming::Resolve => index,
                Renaming::Shift(base) => *base + index,
                Renaming::Number(numbers) => {
                    let next = numbers.len() as u32;
                    *numbers.entry(index).or_insert(next)
                }
            })),
            Term::Compound(compound) if depth.saturating_add(compound.depth) > MAX_DEPTH => {
                Err(Limit::Depth)
            }
            _ if term.variables() == 0 => Ok(term),
            Term::Compound(compound) if term.split().is_none() => {
                self.copy_compound(compound.functor, compound.arguments, how, depth)
            }
            _ => {
                let start = self.scratch.len();
                while let Some((first, rest)) = term.split().filter(|_| term.variables() > 0) {
                    self.spend(1)?;
                    if self.scratch.len() > MAX_CELLS / 8 {
                        return Err(Limit::Memory);
                    }
                    let first = self.copy(first, how, depth + 1)?;
                    self.scratch.push(first);
                    term = if is_bound { self.follow(rest) } else { rest };
                }
                let tail = self.copy(term, how, depth + 1)?;
                Ok(self.heap.list(self.scratch.drain(start..), tail))
            }
        }
    }

    fn copy_compound(
        &mut self,
        functor: Symbol,
        arguments: &[Term<'a>],
        how: &mut Renaming,
        depth: u16,
    ) -> Result<Term<'a>, Limit> {
        self.spend(arguments.len())?;
        let start = self.scratch.len();
        for &argument in arguments {
            let argument = self.copy(argument, how, depth + 1)?;
            self.scratch.push(argument);
        }
        let term = self.heap.compound(functor, &self.scratch[start..]);
        self.scratch.truncate(start);
        Ok(term)
    }
}
