//! Cuts raw text into pre-tokens by rule, as ParisNLP does: runs of letters, runs of digits, and
//! single other characters. Only the boundaries between pre-tokens are then classified.

mod appearance;
mod chars;
mod patterns;
mod scan;
mod span;
mod urls;

pub(crate) use appearance::{Appearance, Side, Sign};
pub(crate) use chars::{CharKind, Class, char_kind, ends_paragraph, line_breaks, paragraph_end};
pub(crate) use scan::{scan_all, scan_run, skip_gap};
pub(crate) use span::{Bond, PreTokenSpan};
