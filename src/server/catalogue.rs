//! The models that are served, and how a request names one.

use std::path::PathBuf;

use isolang::Language;
use serde_json::{Map, Value, json};

use super::refusal::Refusal;
use crate::annotate::{Annotator, ParseOptions};
use crate::model::Model;

/// The languages that have a second three-letter code in ISO 639-2, the bibliographic one. The
/// table of `isolang` lacks these.
#[rustfmt::skip]
const BIBLIOGRAPHIC_CODES: [(&str, &str); 20] = [
    ("alb", "sq"), ("arm", "hy"), ("baq", "eu"), ("bur", "my"), ("chi", "zh"), ("cze", "cs"),
    ("dut", "nl"), ("fre", "fr"), ("geo", "ka"), ("ger", "de"), ("gre", "el"), ("ice", "is"),
    ("mac", "mk"), ("mao", "mi"), ("may", "ms"), ("per", "fa"), ("rum", "ro"), ("slo", "sk"),
    ("tib", "bo"), ("wel", "cy"),
];

pub(super) struct ServedModel {
    pub(super) name: String,
    pub(super) model: Model,
    language: Option<Language>,
}

pub(crate) struct Catalogue {
    /// The models in the order given. The first is the default.
    entries: Vec<ServedModel>,
    /// Whether no model was named when the server started. The text may then be in any language.
    pub(super) is_built_in: bool,
}

impl ServedModel {
    fn new(name: String, model: Model) -> Self {
        // A model that records no language may be named for it, as `fr_sequoia` is.
        let language = model.language().or(name.split(['-', '_']).next()).and_then(language);
        Self { name, model, language }
    }
}

impl Catalogue {
    /// Serves each of `files` under its name without the extension, or else the built-in model.
    pub(crate) fn open(files: &[PathBuf]) -> anyhow::Result<Self> {
        let mut entries: Vec<ServedModel> = Vec::new();
        for file in files {
            let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let model = Model::open(file)?;
            let unique = entries.iter().all(|earlier| earlier.name != name);
            anyhow::ensure!(unique, "two models are called `{name}`; rename one of the files");
            entries.push(ServedModel::new(name, model));
        }
        if files.is_empty() {
            entries.push(ServedModel::new(Model::ENGLISH.to_owned(), Model::english()?));
        }
        Ok(Self { entries, is_built_in: files.is_empty() })
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &Model> {
        self.entries.iter().map(|entry| &entry.model)
    }

    /// The answer of `/models`.
    pub(super) fn describe(&self) -> Value {
        let entries = || self.entries.iter();
        let steps =
            Map::from_iter(entries().map(|entry| (entry.name.clone(), json!(entry.model.steps()))));
        let options = ParseOptions { confidence: true, ..ParseOptions::default() };
        let confident: Vec<_> = entries()
            .filter(|entry| Annotator::new(&entry.model, options.clone()).is_ok())
            .map(|entry| &entry.name)
            .collect();
        json!({ "models": steps, "default_model": self.entries[0].name, "confidence": confident })
    }

    /// The model called `wanted`. As in UDPipe's service, the next choices are the first model whose
    /// name starts with `wanted` and a hyphen, and then the first model for the language `wanted`.
    pub(super) fn find(&self, wanted: Option<&str>) -> Result<&ServedModel, Refusal> {
        let Some(wanted) = wanted else { return Ok(&self.entries[0]) };
        let prefix = format!("{wanted}-");
        let by_name = self.entries.iter().find(|entry| entry.name == wanted);
        let by_prefix = || self.entries.iter().find(|entry| entry.name.starts_with(&prefix));
        let by_language = || {
            let language = language(wanted)?;
            self.entries.iter().find(|entry| entry.language == Some(language))
        };
        by_name.or_else(by_prefix).or_else(by_language).ok_or_else(|| {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
            Refusal::bad(format!("unknown model `{wanted}`; choose from {}", names.join(", ")))
        })
    }
}

/// The language with this ISO 639 code or English name, such as `fr`, `fra`, `fre` or `french`.
fn language(name: &str) -> Option<Language> {
    let name = name.to_ascii_lowercase();
    let bibliographic = BIBLIOGRAPHIC_CODES.iter().find(|(code, _)| *code == name);
    let name = bibliographic.map_or(name.as_str(), |(_, short)| short);
    let spelt = name.replace('_', " ");
    (Language::from_639_1(name).or_else(|| Language::from_639_3(name)))
        .or_else(|| Language::match_names(move |known| known.eq_ignore_ascii_case(&spelt)).next())
}
