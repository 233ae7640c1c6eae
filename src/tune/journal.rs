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

    fn path(&self, number: usize, ending: &str) -> PathBuf {
        self.folder.join(format!("{number}.{ending}"))
    }

    fn existing(&self, number: usize, ending: &str) -> Option<PathBuf> {
        Some(self.path(number, ending)).filter(|path| path.exists())
    }

    pub(super) fn find(&self, number: usize, fingerprint: &str) -> Result<Option<Trial>> {
        let Some(path) = self.existing(number, "json") else { return Ok(None) };
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|cause| Error::io(&name, cause))?;
        let FinishedTrial { task, trial } = serde_json::from_slice(&bytes)
            .map_err(|cause| Error::input(&name, cause.line(), cause.to_string()))?;
        if task != fingerprint || trial.number != number {
            let folder = self.folder.display();
            return Err(Error::Invalid(format!(
                "{name} is from a tuning with other data or settings; remove {folder} to start anew"
            )));
        }
        Ok(Some(trial))
    }

    pub(super) fn record(&self, trial: &Trial, fingerprint: String) -> Result<()> {
        let json = serde_json::to_vec(&FinishedTrial { task: fingerprint, trial: trial.clone() });
        let json = json.map_err(|cause| Error::Invalid(cause.to_string()))?;
        OutputFile::replace(self.path(trial.number, "json"), &json)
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
