//! The settings of a training, as read from TOML.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Program, Step, VectorSettings};
use crate::corpus::{Content, OutputFile, read_text};
use crate::error::{Error, Result};
use crate::learn::check_range;
use crate::parser::{beam, mst};
use crate::privacy::file_name;
use crate::syntax::Language;
use crate::{neural, stored, tagger, tokenizer};

/// The most TOML that is read. It can hold the text of several programs.
const MAX_BYTES: usize = 16 << 20;

/// The tables of a config file. Each holds the settings of one kind of model.
const TABLES: [&str; 6] = ["beam", "mst", "neural", "tagger", "tokenizer", "vectors"];

/// The keys of the epochs of single steps.
const STEP_EPOCHS: [&str; 5] =
    ["beam.epochs", "mst.epochs", "neural.epochs", "tagger.epochs", "tokenizer.epochs"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Preset {
    #[default]
    Fast,
    /// A network revises the tags and scores the arcs.
    Accurate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BackendKind {
    Beam,
    Mst,
}

/// The settings of a training. The keys are those of the TOML file, which the manual lists.
///
/// ```
/// let mut config = dyparse::Config::default();
/// config.set("grammar", "arc-eager")?.set("beam.width", 4)?;
/// assert!(config.set("beam.with", 4).is_err());
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) preset: Preset,
    /// Without it, all that the data supports.
    pub(crate) only: Option<Vec<Step>>,
    /// The ISO 639 code of the treebank's language. Without it, the code that starts a UD file's name.
    pub(crate) language: Option<String>,
    /// Without it, the beam. The `accurate` preset takes MST, unless a grammar, templates or a setting
    /// of the beam are given.
    pub(crate) backend: Option<BackendKind>,
    /// Without them, those of the model that training starts from, or else the defaults.
    pub(crate) grammar: Option<Program>,
    pub(crate) features: Option<Program>,
    /// Groups of the parser's templates to leave out.
    pub(crate) without: Vec<String>,
    pub(crate) tagger_features: Option<Program>,
    pub(crate) tokenizer_features: Option<Program>,
    pub(crate) joint_features: Option<Program>,
    /// Whether the parser has a say in sentence boundaries. Without it, if that wins on dev.
    pub(crate) joint_segmentation: Option<bool>,
    pub(crate) lexicons: Vec<PathBuf>,
    /// The words drawn from other treebanks for each word of the main one.
    pub(crate) ratio: f64,
    /// The most sentences that are taken from each training file.
    pub(crate) sample: Option<usize>,
    pub(crate) seed: u64,
    /// The epochs of every step whose own were not given later.
    pub(crate) epochs: Option<usize>,
    /// Whether sentences that are no trees are left out, instead of being refused.
    pub(crate) skip_invalid: bool,
    pub(crate) beam: beam::Settings,
    pub(crate) mst: mst::Settings,
    pub(crate) neural: neural::Settings,
    pub(crate) tagger: tagger::Settings,
    pub(crate) tokenizer: tokenizer::Settings,
    pub(crate) vectors: VectorSettings,
    /// The keys, such as `beam.width`, that the user gave. A value can be given and equal the default.
    #[serde(skip)]
    pub(crate) given: BTreeSet<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            preset: Preset::default(),
            only: None,
            language: None,
            backend: None,
            grammar: None,
            features: None,
            tagger_features: None,
            tokenizer_features: None,
            joint_features: None,
            joint_segmentation: None,
            lexicons: Vec::new(),
            without: Vec::new(),
            ratio: 1.0,
            sample: None,
            seed: 1,
            epochs: None,
            skip_invalid: false,
            beam: beam::Settings::default(),
            mst: mst::Settings::default(),
            neural: neural::Settings::default(),
            tagger: tagger::Settings::default(),
            tokenizer: tokenizer::Settings::default(),
            vectors: Default::default(),
            given: BTreeSet::new(),
        }
    }
}

impl Config {
    /// Reads a TOML file. The paths in it are relative to its folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let text = read_text(path, MAX_BYTES)?;
        let mut config = Self::parse(&text, &name)?;
        config.anchor(path.parent().unwrap_or(Path::new("")));
        Ok(config)
    }

    /// Reads TOML from a string.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(text, "<string>")
    }

    fn parse(text: &str, name: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::input(name, 1, format!("the limit is {MAX_BYTES} bytes")));
        }
        let refuse = |error: toml::de::Error| {
            let before =
                &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
            Error::input(
                name,
                1 + before.iter().filter(|&&byte| byte == b'\n').count(),
                error.message(),
            )
        };
        let table: toml::Table = toml::from_str(text).map_err(refuse)?;
        let mut config: Self = toml::from_str(text).map_err(refuse)?;
        config.given = table.iter().flat_map(|(key, value)| keys(key, value)).collect();
        if TABLES.iter().all(|&name| table.contains_key(name)) {
            // This is a listing of all settings, as `to_toml` writes it. Its defaults were not chosen.
            let default = Self::default();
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
        if self.preset == Preset::Accurate && self.backend() == BackendKind::Beam {
            config.backend = Some(BackendKind::Beam);
        }
        toml::to_string(&config).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Writes all settings as a TOML file. Its paths are absolute, so it can stand in any folder.
    ///
    /// An earlier file of that name is replaced only if it is TOML.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut config = self.clone();
        config.anchor(&std::env::current_dir().map_err(|cause| Error::io(".", cause))?);
        OutputFile::create(path, Content::Config)?.commit_bytes(config.to_toml()?.as_bytes())
    }

    /// Whether the user gave the setting `key`, or any setting of the table `key`.
    pub(crate) fn is_given(&self, key: &str) -> bool {
        self.given_under(key).next().is_some()
    }

    /// The given keys that are `key` or lie in the table `key`.
    pub(crate) fn given_under(&self, key: &str) -> impl Iterator<Item = &str> {
        let is_under = move |given: &&str| {
            given.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.given.iter().map(String::as_str).filter(is_under)
    }

    /// Lets `epochs` override the epochs that single steps were given before it or in the same file.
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
        let mut all = toml::Value::try_from(&*self).map_err(|error| refuse(&error.to_string()))?;
        let mut place = &mut all;
        for name in key.split('.') {
            let table = place.as_table_mut().ok_or_else(|| refuse("there is no such table"))?;
            place = table.entry(name).or_insert_with(|| toml::Table::new().into());
        }
        let given = self.given.iter().cloned().chain(keys(key, &value)).collect();
        *place = value;
        let config = all.try_into().map_err(|error: toml::de::Error| refuse(error.message()))?;
        *self = Self { given, ..config };
        if key == "epochs" {
            self.override_step_epochs();
        }
        Ok(self)
    }

    /// Changes one setting that is written `key=value`. The value is TOML, or else a bare string.
    pub fn assign(&mut self, assignment: &str) -> Result<&mut Self> {
        let Some((key, value)) = assignment.split_once('=') else {
            return Err(Error::Invalid(format!("`{assignment}` is not of the form key=value")));
        };
        let value = value.trim();
        self.set(key.trim(), value.parse::<toml::Value>().unwrap_or_else(|_| value.into()))
    }

    pub(crate) fn programs(&mut self) -> [(Language, &mut Option<Program>); 5] {
        [
            (Language::Rules, &mut self.grammar),
            (Language::Features, &mut self.features),
            (Language::Features, &mut self.tagger_features),
            (Language::Features, &mut self.tokenizer_features),
            (Language::Features, &mut self.joint_features),
        ]
    }

    /// The lexicons, vectors and raw texts.
    pub(crate) fn data_files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let vectors = self.vectors.embeddings.iter_mut().chain(&mut self.vectors.raw_text);
        self.lexicons.iter_mut().chain(&mut self.tokenizer.detokenize).chain(vectors)
    }

    fn anchor(&mut self, folder: &Path) {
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
    }

    pub(crate) fn backend(&self) -> BackendKind {
        let for_beam = self.grammar.is_some() || self.features.is_some() || self.is_given("beam");
        let graph = self.preset == Preset::Accurate && !for_beam;
        self.backend.unwrap_or(if graph { BackendKind::Mst } else { BackendKind::Beam })
    }

    /// The parser's templates, unless others are named.
    pub(crate) fn default_features(&self) -> &'static str {
        match (self.preset, self.backend()) {
            (Preset::Fast, BackendKind::Beam) => beam::DEFAULT_TEMPLATES,
            (Preset::Fast, BackendKind::Mst) => "mst",
            (Preset::Accurate, BackendKind::Beam) => "px",
            (Preset::Accurate, BackendKind::Mst) => "mst-mixed",
        }
    }

    /// The settings with `epochs` handed down to each step.
    pub(crate) fn resolved(&self) -> Self {
        let mut config = self.clone();
        let epochs = |key| self.epochs.filter(|_| !self.is_given(key));
        config.beam.epochs = epochs("beam.epochs").unwrap_or(self.beam.epochs);
        config.mst.epochs = epochs("mst.epochs").unwrap_or(self.mst.epochs);
        config.neural.epochs = epochs("neural.epochs").or(self.neural.epochs);
        config.tagger.epochs = epochs("tagger.epochs").unwrap_or(self.tagger.epochs);
        config.tokenizer.epochs = epochs("tokenizer.epochs").or(self.tokenizer.epochs);
        config.mst.keeps_trust = self.is_given("mst.trust");
        config
    }

    /// Fails if any setting is out of its range, whether or not a step will read it.
    pub(crate) fn check(&self) -> Result<()> {
        check_range("epochs", self.epochs.unwrap_or(1), 1..)?;
        check_range("ratio", self.ratio, (Bound::Excluded(0.0), Bound::Unbounded))?;
        if let Some(code) = self.language.as_ref().filter(|code| !is_language_code(code)) {
            let message = format!("`language` must be an ISO 639 code such as `fr`, not `{code}`");
            return Err(Error::Invalid(message));
        }
        self.tokenizer.check()?;
        self.tagger.check()?;
        self.beam.check()?;
        self.mst.check()?;
        self.neural.check()?;
        self.vectors.check()
    }

    /// The settings as a model keeps them: with the names of files, and not their folders.
    pub(crate) fn redacted(&self) -> Self {
        let mut config = self.clone();
        for (_, program) in config.programs() {
            match program {
                Some(Program::Named(name)) => *name = file_name(name).to_owned(),
                Some(Program::Text { text }) => *text = stored::redact_comments(text),
                None => {}
            }
        }
        for path in config.data_files() {
            *path = file_name(&path.to_string_lossy()).into();
        }
        config
    }
}

/// The settings that giving `value` for `key` gives: those in it if it is a table, or else `key`.
fn keys(key: &str, value: &toml::Value) -> Vec<String> {
    match value.as_table().filter(|_| TABLES.contains(&key)) {
        Some(table) => table.keys().map(|name| format!("{key}.{name}")).collect(),
        None => vec![key.to_owned()],
    }
}

pub(crate) fn is_language_code(code: &str) -> bool {
    (2..=3).contains(&code.len()) && code.bytes().all(|letter| letter.is_ascii_lowercase())
}
