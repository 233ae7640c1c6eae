//! What a file holds, and which earlier file an output may replace.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::compression::decompress;
use super::input::decode_text;
use super::magic::{SIGNATURE_BYTES, is_model};

/// No config file is longer than this.
const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// What an [`OutputFile`](super::OutputFile) will hold. That decides which earlier file it may
/// replace, so that a slip in a name cannot turn a treebank into a model or a model into text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Sentences, tables or any other text. It replaces anything but a model.
    Text,
    /// A model. It replaces only a model or an empty file.
    Model,
    /// Settings. They replace only a TOML file, which may be empty.
    Config,
}

impl Content {
    /// Why this content may not replace the regular file at `path`, if it may not.
    pub(crate) fn reason_not_to_replace(self, path: &Path) -> io::Result<Option<&'static str>> {
        let file = File::open(path)?;
        if file.metadata()?.len() == 0 {
            return Ok(None);
        }
        // A damaged compressed file is recognised by as much as can be unpacked.
        let mut start = Vec::new();
        let _ = decompress(file)?.take(SIGNATURE_BYTES as u64).read_to_end(&mut start);
        Ok(match (self, is_model(&start)) {
            (Self::Model, true) | (Self::Text, false) => None,
            (Self::Model, false) => Some("is not a model, so a model does not replace it"),
            (_, true) => Some("is a model, so text does not replace it"),
            (Self::Config, false) if is_toml(File::open(path)?) => None,
            (Self::Config, false) => Some("is not a TOML file, so settings do not replace it"),
        })
    }
}

fn is_toml(file: File) -> bool {
    let Ok(input) = decode_text(file, "", None) else { return false };
    let text = io::read_to_string(input.take(MAX_CONFIG_BYTES));
    text.is_ok_and(|text| text.parse::<toml::Table>().is_ok())
}
