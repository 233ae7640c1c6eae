//! The goals that compute a value: arithmetic and aggregates.

use super::arithmetic::Operator;
use super::program::{Aggregate, Expression, Fold, Goal};
use super::solver::{Done, Frame, Solver};
use super::term::{NIL, Term};
use super::world::{Fault, World};

impl<'a> Solver<'a> {
    /// The result of an aggregate, or `None` for the least or greatest of nothing.
    pub(crate) fn aggregate(
        &mut self,
        world: &dyn World,
        aggregate: &Aggregate,
        base: u32,
    ) -> Result<Option<Term<'a>>, Fault> {
        let frame = Frame::outside_clauses(world, base);
        let outer = std::mem::take(&mut self.collected);
        self.run(aggregate.body, frame)?;
        let (_, values) = std::mem::replace(&mut self.collected, outer);
        let Fold::Number(operator, _) = aggregate.fold else {
            let items: Result<Vec<_>, _> =
                values.into_iter().map(|value| self.unifier.instance(value)).collect();
            return Ok(Some(self.unifier.heap.list(items?.into_iter(), NIL)));
        };
        let mut total = (operator == Operator::Add).then_some(0);
        for value in values.into_iter().filter_map(Term::number) {
            total = Some(total.map_or(Ok(value), |total| apply(operator, total, value))?);
        }
        Ok(total.map(Term::Integer))
    }

    pub(super) fn collect(&mut self, aggregate: usize, base: u32) -> Done {
        if let Goal::Aggregate(Aggregate { witness, fold, .. }) =
            &self.program.steps[aggregate].goal
        {
            let witness = self.unifier.build_tuple(witness, base);
            if self.collected.0.insert(self.unifier.variant(witness)?) {
                let value = match fold {
                    Fold::List(item) => self.unifier.build(item, base),
                    Fold::Number(_, value) => Term::Integer(self.evaluate(value, base)?),
                };
                self.collected.1.push(self.unifier.variant(value)?);
            }
        }
        Ok(false)
    }

    pub(super) fn evaluate(&mut self, expression: &Expression, base: u32) -> Result<i64, Fault> {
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

    /// The value in arithmetic of a term that is no bound variable.
    pub(crate) fn number(&self, term: Term<'a>) -> Result<i64, Fault> {
        term.number().ok_or_else(|| match self.unifier.heap.text(term) {
            Some(text) => Fault::mistake(format!("expected a number, but this is `{text}`")),
            None if term.is_variable() => Fault::mistake("a variable here has no value yet"),
            None => Fault::mistake("expected a number"),
        })
    }
}

fn apply(operator: Operator, left: i64, right: i64) -> Result<i64, Fault> {
    let undefined = || format!("{left} {} {right} has no integer value", operator.name());
    operator.apply(left, right).ok_or_else(|| Fault::mistake(undefined()))
}
