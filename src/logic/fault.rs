//! The errors that stop the solver: a mistake in the program, or a limit on resources.

use crate::syntax::{Diagnostic, Span};

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

pub(super) const MAX_TERMS: usize = 8_000_000;
pub(super) const MAX_DEPTH: u16 = 200;

/// The limit that a computation ran into.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Limit {
    #[error("too much work: the limit is {0} steps")]
    Work(usize),
    #[error("too many terms: the limit is {MAX_TERMS} cells")]
    Memory,
    #[error("a term contains itself or is nested too deeply: the limit is {MAX_DEPTH} levels")]
    Depth,
    #[error("too many goals are open at once: the limit is {0}")]
    Goals(usize),
}

/// An error, as opposed to the failure of a goal. The box keeps every `Result` small.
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

    /// Locates the error at `span`, unless an inner goal has located it already.
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Whether a limit was reached, in which case the program may well be correct.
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
