//! Feature templates: from a `.feat` file to the keys of a linear model.
//!
//! A template such as `s0.upos + b0.form` joins values, and each combination of them is a feature.
//! `expand` multiplies out braces and names. A [`Plan`] resolves the paths against the
//! [`Vocabulary`] of a *consumer*, such as the tagger. An [`Extractor`] then computes feature keys.

mod expand;
mod explanation;
mod extract;
mod literals;
mod plan;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;
mod word;

pub(crate) use expand::{groups, leading_names};
pub(crate) use explanation::{Explanation, FeatureScores};
pub(crate) use extract::{Extractor, Keys, Valuation};
pub use literals::Literals;
pub(crate) use literals::{Domain, Literal};
pub(crate) use plan::Plan;
pub(crate) use value::{PathSegment, ValueExpr};
pub(crate) use vocabulary::{Resolved, Vocabulary};
pub(crate) use word::{ABSENT, Attribute, Columns, Constants};
