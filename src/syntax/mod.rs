//! The parsers of `.rules` and `.feat` files, with their source files and diagnostics.

mod diagnostic;
pub(crate) mod feat;
mod feat_upgrade;
mod render;
mod rules;
mod rules_ast;
mod rules_token;
mod source;

pub(crate) use diagnostic::{Diagnostic, Span, nearest};
pub(crate) use feat_upgrade::quote_indices;
pub(crate) use rules::{read_clauses, read_goal};
pub(crate) use rules_ast::{Ast, AstKind};
pub(crate) use rules_token::{integer, quote};
pub(crate) use source::{Language, Sources};
