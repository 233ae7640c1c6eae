//! Joint sentence segmentation: finds the sentences of unpunctuated text by parsing it.

mod spans;
mod splitter;

pub(crate) use splitter::{Splitter, SplitterSpec};
