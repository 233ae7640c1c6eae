//! How a consumer of templates, such as the tagger or a parser, gives paths their meaning.

use super::value::PathSegment;
use crate::syntax::Diagnostic;

/// What one consumer's paths may name: addresses of words, such as `s0`, and attributes, such as `upos`.
pub(crate) trait Vocabulary {
    /// The consumer's own description of a value that it can supply, such as the UPOS of `s0`.
    type Atom: Clone;

    /// The prefixes that say which of the consumer's classifiers a template serves, as in `move: s0.upos`.
    fn marks(&self) -> &[&'static str] {
        &[]
    }

    /// The marks that a template without a mark serves, as bits in the order of `marks`.
    fn unmarked(&self) -> u32 {
        u32::MAX
    }

    /// Says what a non-empty path reads. It is asked once for each distinct path that is not constant.
    fn resolve(&mut self, path: &[PathSegment]) -> Result<Resolved<Self::Atom>, Diagnostic>;
}

/// What a path reads.
pub(crate) enum Resolved<A> {
    /// One value that stands for a string or category.
    Symbol(A),
    /// One value that is a signed number, so that `bin` applies to it.
    Number(A),
    /// Any number of values, each of which makes a feature.
    Many(A),
    /// A value that is the same everywhere for this model. It is left out of its templates.
    Constant,
}
