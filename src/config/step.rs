//! The steps of the pipeline.

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A part of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum Step {
    /// Splits raw text into sentences, tokens and words.
    Tokenizer,
    /// Predicts tags and lemmas.
    Tagger,
    /// Predicts the tree.
    Parser,
}

impl Step {
    pub(crate) const ALL: [Self; 3] = [Self::Tokenizer, Self::Tagger, Self::Parser];
}
