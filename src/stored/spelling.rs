//! The stored types that say how a model reads and writes spellings.

use serde::{Deserialize, Serialize};

/// Each character that is a spelling variant, with what it is read as.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Folding(pub Vec<(char, String)>);
