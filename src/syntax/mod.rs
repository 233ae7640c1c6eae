//! The front ends of the two languages, with their sources and diagnostics.

mod diagnostic;
pub(crate) mod feat;
mod source;

pub(crate) use diagnostic::{Diagnostic, Span};
pub(crate) use source::{Language, Sources};
