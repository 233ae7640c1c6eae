//! One compiled constraint, and the program that all constraints of a file share.

use std::sync::Arc;

use super::plan::Plan;
use crate::logic::LogicProgram;
use crate::syntax::{Diagnostic, Span};

/// How grave a violation of a constraint is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The tree is wrong. A model mends such a violation in its output.
    Error,
    /// The tree is unusual, but may be right. A model does nothing about it.
    Warning,
}

/// All clauses with one name.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub(super) name: String,
    pub(super) severity: Severity,
    /// What it asks for, in words.
    pub(super) reason: Option<Arc<str>>,
    /// The index of `error/2` or `warning/2` in the program.
    pub(super) predicate: usize,
    /// The head of its first clause.
    pub(super) span: Span,
    /// Its plan, or the reason why the solver has to run it.
    pub(super) plan: Result<Plan, Diagnostic>,
    /// False if no other tag can mend a violation.
    pub(super) may_read_tags: bool,
}

/// The constraints of one file, with the clauses that define them.
#[derive(Clone, Debug)]
pub(super) struct Compiled {
    pub(super) program: LogicProgram,
    pub(super) list: Vec<Constraint>,
}
