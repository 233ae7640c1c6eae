//! The folder in which a tuning or an experiment keeps its finished trials, so that it can resume.
//!
//! Trial `N` of a tuning is `N.json`, and the best so far has its model in `N.dyp`. An experiment names a trial
//! by its fingerprint. Each file appears whole or not at all, and files from other machines can be added.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Trial;
use crate::corpus::OutputFile;
use crate::error::{Error, Result};
use crate::model::Model;

#[derive(Serialize, Deserialize)]
struct FinishedTrial {
    /// The fingerprint of its data, its settings and the files that they name.
    task: String,
    trial: Trial,
}

pub(super) struct Journal {
    folder: PathBuf,
}

impl Journal {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder.display(), cause))?;
        Ok(Self { folder: folder.to_owned() })
    }

    fn path(&self, name: impl Display, ending: &str) -> PathBuf {
        self.folder.join(format!("{name}.{ending}"))
    }

    fn existing(&self, name: impl Display, ending: &str) -> Option<PathBuf> {
        Some(self.path(name, ending)).filter(|path| path.exists())
    }

    /// What has been written under `name`, if anything has.
    pub(super) fn read<T: DeserializeOwned>(&self, name: impl Display) -> Result<Option<T>> {
        let Some(path) = self.existing(name, "json") else { return Ok(None) };
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|cause| Error::io(&name, cause))?;
        let fault = |cause: serde_json::Error| Error::input(&name, cause.line(), cause.to_string());
        serde_json::from_slice(&bytes).map(Some).map_err(fault)
    }

    pub(super) fn write(&self, name: impl Display, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(|cause| Error::Invalid(cause.to_string()))?;
        OutputFile::replace(self.path(name, "json"), &json)
    }

    pub(super) fn find(&self, number: usize, fingerprint: &str) -> Result<Option<Trial>> {
        let Some(FinishedTrial { task, trial }) = self.read(number)? else { return Ok(None) };
        if task != fingerprint || trial.number != number {
            let (path, folder) = (self.path(number, "json"), self.folder.display());
            let name = path.display();
            return Err(Error::Invalid(format!(
                "{name} is from a tuning with other data or settings; remove {folder} to start anew"
            )));
        }
        Ok(Some(trial))
    }

    pub(super) fn record(&self, trial: &Trial, fingerprint: String) -> Result<()> {
        self.write(trial.number, &FinishedTrial { task: fingerprint, trial: trial.clone() })
    }

    /// Saves the model of the new best trial `number`, and deletes the model of the trial `beaten`.
    pub(super) fn keep(&self, number: usize, model: &Model, beaten: Option<usize>) -> Result<()> {
        model.save(self.path(number, "dyp"))?;
        let Some(path) = beaten.and_then(|number| self.existing(number, "dyp")) else {
            return Ok(());
        };
        std::fs::remove_file(&path).map_err(|cause| Error::io(path.display(), cause))
    }

    pub(super) fn model(&self, number: usize) -> Result<Option<Model>> {
        self.existing(number, "dyp").map(Model::load).transpose()
    }
}
