//! Pictures of sentences: arc diagrams in SVG and HTML, and trees for a terminal.

mod bidi;
pub(super) mod page;
pub(super) mod report;
pub(super) mod svg;
pub(super) mod terminal;
pub(super) mod text;
