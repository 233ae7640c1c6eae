//! How a consumer of templates, such as the tagger or a parser, gives paths their meaning.

use super::value::PathSegment;
use crate::syntax::{Ast, Diagnostic, Sources};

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

    /// Takes the `clauses` of the `.rules` files that the templates include, before any path is resolved.
    fn define(&mut self, clauses: &[Ast], _: &Sources) -> Result<(), Diagnostic> {
        Err(clauses[0].error("the templates of this step cannot read predicates"))
    }

    /// The value that `atom` has where it reads `text`, or `None` if it never reads such a text.
    fn constant(&self, _atom: &Self::Atom, _text: &str) -> Option<u32> {
        None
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
    /// A value that this grammar does not have. The templates that read it are left out whole.
    Unavailable,
}
