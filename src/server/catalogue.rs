//! The models that are served, and how a request names one.

use std::path::PathBuf;

use isolang::Language;
use serde_json::{Map, Value, json};

use super::refusal::Refusal;
use crate::annotate::{Annotator, ParseOptions};
use crate::languages::{Treebank, iso_language};
use crate::model::Model;
use crate::progress::Observer;

pub(super) struct ServedModel {
    pub(super) name: String,
    pub(super) model: Model,
    language: Option<Language>,
    /// The treebank for which the model is installed, unless it was named as a file.
    treebank: Option<&'static Treebank>,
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
        let language = model.language().or(name.split(['-', '_']).next()).and_then(iso_language);
        Self { name, model, language, treebank: None }
    }

    /// The model that is installed for `treebank`, or else the built-in one.
    fn installed(treebank: Option<&'static Treebank>) -> crate::error::Result<Self> {
        Ok(match treebank {
            Some(it) => Self { treebank, ..Self::new(it.code.to_owned(), it.model()?) },
            None => Self::new(Model::ENGLISH.to_owned(), Model::english()?),
        })
    }
}

impl Catalogue {
    /// Serves each of `files` under its name without the extension, and the installed model of each of
    /// `languages`. Without either, it serves the built-in model and all installed ones.
    ///
    /// `encoders` are the folders of the models' pretrained encoders.
    pub(crate) fn open(
        files: &[PathBuf],
        languages: &[String],
        encoders: &[PathBuf],
        observer: &dyn Observer,
    ) -> anyhow::Result<Self> {
        let mut entries: Vec<ServedModel> = Vec::new();
        for file in files {
            let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let model = Model::open(file)?;
            let unique = entries.iter().all(|earlier| earlier.name != name);
            anyhow::ensure!(unique, "two models are called `{name}`; rename one of the files");
            entries.push(ServedModel::new(name, model));
        }
        for language in languages {
            let entry = ServedModel::installed(Treebank::installed(language)?)?;
            if entries.iter().all(|earlier| earlier.name != entry.name) {
                entries.push(entry);
            }
        }
        let is_built_in = entries.is_empty();
        if is_built_in {
            entries.push(ServedModel::installed(None)?);
            entries.extend(all_installed(encoders, observer));
        }
        Model::load_encoders(entries.iter().map(|entry| &entry.model), encoders, observer)?;
        Ok(Self { entries, is_built_in })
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
    /// name starts with `wanted` and a hyphen, and then a model for the language `wanted`: the installed
    /// one that `--lang` would take, or else the first.
    pub(super) fn find(&self, wanted: Option<&str>) -> Result<&ServedModel, Refusal> {
        let Some(wanted) = wanted else { return Ok(&self.entries[0]) };
        let prefix = format!("{wanted}-");
        let by_name = self.entries.iter().find(|entry| entry.name == wanted);
        let by_prefix = || self.entries.iter().find(|entry| entry.name.starts_with(&prefix));
        let by_treebank = || {
            let served = |it| self.entries.iter().find(|entry| entry.treebank == Some(it));
            Treebank::named(wanted).ok()?.into_iter().find_map(served)
        };
        let by_language = || {
            let language = iso_language(wanted)?;
            self.entries.iter().find(|entry| entry.language == Some(language))
        };
        by_name.or_else(by_prefix).or_else(by_treebank).or_else(by_language).ok_or_else(|| {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
            let mut reason = format!("unknown model `{wanted}`; choose from {}", names.join(", "));
            if let Some(treebanks) = Treebank::named(wanted).ok().filter(|_| self.is_built_in) {
                let code = treebanks[0].code;
                reason += &format!(", or run `dyparse get {code}` and start the server again");
            }
            Refusal::bad(reason)
        })
    }
}

/// The installed models that can run. Nobody has named them, so a faulty one does not stop the server.
fn all_installed(encoders: &[PathBuf], observer: &dyn Observer) -> Vec<ServedModel> {
    let open = |treebank| -> crate::error::Result<_> {
        let entry = ServedModel::installed(Some(treebank))?;
        // Given folders are matched against all models at once.
        if encoders.is_empty() {
            Model::load_encoders([&entry.model], &[], observer)?;
        }
        Ok(entry)
    };
    let mut entries = Vec::new();
    for treebank in Treebank::all().iter().filter(|treebank| treebank.is_installed()) {
        match open(treebank) {
            Ok(entry) => entries.push(entry),
            Err(error) => observer.warn(format!("{} is not served: {error}", treebank.code)),
        }
    }
    entries
}
