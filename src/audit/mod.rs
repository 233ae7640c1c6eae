//! Finds the annotations of a treebank that are probably wrong.
//!
//! Each value is predicted from all the other annotation of its sentence, by a classifier that has learned from
//! other sentences. The cases in which the same words are annotated in different ways are added.

mod classifier;
mod features;
mod finding;
mod questions;
mod report;
mod run;
mod tree;
mod variation;

pub use finding::{AuditedColumn, Finding};
pub use report::Audit;
pub use run::audit;
