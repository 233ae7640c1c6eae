//! The settings of a training, with their defaults and their checks.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Program, Step, VectorSettings};
use crate::error::{Error, Result};
use crate::learn::{Tradeoff, check_range};
use crate::parser::{beam, mst};
use crate::privacy::file_name;
use crate::syntax::Language;
use crate::transition::Grammar;
use crate::{neural, stored, tagger, tokenizer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Preset {
    /// Gives up a few points for speed, with fewer templates and a narrow beam.
    Fastest,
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
    /// The steps to train. `None` means all that the data supports.
    pub(crate) only: Option<Vec<Step>>,
    /// The ISO 639 code of the treebank's language. `None` takes it from a UD file's name.
    pub(crate) language: Option<String>,
    /// [`Config::backend`] chooses one if this is `None`.
    pub(crate) backend: Option<BackendKind>,
    /// A program that is `None` comes from the model that training starts from, or is the default.
    pub(crate) grammar: Option<Program>,
    pub(crate) features: Option<Program>,
    /// The programs of a second parser, which builds enhanced graphs. [`Config::resolved`] moves a `grammar` that says
    /// `graph.` here, with its `features`.
    pub(crate) graph_grammar: Option<Program>,
    pub(crate) graph_features: Option<Program>,
    /// The constraints on the output. The default is UD's if the treebank has UD's relations, or else none.
    pub(crate) constraints: Option<Program>,
    /// Groups of the parser's templates to leave out.
    pub(crate) without: Vec<String>,
    /// Whether every template is kept and always scored, whatever it is worth.
    pub(crate) all_templates: bool,
    pub(crate) tagger_features: Option<Program>,
    pub(crate) tokenizer_features: Option<Program>,
    pub(crate) joint_features: Option<Program>,
    /// Whether sentences are found jointly with parsing. With `None`, the scores on dev decide.
    pub(crate) joint_segmentation: Option<bool>,
    pub(crate) lexicons: Vec<PathBuf>,
    /// Files of plain text, which show the tokenizer and the lemmatizer what words exist.
    pub(crate) text: Vec<PathBuf>,
    /// A pretrained encoder whose vectors the networks read: a folder, or a name on Hugging Face.
    pub(crate) encoder: Option<PathBuf>,
    /// Files of CoNLL-U that a teacher has labelled.
    pub(crate) model_labelled: Vec<PathBuf>,
    /// How many times a step learns each model-labelled sentence, over all its epochs.
    pub(crate) model_labelled_passes: f64,
    /// How many words are drawn from other treebanks per word of the main treebank.
    pub(crate) ratio: f64,
    /// The most sentences that are taken from each training file.
    pub(crate) sample: Option<usize>,
    pub(crate) seed: u64,
    /// The epochs of all steps. A step's own `epochs` win only if they are set after this key.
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
    pub(super) given: BTreeSet<String>,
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
            graph_grammar: None,
            graph_features: None,
            constraints: None,
            tagger_features: None,
            tokenizer_features: None,
            joint_features: None,
            joint_segmentation: None,
            lexicons: Vec::new(),
            text: Vec::new(),
            encoder: None,
            model_labelled: Vec::new(),
            model_labelled_passes: 4.0,
            without: Vec::new(),
            all_templates: false,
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
    /// Whether the user gave the setting `key`, or any setting of the table `key`.
    pub(crate) fn is_given(&self, key: &str) -> bool {
        self.given_under(key).next().is_some()
    }

    /// Whether the user gave any setting.
    pub(crate) fn has_given(&self) -> bool {
        !self.given.is_empty()
    }

    /// The given keys that are `key` or lie in the table `key`.
    pub(crate) fn given_under(&self, key: &str) -> impl Iterator<Item = &str> {
        let is_under = move |given: &&str| {
            given.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.given.iter().map(String::as_str).filter(is_under)
    }

    pub(crate) fn programs(&mut self) -> [(Language, &mut Option<Program>); 8] {
        [
            (Language::Rules, &mut self.grammar),
            (Language::Rules, &mut self.graph_grammar),
            (Language::Features, &mut self.graph_features),
            (Language::Constraints, &mut self.constraints),
            (Language::Features, &mut self.features),
            (Language::Features, &mut self.tagger_features),
            (Language::Features, &mut self.tokenizer_features),
            (Language::Features, &mut self.joint_features),
        ]
    }

    /// The lexicons, vectors, raw texts and model-labelled files.
    pub(crate) fn data_files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let vectors = self.vectors.embeddings.iter_mut().chain(&mut self.vectors.raw_text);
        let texts = self.text.iter_mut().chain(
            [&mut self.tokenizer.detokenize, &mut self.tokenizer.abbreviations]
                .into_iter()
                .flatten(),
        );
        self.lexicons.iter_mut().chain(texts).chain(vectors).chain(&mut self.model_labelled)
    }

    /// The default is the beam, but the `accurate` preset takes MST unless a grammar, templates or a
    /// setting of the beam are given.
    pub(crate) fn backend(&self) -> BackendKind {
        let for_beam = self.grammar.is_some() || self.features.is_some() || self.is_given("beam");
        let is_mst = self.preset == Preset::Accurate && !for_beam;
        self.backend.unwrap_or(if is_mst { BackendKind::Mst } else { BackendKind::Beam })
    }

    /// The parser's templates, unless others are named.
    pub(crate) fn default_features(&self) -> &'static str {
        match (self.preset, self.backend()) {
            (Preset::Fastest | Preset::Fast, BackendKind::Beam) => beam::DEFAULT_TEMPLATES,
            (Preset::Fastest | Preset::Fast, BackendKind::Mst) => "mst",
            (Preset::Accurate, BackendKind::Beam) => "px",
            (Preset::Accurate, BackendKind::Mst) => "mst-mixed",
        }
    }

    /// How much accuracy the linear models may give up for speed, unless they may give up none.
    pub(crate) fn tradeoff(&self) -> Option<Tradeoff> {
        match self.preset {
            _ if self.all_templates => None,
            Preset::Fastest => Some(Tradeoff::FASTEST),
            Preset::Fast => Some(Tradeoff::USUAL),
            Preset::Accurate => None,
        }
    }

    /// The defaults that depend on other settings, for the keys that are not given.
    fn fill_dependent_defaults(&mut self) {
        if self.encoder.is_some() && !self.is_given("preset") {
            self.preset = Preset::Accurate;
        }
        if self.preset == Preset::Fastest && !self.is_given("beam.margin") {
            // A narrow beam cannot keep the gold item against rivals that are given a wide margin.
            self.beam.margin = self.beam.margin.min(40.0);
        }
        if self.all_templates && !self.is_given("mst.settle") {
            self.mst.settle = 0.0;
        }
    }

    /// Gives the beam the defaults for a treebank of this many `words`. A small one cannot supply the updates
    /// that a wide margin takes, so it gets a narrow one.
    pub(crate) fn suit_to_size(&mut self, words: usize) {
        const SMALL: usize = 5000;
        if words >= SMALL {
            return;
        }
        let [margin, slack, prune, epochs] =
            ["beam.margin", "beam.slack", "beam.prune", "beam.epochs"]
                .map(|key| self.is_given(key));
        let beam = &mut self.beam;
        for (is_given, setting, value) in [
            (margin, &mut beam.margin, 30.0),
            (slack, &mut beam.slack, 1.5),
            (prune, &mut beam.prune, 1.3),
        ] {
            if !is_given {
                *setting = value;
            }
        }
        if !epochs && self.epochs.is_none() {
            beam.epochs = 10;
        }
    }

    /// The settings with `epochs` copied to each step that was not given its own, and with a grammar of graphs in its own place.
    pub(crate) fn resolved(&self) -> Self {
        let mut config = self.clone();
        // A grammar that cannot be loaded is reported when training is planned.
        let grammar = self
            .grammar
            .as_ref()
            .and_then(|it| it.open(Language::Rules).and_then(Grammar::new).ok());
        if grammar.as_ref().is_some_and(Grammar::chooses_tags)
            && !self.is_given("tagger.jackknife_epochs")
        {
            // The lead of a tag grows with the epochs, and the parser must learn from leads like those that it will see.
            config.tagger.jackknife_epochs = self
                .epochs
                .filter(|_| !self.is_given("tagger.epochs"))
                .unwrap_or(self.tagger.epochs);
        }
        if self.graph_grammar.is_none() && grammar.is_some_and(|it| it.is_graph()) {
            config.graph_grammar = config.grammar.take();
            config.graph_features = config.graph_features.or_else(|| config.features.take());
        }
        let epochs = |key| self.epochs.filter(|_| !self.is_given(key));
        config.beam.epochs = epochs("beam.epochs").unwrap_or(self.beam.epochs);
        config.mst.epochs = epochs("mst.epochs").unwrap_or(self.mst.epochs);
        config.neural.epochs = epochs("neural.epochs").or(self.neural.epochs);
        config.tagger.epochs = epochs("tagger.epochs").unwrap_or(self.tagger.epochs);
        config.tokenizer.epochs = epochs("tokenizer.epochs").or(self.tokenizer.epochs);
        config.fill_dependent_defaults();
        config.mst.keeps_network_weight = self.is_given("mst.trust");
        config
    }

    /// Fails if any setting is out of its range, whether or not a step will read it.
    pub(crate) fn check(&self) -> Result<()> {
        check_range("epochs", self.epochs.unwrap_or(1), 1..)?;
        check_range("ratio", self.ratio, (Bound::Excluded(0.0), Bound::Unbounded))?;
        let passes = self.model_labelled_passes;
        check_range("model_labelled_passes", passes, (Bound::Excluded(0.0), Bound::Unbounded))?;
        self.encoder.iter().try_for_each(|setting| neural::EncoderSource::check(setting))?;
        if let Some(code) = self.language.as_ref().filter(|code| !is_language_code(code)) {
            let message = format!("`language` must be an ISO 639 code such as `fr`, not `{code}`");
            return Err(Error::Invalid(message));
        }
        for path in &self.text {
            path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        }
        self.tokenizer.check()?;
        self.tagger.check()?;
        self.beam.check()?;
        self.mst.check()?;
        self.neural.check()?;
        self.vectors.check()
    }

    /// The settings as a model stores them: without folders in paths, or contact details in comments.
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

pub(crate) fn is_language_code(code: &str) -> bool {
    (2..=3).contains(&code.len()) && code.bytes().all(|letter| letter.is_ascii_lowercase())
}
