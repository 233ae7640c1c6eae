//! The goals that compute a value: arithmetic and aggregates.

use super::arithmetic::Operator;
use super::clause::{Accumulator, Aggregate, Expression, Goal};
use super::fault::{Fault, Result};
use super::solver::{Done, Frame, Solver};
use super::term::{NIL, Term};
use super::world::World;

impl<'a> Solver<'a> {
    /// The result of an aggregate, or `None` for the `min` or `max` of no solutions.
    pub(crate) fn aggregate(
        &mut self,
        world: &dyn World,
        aggregate: &Aggregate,
        base: u32,
    ) -> Result<Option<Term<'a>>> {
        let outer = std::mem::take(&mut self.solutions);
        self.run(aggregate.body, Frame { world, producer: None, base })?;
        let values = std::mem::replace(&mut self.solutions, outer).values.into_iter();
        let Accumulator::Number(operator, _) = aggregate.accumulator else {
            let items: Result<Vec<_>, _> =
                values.map(|item| self.unifier.rename_apart(item)).collect();
            return Ok(Some(self.unifier.heap.list(items?.into_iter(), NIL)));
        };
        let mut total = (operator == Operator::Add).then_some(0);
        for value in values.filter_map(Term::number) {
            total = Some(total.map_or(Ok(value), |total| apply(operator, total, value))?);
        }
        Ok(total.map(Term::Integer))
    }

    /// Records a solution for the aggregate at instruction `at`, unless it is a repeat, and backtracks.
    pub(super) fn collect(&mut self, at: usize, base: u32) -> Done {
        let goal = &self.program.instructions[at].goal;
        if let Goal::Aggregate(Aggregate { witness, accumulator, .. }) = goal {
            let witness = self.unifier.build_tuple(witness, base);
            if self.solutions.witnesses.insert(self.unifier.canonical(witness)?) {
                let value = match accumulator {
                    Accumulator::List(item) => self.unifier.build(item, base),
                    Accumulator::Number(_, value) => Term::Integer(self.evaluate(value, base)?),
                };
                self.solutions.values.push(self.unifier.canonical(value)?);
            }
        }
        Ok(false)
    }

    pub(super) fn evaluate(&mut self, expression: &Expression, base: u32) -> Result<i64> {
        self.unifier.spend(1)?;
        match expression {
            Expression::Value(pattern) => {
                let term = self.unifier.build(pattern, base);
                self.number(term)
            }
            Expression::Absolute(value) => {
                let value = self.evaluate(value, base)?;
                Ok(value.max(apply(Operator::Subtract, 0, value)?))
            }
            Expression::Apply(operator, operands) => {
                let left = self.evaluate(&operands[0], base)?;
                apply(*operator, left, self.evaluate(&operands[1], base)?)
            }
        }
    }

    /// The value of a dereferenced term in arithmetic.
    pub(crate) fn number(&self, term: Term<'a>) -> Result<i64> {
        term.number().ok_or_else(|| match self.unifier.heap.text(term) {
            Some(text) => Fault::mistake(format!("expected a number, but this is `{text}`")),
            None if term.is_variable() => Fault::mistake("a variable here has no value yet"),
            None => Fault::mistake("expected a number"),
        })
    }
}

fn apply(operator: Operator, left: i64, right: i64) -> Result<i64> {
    let undefined = || format!("{left} {operator} {right} has no integer value");
    operator.apply(left, right).ok_or_else(|| Fault::mistake(undefined()))
}
