//! Installs models for the languages of Universal Dependencies, and finds them again.
//!
//! `names` turns what a user calls a language into rows of the table in `treebank`. The [`Installer`]
//! finds one of them on a `mirror`, as a folder or an `archive`, and reads its `contents` in one pass: a
//! `sample` of the sentences, and the `readme`. It trains a model, and keeps it among the `installed` ones.

mod archive;
mod contents;
mod installed;
mod installer;
mod mirror;
mod names;
mod readme;
mod sample;
mod treebank;

pub use installer::{Installation, Installer};
#[cfg(feature = "cli")]
pub(crate) use names::iso_language;
pub use treebank::Treebank;
