//! Compiles unification. Where it meets a value of the tree, it becomes a test.

use super::compiler::{Compiler, Next, Planned, Refusal, Unknown, unsupported};
use crate::constraints::column::TextSet;
use crate::constraints::plan::{MAX_VARIABLES, Number, Plan, Test, Variable};
use crate::logic::{ROOT, Relation, Term};

impl<'a> Compiler<'a> {
    /// The plan that goes on to `next` if the terms of `left` unify with those of `right`.
    pub(super) fn unify(
        &mut self,
        left: &[Term<'a>],
        right: &[Term<'a>],
        next: &Next<'_, 'a>,
    ) -> Planned {
        let mark = self.unifier.mark();
        let plan = match self.tests_to_unify(left, right)? {
            Some(tests) => {
                tests.into_iter().rfold(self.proceed(next)?, |then, test| Plan::guarded(test, then))
            }
            None => Plan::FAIL,
        };
        self.unifier.undo(mark);
        Ok(plan)
    }

    /// Unifies the terms, and returns what that assumes of unknowns, or `None` if they can never unify.
    pub(super) fn tests_to_unify(
        &mut self,
        left: &[Term<'a>],
        right: &[Term<'a>],
    ) -> Result<Option<Vec<Test>>, Refusal> {
        let [left, right] = [left, right].map(|terms| self.unifier.heap.tuple(terms));
        let unifies = self.unifier.unify(left, right)?;
        let mut tests = Vec::new();
        for (one, other) in std::mem::take(&mut self.unifier.assumptions) {
            if !unifies || !self.equate(one, other, &mut tests)? {
                return Ok(None);
            }
        }
        if tests.len() > MAX_VARIABLES {
            return unsupported("a term holds too many values of the tree");
        }
        Ok(unifies.then_some(tests))
    }

    /// Adds the tests for an `unknown` to equal `other`, and returns false if it never can.
    fn equate(&self, unknown: Term, other: Term, tests: &mut Vec<Test>) -> Result<bool, Refusal> {
        use Unknown::{Integer, Position};
        let is = |relation, variable: &Variable, number| {
            Test::Compare(relation, Number::Variable(*variable), number)
        };
        let equal = |variable, value| is(Relation::Equal, variable, Number::Constant(value));
        let meaning = self.meaning(unknown).expect("an assumption starts with an unknown");
        if Some(meaning) == self.meaning(other) {
            return Ok(true);
        }
        tests.push(match (meaning, self.meaning(other), other) {
            (Position(one), Some(Position(two)), _) | (Integer(one), Some(Integer(two)), _) => {
                is(Relation::Equal, one, Number::Variable(*two))
            }
            // The root is an atom, so it does not unify with the integer 0.
            (Position(one), Some(Integer(two)), _) | (Integer(one), Some(Position(two)), _) => {
                let is_word = is(Relation::Unequal, one, Number::Constant(0));
                let same = is(Relation::Equal, one, Number::Variable(*two));
                Test::Holds(Plan::guarded(same, Plan::guarded(is_word, Plan::Succeed)).into())
            }
            (Position(word), None, _) if other == ROOT => equal(word, 0),
            (Position(one), None, Term::Integer(value @ 1..))
            | (Integer(one), None, Term::Integer(value)) => equal(one, value),
            (Position(_) | Integer(_), None, _) => return Ok(false),
            (Unknown::Text(one), Some(Unknown::Text(two)), _) => {
                Test::Same(one.clone(), two.clone())
            }
            (Unknown::Text(text), None, _) => match self.unifier.heap.text(other) {
                Some(value) => Test::OneOf(text.clone(), TextSet::of(value)),
                None => return Ok(false),
            },
            _ => return unsupported("the value of a column is compared with a number"),
        });
        Ok(true)
    }
}
