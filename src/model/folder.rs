//! Chooses a model from a folder by language.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Model;
use crate::error::{Error, Result};

impl Model {
    /// The `.dyp` files of a folder, in order of their names. Hidden files, such as the `._fr.dyp`
    /// that macOS leaves beside a copy, are passed over.
    pub fn list(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = folder.as_ref();
        let entries = std::fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> =
            entries.map_err(|cause| Error::io(folder.display(), cause))?;
        paths.retain(|path| {
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden && path.extension().is_some_and(|ending| ending == "dyp") && path.is_file()
        });
        paths.sort();
        if paths.is_empty() {
            return Err(Error::Invalid(format!("{} holds no .dyp file", folder.display())));
        }
        Ok(paths)
    }

    /// Opens the model of `folder` for `language`: `fr` means `fr.dyp`, or else the one `fr_*.dyp`.
    ///
    /// If there is none, the names of `back_off` are tried in order, such as a family's and then a
    /// generic one. Such a model says so in a comment of each sentence that it annotates.
    pub fn select(folder: impl AsRef<Path>, language: &str, back_off: &[String]) -> Result<Self> {
        let (folder, paths) = (folder.as_ref().display(), Self::list(&folder)?);
        let stem =
            |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let names =
            |paths: &[&PathBuf]| paths.iter().copied().map(stem).collect::<Vec<_>>().join(", ");
        let wanted =
            Vec::from_iter([language].into_iter().chain(back_off.iter().map(|name| &**name)));
        for &name in &wanted {
            let mut found: Vec<_> = paths.iter().filter(|path| stem(path) == name).collect();
            if found.is_empty() {
                let prefix = format!("{name}_");
                found.extend(paths.iter().filter(|path| stem(path).starts_with(&prefix)));
            }
            if let [path] = found[..] {
                let note = format!("{} for {language}", stem(path));
                return Ok(Self::load(path)?.with_back_off((name != language).then_some(&note)));
            } else if !found.is_empty() {
                let found = names(&found);
                let message =
                    format!("{folder} has several models for {name}; name one of {found}");
                return Err(Error::Invalid(message));
            }
        }
        let (wanted, present) = (wanted.join(" or "), names(&Vec::from_iter(&paths)));
        Err(Error::Invalid(format!("{folder} has no model for {wanted}; it has {present}")))
    }

    /// A note such as `fr for oc`, if [`select`](Self::select) backed off to this model. It is not saved.
    pub fn back_off(&self) -> Option<&str> {
        self.0.back_off.as_deref()
    }

    /// The model with another [`back_off`](Self::back_off), as for a copy that was sent as bytes.
    pub fn with_back_off(mut self, note: Option<&str>) -> Self {
        Arc::make_mut(&mut self.0).back_off = note.map(|note| note.replace(char::is_control, " "));
        self
    }
}
