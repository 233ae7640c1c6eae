//! A trained model.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::backend::Backend;
use super::pool::Pool;
use super::tagset::Tagset;
use super::{Annotator, Config, ParseOptions, Step, archive};
use crate::corpus::{Content, OutputFile, Sentence, open_model};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::neural::Network;
use crate::parser::mst::Splitter;
use crate::stored::Record;
use crate::syntax::Sources;
use crate::tagger::{Reviser, Tagger};
use crate::tokenizer::Tokenizer;

/// The trained steps of a pipeline. It is immutable, and cheap to clone and to share among threads.
///
/// It displays as `dyparse info` shows it.
#[derive(Clone)]
pub struct Model(pub(super) Arc<Parts>);

#[derive(Clone, Default)]
pub(super) struct Parts {
    pub(super) record: Record,
    /// The format of the file that it was opened from, if it was.
    pub(super) format: Option<u64>,
    pub(super) tokenizer: Option<Tokenizer>,
    /// Empty if it was trained without word vectors.
    pub(super) clusters: Clusters,
    pub(super) tagger: Option<Tagger>,
    /// The tagger with its network, if it has one.
    pub(super) reviser: Option<Reviser>,
    pub(super) parser: Option<Backend>,
    /// The tags that the parser was trained on. They are unknown for a parser of format 1 that has
    /// no tagger.
    pub(super) tagset: Option<Tagset>,
    /// Present if sentences are segmented jointly with parsing.
    pub(super) splitter: Option<Splitter>,
    /// What it stands in for, if it was chosen for a language that has no model. It is not stored.
    pub(super) back_off: Option<String>,
    /// The buffers of its annotators.
    pub(super) workers: Pool,
}

impl Parts {
    /// The network of a step.
    pub(super) fn network(&self, step: Step) -> Option<&Arc<Network>> {
        match step {
            Step::Tokenizer => None,
            Step::Tagger => self.reviser.as_ref().map(|reviser| &reviser.network),
            Step::Parser => self.parser.as_ref()?.network(),
        }
    }

    /// The grammar and template files of each step.
    pub(super) fn sources(&self) -> Vec<(Step, &Sources)> {
        let tokenizer = self.tokenizer.iter().map(|part| (Step::Tokenizer, part.sources()));
        let tokenizer =
            tokenizer.chain(self.splitter.iter().map(|part| (Step::Tokenizer, part.sources())));
        let tagger = self.tagger.iter().map(|part| (Step::Tagger, part.sources()));
        let parser = self.parser.iter().flat_map(Backend::sources);
        tokenizer.chain(tagger).chain(parser.map(|sources| (Step::Parser, sources))).collect()
    }
}

impl Model {
    /// The name by which [`Model::open`] knows the built-in model.
    pub const ENGLISH: &str = "english";

    /// The built-in model, trained on the English Web Treebank and licensed under CC BY-SA 4.0.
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

    /// The steps that it has, in order.
    pub fn steps(&self) -> Vec<Step> {
        let Parts { tokenizer, tagger, parser, .. } = &*self.0;
        let steps = [
            tokenizer.as_ref().map(|_| Step::Tokenizer),
            tagger.as_ref().map(|_| Step::Tagger),
            parser.as_ref().map(|_| Step::Parser),
        ];
        steps.into_iter().flatten().collect()
    }

    /// The ISO 639 code of its language, such as `fr` or `got`, if its training knew that.
    pub fn language(&self) -> Option<&str> {
        self.0.record.language.as_deref()
    }

    /// Whether it finds sentences jointly with parsing.
    pub fn segments_jointly(&self) -> bool {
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

    /// Annotates raw text with default options. For many texts, keep an [`Annotator`].
    pub fn parse(&self, text: &str) -> Result<Vec<Sentence>> {
        Annotator::new(self, ParseOptions::default())?.parse(text)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.steps()).finish()
    }
}
