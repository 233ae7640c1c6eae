//! The folder in which a tuning keeps its finished trials, so that it can resume.
//!
//! Trial `N` is `N.json`, and the best so far has its model in `N.dyp`. Each file appears whole or
//! not at all, and files from other machines can be added.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Trial;
use crate::corpus::OutputFile;
use crate::error::{Error, Result};
use crate::model::Model;

#[derive(Serialize, Deserialize)]
struct Entry {
    /// A hash of its data, its settings and the files that they name.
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

    fn path(&self, number: usize, ending: &str) -> PathBuf {
        self.folder.join(format!("{number}.{ending}"))
    }

    /// The result of a trial, if it has been run.
    pub(super) fn find(&self, number: usize, wanted: &str) -> Result<Option<Trial>> {
        let path = self.path(number, "json");
        if !path.exists() {
            return Ok(None);
        }
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|cause| Error::io(&name, cause))?;
        let Entry { task, trial } = serde_json::from_slice(&bytes)
            .map_err(|cause| Error::input(&name, cause.line(), cause.to_string()))?;
        if task != wanted || trial.number != number {
            let folder = self.folder.display();
            return Err(Error::Invalid(format!(
                "{name} is from a tuning with other data or settings; remove {folder} to start anew"
            )));
        }
        Ok(Some(trial))
    }

    pub(super) fn record(&self, trial: &Trial, task: String) -> Result<()> {
        let entry = Entry { task, trial: trial.clone() };
        let text =
            serde_json::to_string(&entry).map_err(|cause| Error::Invalid(cause.to_string()))?;
        OutputFile::replace(self.path(trial.number, "json"), text.as_bytes())
    }

    /// Keeps the model of a new best trial, in place of that of the trial it has `beaten`.
    pub(super) fn keep(&self, number: usize, model: &Model, beaten: Option<usize>) -> Result<()> {
        model.save(self.path(number, "dyp"))?;
        match beaten.map(|number| self.path(number, "dyp")).filter(|path| path.exists()) {
            Some(path) => {
                std::fs::remove_file(&path).map_err(|cause| Error::io(path.display(), cause))
            }
            None => Ok(()),
        }
    }

    pub(super) fn model(&self, number: usize) -> Result<Option<Model>> {
        Some(self.path(number, "dyp")).filter(|path| path.exists()).map(Model::load).transpose()
    }
}
