//! Opens the loops that bind variables to words and integers.

use super::compiler::{Compiler, Next, Planned, Unknown, unsupported};
use super::gaps::with_gap_test;
use crate::constraints::plan::{MAX_VARIABLES, Plan, Test, Values, Variable};
use crate::logic::{ROOT, Term};

impl<'a> Compiler<'a> {
    /// As [`Self::with_position`], but a free variable is bound to each word in turn.
    pub(super) fn with_word(
        &mut self,
        term: Term<'a>,
        body: impl FnOnce(&mut Self, Variable) -> Planned,
    ) -> Planned {
        if !term.is_variable() {
            return self.with_position(term, body);
        }
        self.each(Values::Words, |this, word| {
            let (mark, unknown) = (this.unifier.mark(), this.unknown(Unknown::Position(word)));
            this.unifier.unify(term, unknown)?;
            let plan = body(this, word);
            this.unifier.undo(mark);
            plan
        })
    }

    /// Compiles `body` with a variable that holds the position that `term` stands for.
    pub(super) fn with_position(
        &mut self,
        term: Term<'a>,
        body: impl FnOnce(&mut Self, Variable) -> Planned,
    ) -> Planned {
        match (self.meaning(term), term.number()) {
            (Some(&Unknown::Position(word)), _) => body(self, word),
            (Some(&Unknown::Integer(word)), _) => {
                Ok(Plan::guarded(Test::is_word(word), body(self, word)?))
            }
            (Some(Unknown::Text(_)), _) => unsupported("the value of a column is used as a word"),
            (None, Some(at)) if at != 0 || term == ROOT => self.each(Values::Position(at), body),
            (None, _) => Ok(Plan::FAIL),
        }
    }

    pub(super) fn each_integer(
        &mut self,
        values: Values,
        result: Term<'a>,
        next: &Next<'_, 'a>,
    ) -> Planned {
        self.each(values, |this, variable| {
            let unknown = this.unknown(Unknown::Integer(variable));
            this.unify(&[result], &[unknown], next)
        })
    }

    pub(super) fn each(
        &mut self,
        values: Values,
        body: impl FnOnce(&mut Self, Variable) -> Planned,
    ) -> Planned {
        let variable = self.loops;
        if variable == MAX_VARIABLES {
            return unsupported(format!("it has more than {MAX_VARIABLES} words and numbers"));
        }
        self.loops += 1;
        let body = body(self, variable)?;
        self.loops -= 1;
        if body == Plan::FAIL {
            return Ok(body);
        }
        Ok(with_gap_test(Plan::For(variable, values, body.into())))
    }
}
