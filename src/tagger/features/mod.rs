//! From the templates of a `.feat` file to the features and scores of a word.

mod context;
mod templates;
mod vocabulary;

pub(crate) use context::{Context, score_into, single_score};
pub(crate) use templates::{FeatureSpace, TemplateGroups, check_templates};
pub(crate) use vocabulary::{Atom, LEMMA_ATTRIBUTES, Resources};
