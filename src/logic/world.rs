//! What lies between the solver and its caller: built-ins going in, and faults coming out.

use super::term::{Heap, Term};
use super::unify::Limit;
use crate::syntax::{Diagnostic, Span};

/// The most arguments that a built-in can have. It has at least one.
pub(super) const MAX_ARITY: usize = 3;

/// Answers the built-ins that a [`Program`](super::Program) was made with.
pub(crate) trait World {
    /// Appends rows of terms, one term for each argument, to `rows`. The goal holds for each row
    /// that unifies with `arguments`, so rows that do not fit need not be left out.
    fn call<'a>(
        &self,
        builtin: usize,
        arguments: &[Term<'a>],
        heap: &mut Heap<'a>,
        rows: &mut Vec<Term<'a>>,
    ) -> Result<(), Fault>;
}

/// Why a goal has no answer, not even "no".
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    span: Option<Span>,
    is_limit: bool,
}

impl Fault {
    pub(crate) fn mistake(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), span: None, is_limit: false }))
    }

    /// Blames the goal at `span`, unless one inside it is to blame.
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Whether a limit was reached, where the program may be sound.
    pub(crate) fn is_limit(&self) -> bool {
        self.0.is_limit
    }

    pub(crate) fn diagnostic(self) -> Diagnostic {
        Diagnostic::new(self.0.span.unwrap_or_default(), self.0.message)
    }
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Self(Box::new(Details { message: limit.to_string(), span: None, is_limit: true }))
    }
}
