//! The formats in which lexicons are published, and the conversion of their tags to UD.

mod apertium;
mod conllul;
mod detect;
mod format;
mod lefff;
mod lines;
mod spelling;
mod table;
mod tagset;
#[cfg(test)]
mod tests;
mod unimorph;

pub(super) use detect::{Detected, SAMPLE_LINES, detect};
pub(super) use format::{NOT_WORDS, Omission, RawEntry};
pub(super) use lines::Lines;
pub(super) use spelling::TagSpelling;
pub(super) use tagset::Conversion;
