//! Feature templates: from a `.feat` file to the keys of a linear model.
//!
//! A template such as `s0.upos + b0.form` joins values, and each combination of them is a feature.
//! `expand` multiplies out braces and names. A [`Plan`] resolves the paths against the
//! [`Vocabulary`] of a *consumer*, such as the tagger. An [`Extractor`] then computes the feature keys of
//! one state, and a [`BatchExtractor`] those of many. A [`Selection`] says which templates a model scores.

mod attribute_cache;
mod batch;
mod bundles;
mod columns;
mod expand;
mod explanation;
mod extract;
mod literals;
mod neighbour;
mod plan;
mod predicate_path;
mod region;
mod selection;
#[cfg(test)]
mod tests;
mod valuation;
mod value;
mod vocabulary;
mod word;
mod word_reader;

pub(crate) use attribute_cache::AttributeCache;
pub(crate) use batch::{BATCH, BatchExtractor, BatchKeys};
pub(crate) use columns::Columns;
pub(crate) use expand::{groups, used_names};
pub(crate) use explanation::{Explanation, FeatureScores};
pub(crate) use extract::{Extractor, Keys};
pub use literals::Literals;
pub(crate) use literals::{Domain, Literal};
pub(crate) use neighbour::{Neighbour, find_nearest};
pub(crate) use plan::Plan;
pub(crate) use predicate_path::{MAX_PREDICATE_WORDS, PredicatePath, Question};
pub(crate) use region::{
    Counted, CountedColumns, Region, RegionCounts, RegionPath, spell_tag_count,
};
pub(crate) use selection::{LaterStage, Selection};
#[cfg(test)]
pub(crate) use tests::plan_of_pair;
pub(crate) use valuation::{Valuation, WordSource};
pub(crate) use value::PathSegment;
pub(crate) use vocabulary::{Resolved, Vocabulary};
pub(crate) use word::{ABSENT, Attribute, Constants};
