//! Writes and reads the IDs and fields that a document's reader puts into comments.
//!
//! A value that a comment cannot hold as it is, such as one with a line break, is written as a string of JSON.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Sentence;

const FIELD_PREFIX: &str = "field::";

fn quote(value: &str) -> Cow<'_, str> {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}');
    let is_composed = is_nfc(value);
    if is_composed && value.trim() == value && !value.contains(is_unfit) && unquote(value) == value
    {
        return value.into();
    }
    let mut quoted = String::new();
    for c in serde_json::Value::from(value).to_string().chars() {
        if is_unfit(c) || !(is_composed || c.is_ascii()) {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(quoted, "\\u{unit:04x}"));
        } else {
            quoted.push(c);
        }
    }
    quoted.into()
}

fn unquote(value: &str) -> Cow<'_, str> {
    let parsed = value.starts_with('"').then(|| serde_json::from_str::<String>(value).ok());
    parsed.flatten().map_or(value.into(), Cow::from)
}

fn start(key: &str, id: Option<&str>) -> String {
    id.map_or_else(|| format!("# {key}"), |id| format!("# {key} id = {}", quote(id)))
}

pub(crate) fn new_document(id: Option<&str>) -> String {
    start("newdoc", id)
}

/// Starts a document that is called by the name of its file.
pub(crate) fn new_document_of_file(name: Option<&str>) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
    let words: Vec<_> = name.unwrap_or("").split(is_gap).filter(|word| !word.is_empty()).collect();
    let id: String = words.join(" ").nfc().collect();
    new_document(Some(&*id).filter(|id| !id.is_empty()))
}

pub(crate) fn new_paragraph(id: Option<&str>) -> String {
    start("newpar", id)
}

/// Lists the IDs of the elements around a paragraph, if there are any.
pub(crate) fn within(ids: &[&str]) -> Option<String> {
    (!ids.is_empty()).then(|| format!("# within = {}", quote(&ids.join(" "))))
}

/// Carries a field of a document's record.
pub(crate) fn field(name: &str, value: &str) -> String {
    format!("# {FIELD_PREFIX}{} = {}", name.trim().nfc(), quote(value)).trim_end().to_owned()
}

/// A document, as the comments of its first sentence describe it.
#[derive(Clone, Debug, Default)]
pub(crate) struct DocumentStart {
    pub(crate) id: Option<String>,
    /// The names and values of the fields that are carried along.
    pub(crate) fields: Vec<(String, String)>,
}

/// What the comments of a sentence start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Starts {
    document: Option<DocumentStart>,
    /// If a paragraph starts, its ID or else that of the nearest element around it.
    paragraph: Option<Option<String>>,
}

impl Starts {
    pub(crate) fn of(sentence: &Sentence) -> Self {
        let (mut starts, mut fields) = (Self::default(), Vec::new());
        for comment in &sentence.comments {
            let line = comment.trim_start_matches('#');
            let (key, value) =
                line.split_once('=').map_or((line, None), |(key, value)| (key, Some(value)));
            let value = || value.map(|value| unquote(value.trim()).into_owned());
            match key.trim() {
                "newdoc" | "newdoc id" => {
                    starts.document = Some(DocumentStart { id: value(), fields: Vec::new() })
                }
                "newpar" | "newpar id" => starts.paragraph = Some(value()),
                "within" if starts.paragraph == Some(None) => {
                    starts.paragraph =
                        Some(value().and_then(|ids| Some(ids.rsplit(' ').next()?.to_owned())));
                }
                key => fields.extend(
                    key.strip_prefix(FIELD_PREFIX)
                        .map(|name| (name.to_owned(), value().unwrap_or_default())),
                ),
            }
        }
        if let Some(document) = &mut starts.document {
            document.fields = fields;
        }
        starts
    }
}

/// The document and the paragraph that a series of sentences has reached.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub(crate) document: DocumentStart,
    pub(crate) paragraph: Option<String>,
}

impl Place {
    pub(crate) fn advance(&mut self, starts: &Starts) {
        if let Some(document) = &starts.document {
            *self = Self { document: document.clone(), paragraph: None };
        }
        if let Some(paragraph) = &starts.paragraph {
            self.paragraph.clone_from(paragraph);
        }
    }
}
