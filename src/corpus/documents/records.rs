//! What JSON Lines and tables share: which fields of a record are read, and the block that they make.

use unicode_normalization::UnicodeNormalization;

use super::block::TextBlock;
use crate::corpus::comments;
use crate::corpus::files::ANONYMOUS;
use crate::corpus::limits::MAX_TOKEN_BYTES;
use crate::corpus::limits::too_long;
use crate::error::{Error, Result};

/// The fields that are read from JSON Lines, CSV and TSV. A name matches in any letter case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fields {
    /// The field with the text, instead of `text`.
    pub text: Option<String>,
    /// The field with the document's ID, instead of `id`. A record must then have it.
    pub id: Option<String>,
    /// Further fields, which are carried along as comments `# field::NAME = VALUE`.
    pub keep: Vec<String>,
}

impl Fields {
    pub(super) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or("text")
    }

    pub(super) fn id(&self) -> &str {
        self.id.as_deref().unwrap_or("id")
    }

    /// Fails if the name of a kept field could not be read back from a comment.
    pub(crate) fn check(&self) -> Result<()> {
        let is_unfit = |name: &&String| {
            name.trim().is_empty() || name.contains(|c: char| c == '=' || c.is_control())
        };
        match self.keep.iter().find(is_unfit) {
            Some(name) => Err(Error::option("keep_fields", format!("cannot name {name:?}"))),
            None => Ok(()),
        }
    }
}

/// The index of the name `wanted` among `names`. The exact spelling goes before another letter case.
/// Fails if several fit equally well.
pub(super) fn find<S: AsRef<str>>(names: &[S], wanted: &str) -> Result<Option<usize>, String> {
    fn folded(name: &str) -> impl Iterator<Item = char> {
        name.trim().nfc().flat_map(char::to_lowercase)
    }
    let tests: [&dyn Fn(&str) -> bool; 2] =
        [&|name| name == wanted, &|name| folded(name).eq(folded(wanted))];
    for test in tests {
        let mut found = (0..names.len()).filter(|&index| test(names[index].as_ref()));
        match (found.next(), found.next()) {
            (None, _) => {}
            (index, None) => return Ok(index),
            _ => return Err(format!("several fields are called `{wanted}`")),
        }
    }
    Ok(None)
}

/// Like [`find`], and fails if there is no such name.
pub(super) fn require<S: AsRef<str>>(names: &[S], wanted: &str) -> Result<usize, String> {
    const MAX_LISTED: usize = 12;
    find(names, wanted)?.ok_or_else(|| {
        let listed = names.iter().take(MAX_LISTED).map(|name| format!("`{:.40}`", name.as_ref()));
        let listed = listed.collect::<Vec<_>>().join(", ").replace(char::is_control, " ");
        format!("{NO_FIELD} `{wanted}` among [{listed}]")
    })
}

/// How the message for a missing field starts.
pub(crate) const NO_FIELD: &str = "there is no field";

/// Makes blocks of the records of one input.
pub(super) struct Records<'a> {
    name: Option<String>,
    pub(super) fields: &'a Fields,
}

impl<'a> Records<'a> {
    pub(super) fn new(name: Option<&str>, fields: &'a Fields) -> Self {
        Self { name: name.map(str::to_owned), fields }
    }

    pub(super) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(ANONYMOUS)
    }

    pub(super) fn error(&self, line: usize, message: impl Into<String>) -> Error {
        Error::input(self.name(), line, message)
    }

    /// The block of the record on `line`. `kept` has a value for each field that is carried along.
    /// A record without an ID is called by its file and line.
    pub(super) fn block(
        &self,
        line: usize,
        text: String,
        id: &str,
        kept: impl Iterator<Item = impl AsRef<str>>,
    ) -> Result<TextBlock> {
        if id.len() > MAX_TOKEN_BYTES {
            let message = too_long("the ID", MAX_TOKEN_BYTES);
            return Err(self.error(line, message));
        }
        let start = match &self.name {
            _ if !id.trim().is_empty() => comments::new_document(Some(id)),
            Some(name) => comments::new_document_of_file(Some(&format!("{name}:{line}"))),
            None => comments::new_document(Some(&line.to_string())),
        };
        let kept = self.fields.keep.iter().zip(kept);
        let kept = kept.map(|(name, value)| comments::field(name, value.as_ref()));
        let document = std::iter::once(start).chain(kept).collect();
        let paragraph = vec![comments::new_paragraph(None)];
        let later_paragraphs = paragraph.clone();
        Ok(TextBlock { text, line, document, paragraph, later_paragraphs, ..TextBlock::default() })
    }
}
