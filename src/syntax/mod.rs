//! The parsers of `.rules` and `.feat` files, with their source files and diagnostics.

mod diagnostic;
mod fact_table;
pub(crate) mod feat;
mod feat_upgrade;
mod render;
mod rules;
mod rules_ast;
mod rules_token;
mod source;

pub(crate) use diagnostic::{Diagnostic, Span, nearest};
pub(crate) use fact_table::FactTable;
pub(crate) use feat_upgrade::quote_indices;
pub(crate) use rules::{read_clauses, read_clauses_of, read_goal};
pub(crate) use rules_ast::{Ast, AstKind, expand_tables};
pub(crate) use rules_token::{integer, quote};
pub(crate) use source::{Language, Sources};
