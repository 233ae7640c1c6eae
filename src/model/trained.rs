//! A trained model.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{Parts, archive};
use crate::config::{BackendKind, Config, Preset, Step};
use crate::corpus::{Content, OutputFile, open_model};
use crate::error::Result;
use crate::neural;
use crate::parser::{Parser, beam};

/// The trained steps of a pipeline. It is immutable, and cheap to clone and to share among threads.
///
/// It displays as `dyparse info` shows it.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<Parts>);

impl Model {
    /// The name by which [`Model::open`] knows the built-in model.
    pub const ENGLISH: &str = "english";

    /// The built-in model, which has learned from the English Web Treebank and from model-labelled text. It is
    /// licensed under CC BY-SA 4.0, and `models/README.md` credits its sources.
    pub fn english() -> Result<Self> {
        Self::from_bytes(include_bytes!("../../models/english.dyp"))
    }

    /// Opens a model file, or the built-in model if `name` is `english` and no file has that name.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let name = name.as_ref();
        if name == Path::new(Self::ENGLISH) && !name.is_file() {
            return Self::english();
        }
        Self::load(name)
    }

    /// Opens a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        archive::read(open_model(path.as_ref())?, &name).map(|parts| Self(parts.into()))
    }

    /// Opens the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        archive::read(std::io::Cursor::new(bytes), "<bytes>").map(|parts| Self(parts.into()))
    }

    /// Writes the model file. An earlier file of that name is replaced only on success, and only if
    /// it is a model or empty. A name that ends in `.gz`, `.bz2` or `.xz` is compressed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, Content::Model)?.commit_bytes(&self.to_bytes()?)
    }

    /// The contents of the model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        archive::write(&self.0)
    }

    /// A hash of its trained parts.
    pub(crate) fn fingerprint(&self) -> Result<u64> {
        let parts = archive::encode_parts(&self.0)?;
        let bytes = parts.iter().flat_map(|(_, bytes)| bytes);
        Ok(bytes.map(|&byte| u64::from(byte)).fold(0, crate::hash::combine))
    }

    /// The steps that the model has, in pipeline order.
    pub fn steps(&self) -> Vec<Step> {
        let Parts { tokenizer, tagger, parser, .. } = &*self.0;
        let has = [tokenizer.is_some(), tagger.is_some(), parser.is_some()];
        Step::ALL.into_iter().zip(has).filter_map(|(step, has)| has.then_some(step)).collect()
    }

    /// The ISO 639 code of its language, such as `fr` or `got`, if its training knew that.
    pub fn language(&self) -> Option<&str> {
        self.0.record.language.as_deref()
    }

    /// Whether it finds sentences jointly with parsing.
    #[cfg(feature = "cli")]
    pub(crate) fn segments_jointly(&self) -> bool {
        self.0.splitter.is_some()
    }

    /// The settings that it was trained with.
    pub fn config(&self) -> Result<Config> {
        Config::from_toml(&self.0.record.settings)
    }

    /// The name and text of each grammar and template file that it holds.
    pub fn sources(&self) -> Vec<(&str, &str)> {
        self.0.sources().into_iter().flat_map(|(_, sources)| sources.files()).collect()
    }
}

impl Config {
    /// The default settings for going on from `model`: with its preset, back end, beam and network.
    pub fn continuing(model: &Model) -> Result<Self> {
        let (earlier, mut config) = (model.config()?, Self::default());
        (config.preset, config.all_templates) = (earlier.preset, earlier.all_templates);
        if model.0.neural_tagger.is_some() {
            // With another preset, a tagger that is trained alone would lose its network.
            config.preset = Preset::Accurate;
        }
        config.backend = model.0.parser.as_deref().map(|parser| match parser {
            Parser::Beam(_) => BackendKind::Beam,
            Parser::Mst(_) => BackendKind::Mst,
        });
        config.beam = beam::Settings { epochs: config.beam.epochs, ..earlier.beam };
        config.neural = neural::Settings { epochs: None, ..earlier.neural };
        Ok(config)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.steps()).finish()
    }
}
