//! Converts the contents of a model file of format 1 to the current format.

use std::sync::Arc;

use super::{Parts, Tagset};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::stored::{self, TrainingRecord, format1};
use crate::syntax::quote_indices;

/// Turns the `bytes` of the part with this `name` into those of the current format.
pub(super) fn upgrade_part(name: &str, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    upgrade_templates(name, &mut bytes)?;
    format1::upgrade(name, bytes)
}

/// Rewrites the templates in a part, where the `f` of `feats[f]` was never a variable, to `feats["f"]`.
/// The templates are the first field of their part, except in `beam`, where the grammar is.
fn upgrade_templates(part: &str, bytes: &mut Vec<u8>) -> Result<()> {
    let take = |bytes| {
        postcard::take_from_bytes::<stored::Sources>(bytes)
            .map_err(|cause| Error::Model(cause.to_string()))
    };
    let start = match part {
        "beam" => bytes.len() - take(bytes)?.1.len(),
        "tokenizer" | "tagger" | "joint" | "mst" => 0,
        _ => return Ok(()),
    };
    let (mut templates, rest) = take(&bytes[start..])?;
    let end = bytes.len() - rest.len();
    quote_indices(templates.files.iter_mut().map(|file| &mut file.text));
    bytes.splice(start..end, stored::encode(&templates)?);
    Ok(())
}

/// Format 1 does not record the parser's tags, but they came from the tagger.
pub(super) fn add_tagset(parts: &mut Parts) {
    if parts.tagset.is_none() && parts.parser.is_some() {
        parts.tagset = parts.tagger.as_ref().map(Tagset::of_tagger).map(Arc::new);
    }
}

/// The settings of format 1 have the whole paths of the user's files, which a saved copy must not pass on.
pub(super) fn redact_settings(training: &mut TrainingRecord) -> Result<()> {
    training.settings = Config::from_toml(&training.settings)?.redacted().to_toml()?;
    Ok(())
}
