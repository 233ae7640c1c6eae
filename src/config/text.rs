//! Reads, writes and changes settings by their TOML keys, and records which keys the user gave.

use std::path::Path;

use serde::Serialize;

use super::{BackendKind, Config, Preset, Program};
use crate::corpus::{Content, OutputFile, read_text};
use crate::error::{Error, Result};

/// The most TOML that is read. It can hold the text of several programs.
const MAX_BYTES: usize = 16 << 20;

/// The tables of a config file. Each holds the settings of one step, back end or resource.
const TABLES: [&str; 6] = ["beam", "mst", "neural", "tagger", "tokenizer", "vectors"];

/// The keys of the epochs of single steps.
const STEP_EPOCHS: [&str; 5] =
    ["beam.epochs", "mst.epochs", "neural.epochs", "tagger.epochs", "tokenizer.epochs"];

impl Config {
    /// Reads a TOML file. The paths in it are relative to its folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let mut config = Self::parse(&read_text(path, MAX_BYTES)?, &name)?;
        config.resolve_paths(path.parent().unwrap_or(Path::new("")));
        Ok(config)
    }

    /// Reads TOML from a string.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(text, crate::corpus::ANONYMOUS)
    }

    fn parse(text: &str, name: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::input(name, 1, format!("the limit is {MAX_BYTES} bytes")));
        }
        let refuse = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error::input(name, line, error.message())
        };
        let table: toml::Table = toml::from_str(text).map_err(refuse)?;
        let mut config: Self = toml::from_str(text).map_err(refuse)?;
        config.given = table.iter().flat_map(|(key, value)| keys(key, value)).collect();
        if TABLES.iter().all(|&name| table.contains_key(name)) {
            // This is a listing of all settings, as `to_toml` writes it. Its defaults were not chosen.
            let Self { preset, all_templates, .. } = config;
            let default = Self { preset, all_templates, ..Self::default() }.resolved();
            let default = Self { preset: Preset::default(), all_templates: false, ..default };
            let chosen = config.given.iter().filter(|key| config.get(key) != default.get(key));
            config.given = chosen.cloned().collect();
        }
        config.override_step_epochs();
        Ok(config)
    }

    /// All settings as TOML, which [`Config::from_toml`] reads back.
    pub fn to_toml(&self) -> Result<String> {
        // In a listing of all settings, no key may depend on which others were given.
        let mut config = self.resolved();
        if STEP_EPOCHS.iter().any(|key| self.is_given(key)) {
            config.epochs = None;
        }
        if config.preset == Preset::Accurate && config.backend() == BackendKind::Beam {
            config.backend = Some(BackendKind::Beam);
        }
        toml::to_string(&config).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Writes all settings as a TOML file. Its paths are absolute, so it can stand in any folder.
    ///
    /// An earlier file of that name is replaced only if it is TOML.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut config = self.clone();
        config.resolve_paths(&std::env::current_dir().map_err(|cause| Error::io(".", cause))?);
        OutputFile::create(path, Content::Config)?.commit_bytes(config.to_toml()?.as_bytes())
    }

    /// Lets `epochs` override any step's own `epochs` that were set earlier or in the same file.
    fn override_step_epochs(&mut self) {
        if self.epochs.is_some() {
            self.given.retain(|key| !STEP_EPOCHS.contains(&key.as_str()));
        }
    }

    /// The value of one setting, if it has one.
    pub(crate) fn get(&self, key: &str) -> Option<toml::Value> {
        key.split('.')
            .try_fold(toml::Value::try_from(self).ok()?, |table, name| table.get(name).cloned())
    }

    /// Changes one setting. A key in a table is written with a dot, as in `beam.width`.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> Result<&mut Self> {
        let refuse = |message: &str| Error::Invalid(format!("setting `{key}`: {}", message.trim()));
        let value = toml::Value::try_from(value).map_err(|error| refuse(&error.to_string()))?;
        let mut root = toml::Value::try_from(&*self).map_err(|error| refuse(&error.to_string()))?;
        let mut slot = &mut root;
        for name in key.split('.') {
            let table = slot.as_table_mut().ok_or_else(|| refuse("there is no such table"))?;
            slot = table.entry(name).or_insert_with(|| toml::Table::new().into());
        }
        let given = self.given.iter().cloned().chain(keys(key, &value)).collect();
        *slot = value;
        let config = root.try_into().map_err(|error: toml::de::Error| refuse(error.message()))?;
        *self = Self { given, ..config };
        if key == "epochs" {
            self.override_step_epochs();
        }
        Ok(self)
    }

    /// Changes one setting that is written `key=value`. The value is TOML, or else a bare string. The steps
    /// of `only` may also be written with commas between them.
    pub fn assign(&mut self, assignment: &str) -> Result<&mut Self> {
        let Some((key, value)) = assignment.split_once('=') else {
            return Err(Error::Invalid(format!("`{assignment}` is not of the form key=value")));
        };
        let value = value.trim();
        if key.trim() == "only" && !value.starts_with('[') {
            return self.set("only", Vec::from_iter(value.split(',').map(str::trim)));
        }
        self.set(key.trim(), value.parse::<toml::Value>().unwrap_or_else(|_| value.into()))
    }

    /// Joins `folder` to the front of each relative path. The names of shipped programs stay.
    fn resolve_paths(&mut self, folder: &Path) {
        for (language, program) in self.programs() {
            if let Some(Program::Named(name)) = program
                && language.shipped().iter().all(|(shipped, _)| shipped != name)
                && !name.is_empty()
                && (name.contains('.') || folder.join(&name).exists())
            {
                *name = folder.join(&name).display().to_string();
            }
        }
        for path in self.data_files() {
            *path = folder.join(&path);
        }
        // Any other encoder is a name on Hugging Face.
        if let Some(path) = self.encoder.as_mut().filter(|path| folder.join(path).is_dir()) {
            *path = folder.join(&path);
        }
    }
}

/// The keys that `key = value` sets: those in `value` if it is a table of settings, or else `key`.
fn keys(key: &str, value: &toml::Value) -> Vec<String> {
    match value.as_table().filter(|_| TABLES.contains(&key)) {
        Some(table) => table.keys().map(|name| format!("{key}.{name}")).collect(),
        None => vec![key.to_owned()],
    }
}
