//! The models that are served, and how a request names one.

use isolang::Language;
use serde_json::{Map, Value, json};

use super::Refusal;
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

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) model: Model,
    language: Option<Language>,
}

pub(crate) struct Catalogue {
    /// The models in the order given. The first is the default.
    entries: Vec<Entry>,
    /// Whether the models were named when the server started. If not, nobody has said that the text
    /// will be English.
    pub(super) is_chosen: bool,
}

impl Catalogue {
    /// The catalogue of a server for which no model was named.
    pub(crate) fn built_in() -> anyhow::Result<Self> {
        let english = (Model::ENGLISH.to_owned(), Model::english()?);
        Ok(Self { is_chosen: false, ..Self::new(vec![english])? })
    }

    pub(crate) fn new(models: Vec<(String, Model)>) -> anyhow::Result<Self> {
        anyhow::ensure!(!models.is_empty(), "there is no model to serve");
        let mut entries: Vec<Entry> = Vec::new();
        for (name, model) in models {
            let unique = entries.iter().all(|earlier| earlier.name != name);
            anyhow::ensure!(unique, "two models are called `{name}`; rename one of the files");
            // A model that records no language may be named for it, as `fr_sequoia` is.
            let language = model.language().or(name.split(['-', '_']).next()).and_then(language);
            entries.push(Entry { name, model, language });
        }
        Ok(Self { entries, is_chosen: true })
    }

    /// The answer of `/models`.
    pub(super) fn describe(&self) -> Value {
        let steps: Map<_, _> = self
            .entries
            .iter()
            .map(|entry| (entry.name.clone(), json!(entry.model.steps())))
            .collect();
        let options = ParseOptions { confidence: true, ..ParseOptions::default() };
        let confident: Vec<_> = (self.entries.iter())
            .filter(|entry| Annotator::new(&entry.model, options.clone()).is_ok())
            .map(|entry| &entry.name)
            .collect();
        json!({ "models": steps, "default_model": self.entries[0].name, "confidence": confident })
    }

    /// The model with the name `wanted`. Failing that, it is the first whose name goes on from
    /// there with a hyphen, and then the first for that language, as in UDPipe's service.
    pub(super) fn find(&self, wanted: Option<&str>) -> Result<&Entry, Refusal> {
        let Some(wanted) = wanted else { return Ok(&self.entries[0]) };
        let by_prefix =
            || self.entries.iter().find(|it| it.name.starts_with(&format!("{wanted}-")));
        let by_language = || {
            let language = language(wanted)?;
            self.entries.iter().find(|entry| entry.language == Some(language))
        };
        let by_name = self.entries.iter().find(|entry| entry.name == wanted);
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
