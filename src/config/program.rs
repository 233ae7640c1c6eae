//! How a user names a grammar or a template file.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::syntax::{Language, Sources};

/// A grammar or a template file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a name, a path or { text = \"...\" }")]
#[non_exhaustive]
pub enum Program {
    /// The name of a shipped file, such as `arc-eager`, or a path.
    Named(String),
    /// Source text. It can include shipped files.
    Text {
        /// The source.
        text: String,
    },
}

impl Program {
    /// A shipped file, or the file at a path.
    pub fn named(name: impl Into<String>) -> Self {
        Self::Named(name.into())
    }

    /// A program given by its source.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    pub(crate) fn open(&self, language: Language) -> Result<Sources> {
        match self {
            Self::Named(name) => Sources::open(language, name),
            Self::Text { text } => Sources::from_text(language, crate::corpus::ANONYMOUS, text),
        }
    }
}
