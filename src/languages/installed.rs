//! The models in the user's cache folder, each of which is named for its treebank.

use std::path::PathBuf;

use super::Treebank;
use crate::download::cache_folder;
use crate::error::{Error, Result};
use crate::model::Model;

impl Treebank {
    /// The file that holds its model once that is installed.
    pub fn model_path(&self) -> Result<PathBuf> {
        Ok(cache_folder()?.join("models").join(format!("{}.dyp", self.code)))
    }

    /// Whether the cache folder has a model of this treebank.
    pub fn is_installed(&self) -> bool {
        self.model_path().is_ok_and(|path| path.is_file())
    }

    /// Opens its installed model.
    pub fn model(&self) -> Result<Model> {
        Model::load(self.model_path()?).map_err(|error| match error {
            Error::Model(fault) => {
                Error::Model(format!("{fault}; `dyparse get {}` replaces it", self.code))
            }
            other => other,
        })
    }

    /// The first of the treebanks [`named`](Self::named) that is installed. `None` stands for the built-in
    /// model, which serves English until another is installed.
    pub(crate) fn installed(name: &str) -> Result<Option<&'static Self>> {
        let treebanks = Self::named(name)?;
        let (first, is_language) = (treebanks[0], treebanks.len() > 1);
        match treebanks.iter().find(|treebank| treebank.is_installed()) {
            None if is_language && first.language_code() == "en" => Ok(None),
            None => {
                let (what, code) = match is_language || first.of_same_language().count() == 1 {
                    true => (first.language, first.language_code()),
                    false => (first.repository, first.code),
                };
                let message = format!("no model of {what} is installed; run `dyparse get {code}`");
                Err(Error::Invalid(message))
            }
            found => Ok(found.copied()),
        }
    }
}

impl Model {
    /// Opens the model that an [`Installer`](super::Installer) or `dyparse get` has made for `language`, which
    /// is any name that [`Treebank::named`] takes. It downloads nothing.
    ///
    /// Of several models for a language, that of its default treebank is taken, or else that of the largest.
    /// English has the built-in model until another is installed. If there is no model, the languages of
    /// `back_off` are tried in order, as by [`select`](Self::select).
    pub fn installed(language: &str, back_off: &[String]) -> Result<Self> {
        let open = |found: Option<&Treebank>| found.map_or_else(Self::english, Treebank::model);
        let missing = match Treebank::installed(language) {
            Ok(found) => return open(found),
            Err(missing) => missing,
        };
        let found =
            back_off.iter().find_map(|name| Treebank::installed(name).ok()).ok_or(missing)?;
        let name = found.map_or(Self::ENGLISH, |treebank| treebank.code);
        Ok(open(found)?.with_back_off(Some(&format!("{name} for {language}"))))
    }
}
