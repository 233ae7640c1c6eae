//! Variable bindings, unification and backtracking, with the limits on work, memory and depth.

use hashbrown::HashMap;

use super::fault::{Limit, MAX_DEPTH, MAX_TERMS};
use super::heap::Heap;
use super::term::{NIL, Pattern, Term};

type Result<T> = std::result::Result<T, Limit>;

/// A choice point: the number of variables and the length of the trail, which `undo` goes back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    variables: usize,
    trail: usize,
}

/// What becomes of the variables when a term is copied.
enum Renaming {
    /// Bound variables are replaced by their values.
    Resolve,
    /// Free variables are also renumbered from 0 as they occur, so that variants become equal.
    Canonical(HashMap<u32, u32>),
    /// The variables of a canonical term become the fresh ones that start at this number.
    Shift(u32),
}

pub(crate) struct Unifier<'a> {
    pub(crate) heap: Heap<'a>,
    /// Each [`Term::Unknown`] that unification has assumed to equal another term, with that term.
    pub(crate) assumptions: Vec<(Term<'a>, Term<'a>)>,
    bindings: Vec<Option<Term<'a>>>,
    /// The variables in the order in which they were bound, for backtracking.
    trail: Vec<u32>,
    /// The arguments of the terms being built.
    scratch: Vec<Term<'a>>,
    steps: usize,
    max_steps: usize,
}

impl<'a> Unifier<'a> {
    pub(super) fn new(heap: Heap<'a>, max_steps: usize) -> Self {
        let (assumptions, bindings, trail, scratch) = Default::default();
        Self { heap, assumptions, bindings, trail, scratch, steps: 0, max_steps }
    }

    /// Counts `steps` units of work, and checks the limits on work and memory.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.max_steps {
            Err(Limit::Work(self.max_steps))
        } else if self.heap.cells + self.bindings.len() > MAX_TERMS {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps
    }

    pub(super) fn reset_steps(&mut self) {
        self.steps = 0;
    }

    /// Makes `count` free variables and returns the number of the first.
    pub(crate) fn fresh(&mut self, count: u32) -> u32 {
        let base = self.bindings.len();
        self.bindings.resize(base + count as usize, None);
        self.steps += count as usize / 16;
        base as u32
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { variables: self.bindings.len(), trail: self.trail.len() }
    }

    pub(crate) fn has_bound_since(&self, mark: Mark) -> bool {
        self.trail.len() > mark.trail
    }

    pub(crate) fn undo(&mut self, mark: Mark) {
        for variable in self.trail.drain(mark.trail..) {
            self.bindings[variable as usize] = None;
        }
        self.bindings.truncate(mark.variables);
        self.assumptions.clear();
    }

    /// Follows variable bindings to a free variable or a value. Arguments are not dereferenced.
    #[inline]
    fn dereference(&self, mut term: Term<'a>) -> Term<'a> {
        while let Term::Variable(index) = term
            && let Some(value) = self.bindings[index as usize]
        {
            term = value;
        }
        term
    }

    /// The term that `pattern` stands for in a clause whose variables start at `base`.
    #[inline]
    pub(crate) fn build(&mut self, pattern: &Pattern, base: u32) -> Term<'a> {
        match pattern {
            Pattern::Variable(index) => self.dereference(Term::Variable(base + index)),
            Pattern::Integer(value) => Term::Integer(*value),
            Pattern::Atom(symbol) => Term::Atom(*symbol),
            Pattern::Compound(functor, items) => {
                self.build_with(items, base, |heap, items| heap.compound(*functor, items))
            }
            Pattern::List(items, tail) => self.build_list(items, tail.as_deref(), base),
        }
    }

    fn build_list(&mut self, items: &[Pattern], tail: Option<&Pattern>, base: u32) -> Term<'a> {
        let tail = tail.map_or(NIL, |tail| self.build(tail, base));
        self.build_with(items, base, |heap, items| heap.list(items.iter().copied(), tail))
    }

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
    ) -> Result<bool> {
        self.spend(1)?;
        for (pattern, &term) in patterns.iter().zip(terms) {
            if !self.unify_pattern(pattern, base, term)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn unify_pattern(&mut self, pattern: &Pattern, base: u32, term: Term<'a>) -> Result<bool> {
        match pattern {
            Pattern::List(items, tail) => self.unify_list(items, tail.as_deref(), base, term),
            _ => {
                let built = self.build(pattern, base);
                self.unify(built, term)
            }
        }
    }

    /// Matches a list pattern item by item, so that only the part that `term` lacks is built.
    fn unify_list(
        &mut self,
        mut items: &[Pattern],
        tail: Option<&Pattern>,
        base: u32,
        mut term: Term<'a>,
    ) -> Result<bool> {
        self.steps += items.len();
        while let [item, others @ ..] = items
            && let Some((first, rest)) = self.dereference(term).split()
        {
            if !self.unify_pattern(item, base, first)? {
                return Ok(false);
            }
            (items, term) = (others, rest);
        }
        let built = match items {
            [] => tail.map_or(NIL, |tail| self.build(tail, base)),
            _ if self.dereference(term) == NIL => return Ok(false),
            _ => self.build_list(items, tail, base),
        };
        self.unify(built, term)
    }

    /// There is no occurs check. After a failure, the caller must undo.
    pub(crate) fn unify(&mut self, left: Term<'a>, right: Term<'a>) -> Result<bool> {
        self.unify_at(left, right, 0)
    }

    fn unify_at(&mut self, left: Term<'a>, right: Term<'a>, depth: u16) -> Result<bool> {
        let mut pair = (left, right);
        loop {
            let (left, right) = (self.dereference(pair.0), self.dereference(pair.1));
            match (left, right) {
                _ if left == right => {}
                (Term::Variable(a), Term::Variable(b)) => {
                    self.bind(a.max(b), Term::Variable(a.min(b)));
                }
                (Term::Variable(free), value) | (value, Term::Variable(free)) => {
                    self.bind(free, value);
                }
                (Term::Unknown(_), _) => self.assumptions.push((left, right)),
                (_, Term::Unknown(_)) => self.assumptions.push((right, left)),
                (Term::Compound(first), Term::Compound(second)) => {
                    // By hash-consing, two distinct ground terms never unify.
                    let is_ground = |term: Term| term.variables() == 0 && term.is_known();
                    let arity = first.arguments.len();
                    if (first.functor, arity) != (second.functor, second.arguments.len())
                        || (is_ground(left) && is_ground(right))
                    {
                        return Ok(false);
                    } else if depth > MAX_DEPTH {
                        return Err(Limit::Depth);
                    }
                    self.spend(arity)?;
                    for (&a, &b) in first.arguments[..arity - 1].iter().zip(second.arguments) {
                        if !self.unify_at(a, b, depth + 1)? {
                            return Ok(false);
                        }
                    }
                    // The last argument is unified by the loop, so a long list needs no recursion.
                    pair = (first.arguments[arity - 1], second.arguments[arity - 1]);
                    continue;
                }
                _ => return Ok(false),
            }
            return Ok(true);
        }
    }

    fn bind(&mut self, variable: u32, value: Term<'a>) {
        self.bindings[variable as usize] = Some(value);
        self.trail.push(variable);
    }

    /// `term` with every bound variable replaced by its value.
    #[inline]
    pub(crate) fn resolve(&mut self, term: Term<'a>) -> Result<Term<'a>> {
        match self.dereference(term) {
            compound @ Term::Compound(_) => self.copy(compound, &mut Renaming::Resolve, 0),
            other => Ok(other),
        }
    }

    /// The canonical form of `term`, which all its variants share and which survives backtracking.
    pub(crate) fn canonical(&mut self, term: Term<'a>) -> Result<Term<'a>> {
        self.copy(term, &mut Renaming::Canonical(HashMap::new()), 0)
    }

    /// A copy of a [`canonical`](Self::canonical) term with fresh variables.
    pub(crate) fn rename_apart(&mut self, variant: Term<'a>) -> Result<Term<'a>> {
        let base = self.fresh(variant.variables());
        self.copy(variant, &mut Renaming::Shift(base), 0)
    }

    fn copy(&mut self, term: Term<'a>, how: &mut Renaming, depth: u16) -> Result<Term<'a>> {
        let resolves = !matches!(how, Renaming::Shift(_));
        let mut term = if resolves { self.dereference(term) } else { term };
        match term {
            Term::Variable(index) => Ok(Term::Variable(match how {
                Renaming::Resolve => index,
                Renaming::Shift(base) => *base + index,
                Renaming::Canonical(numbers) => {
                    let next = numbers.len() as u32;
                    *numbers.entry(index).or_insert(next)
                }
            })),
            Term::Compound(compound) if depth.saturating_add(compound.depth) > MAX_DEPTH => {
                Err(Limit::Depth)
            }
            _ if term.variables() == 0 => Ok(term),
            Term::Compound(compound) if term.split().is_none() => {
                self.spend(compound.arguments.len())?;
                let start = self.scratch.len();
                for &argument in compound.arguments {
                    let argument = self.copy(argument, how, depth + 1)?;
                    self.scratch.push(argument);
                }
                let term = self.heap.compound(compound.functor, &self.scratch[start..]);
                self.scratch.truncate(start);
                Ok(term)
            }
            // A list is copied in a loop, because it can be longer than the stack is deep.
            _ => {
                let start = self.scratch.len();
                while let Some((first, rest)) = term.split().filter(|_| term.variables() > 0) {
                    self.spend(1)?;
                    if self.scratch.len() > MAX_TERMS / 8 {
                        return Err(Limit::Memory);
                    }
                    let first = self.copy(first, how, depth + 1)?;
                    self.scratch.push(first);
                    term = if resolves { self.dereference(rest) } else { rest };
                }
                let tail = self.copy(term, how, depth + 1)?;
                Ok(self.heap.list(self.scratch.drain(start..), tail))
            }
        }
    }
}
