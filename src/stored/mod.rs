//! The types that a model file holds. They are plain data, and no other type is written to a model.
//!
//! Postcard writes fields and variants by their position, so the order of everything in this folder
//! is part of the file format. The types that the program works with can change freely: each one
//! implements [`Store`] to convert itself to and from its stored type.
//!
//! To change a stored type after a release, raise [`FORMAT`], move the old definition into a module
//! named after its format, and convert it when such a file is opened. The functions of `hash`, and
//! the way in which templates and networks hash their inputs, belong to the format too.

mod common;
pub(crate) mod format1;
mod lexicon;
mod manifest;
mod network;
mod parser;
mod redact;
mod spelling;
mod tagger;
mod tokenizer;

pub(crate) use common::{Attribute, Label, Language, Selection, SourceFile, Sources, Table};
pub(crate) use lexicon::{Clusters, Lexicon, LexiconEntry, LexiconForm, Vectors};
pub(crate) use manifest::{Credit, Manifest, TrainingRecord};
pub(crate) use network::{
    ActionShape, BoundaryNetwork, EncoderInput, EncoderShape, EncoderSource, Matrix, Network,
};
pub(crate) use parser::{
    BeamParser, Calibration, Constraints, GraphParser, LabelCounts, MstParser, Pruning, Simplifier,
    Tagset,
};
pub(crate) use redact::{is_table, is_table_comment, redact, redact_comments};
pub(crate) use spelling::{Capitals, Folding, LemmaSpelling, Letters, Orthography, WordList};
pub(crate) use tagger::{
    Analysis, Casing, Dictionary, DictionaryEntry, Index, LemmaRule, NeuralTagger, Style, Tag,
    Tagger,
};
pub(crate) use tokenizer::{KnownToken, Place, SplitRule, Tokenizer};

use crate::error::{Error, Result};

/// The format that this release writes.
pub(crate) const FORMAT: u64 = 2;

/// Converts a part of a model to and from the type that a model file holds.
pub(crate) trait Store: Sized {
    type Stored: serde::Serialize + serde::de::DeserializeOwned;

    fn store(&self) -> Self::Stored;

    /// Checks every size and index, because the file may be damaged or forged.
    fn restore(stored: Self::Stored) -> Result<Self>;

    fn to_bytes(&self) -> Result<Vec<u8>> {
        encode(&self.store())
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::restore(decode(bytes)?)
    }
}

impl<T: Store> Store for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        stored.map(T::restore).transpose()
    }
}

impl<T: Store> Store for [T; 2] {
    type Stored = [T::Stored; 2];

    fn store(&self) -> Self::Stored {
        self.each_ref().map(T::store)
    }

    fn restore([first, second]: Self::Stored) -> Result<Self> {
        Ok([T::restore(first)?, T::restore(second)?])
    }
}

pub(crate) fn encode(stored: &impl serde::Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(stored).map_err(|cause| Error::Model(cause.to_string()))
}

pub(crate) fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| Error::Model(cause.to_string()))
}

/// Fails with the description of the `fault` unless a stored value `is_valid`.
pub(crate) fn require(is_valid: bool, fault: &str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(Error::Model(fault.to_owned())) }
}
