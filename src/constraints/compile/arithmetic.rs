//! Compiles arithmetic on integers and the positions of words.

use super::compiler::{Compiler, GOAL_STEPS, Refusal, Unknown, unsupported};
use crate::constraints::plan::Number;
use crate::logic::{Expression, Fault, Operator, Term};

impl Compiler<'_> {
    pub(super) fn number(&mut self, expression: &Expression, base: u32) -> Result<Number, Refusal> {
        self.unifier.spend(GOAL_STEPS)?;
        match expression {
            Expression::Value(pattern) => {
                let term = self.unifier.build(pattern, base);
                self.resolve(term).and_then(|term| self.term_number(term))
            }
            Expression::Apply(operator, operands) => {
                let operands = [self.number(&operands[0], base)?, self.number(&operands[1], base)?];
                Ok(Number::Apply(*operator, operands.into()))
            }
            Expression::Absolute(value) => {
                // The value is compiled, and charged, twice, as nesting doubles the size of the plan.
                let negated = [Number::Constant(0), self.number(value, base)?];
                let negated = Number::Apply(Operator::Subtract, negated.into());
                Ok(Number::Apply(Operator::Max, [self.number(value, base)?, negated].into()))
            }
        }
    }

    pub(super) fn term_number(&self, term: Term) -> Result<Number, Refusal> {
        match (self.meaning(term), term.number()) {
            (Some(Unknown::Position(variable) | Unknown::Integer(variable)), _) => {
                Ok(Number::Variable(*variable))
            }
            (Some(Unknown::Text(_)), _) => unsupported("the value of a column is used as a number"),
            (None, Some(value)) => Ok(Number::Constant(value)),
            (None, None) => {
                let message = "this needs a word or an integer that an earlier goal has given";
                Err(Refusal::Mistake(Fault::mistake(message)))
            }
        }
    }
}
