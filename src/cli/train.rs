//! `dyparse train`

use std::path::PathBuf;

use anyhow::{Context, Result};
use dyparse::io::{Content, ReadOptions};
use dyparse::{Config, Model, Sentence, Step, Trainer};
use serde::Serialize;

use super::inputs::{self, InputArgs, OnError};
use super::options::one_of;
use super::outputs::Output;
use super::progress::Progress;

/// Train a model on a treebank
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    training: TrainingArgs,
    /// The model file, which is replaced only on success; `-` is standard output
    #[arg(short, long = "out", value_name = "MODEL", required_unless_present = "in_place")]
    out: Option<PathBuf>,
    /// Replace the model of --from
    #[arg(long, requires = "from")]
    in_place: bool,
}

/// The data and settings of a training. Options override the config file.
#[derive(clap::Args)]
pub struct TrainingArgs {
    /// The treebank, in CoNLL-U or CoNLL-X
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Choose epochs and thresholds on this file [default: a pilot model chooses on held-out data]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingArgs,
}

/// All options of a training but its treebank and its dev file.
#[derive(clap::Args)]
pub struct SettingArgs {
    /// Another treebank for the parser to learn from; repeatable
    #[arg(long = "with", value_name = "FILE")]
    others: Vec<PathBuf>,
    /// The words drawn from --with for each word of the treebank [default: 1]
    #[arg(long, value_name = "R", requires = "others")]
    ratio: Option<f64>,
    /// Take at most N sentences from each FILE
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Train only these steps [default: all that the data supports]
    #[arg(long, value_name = "STEP,...", value_delimiter = ',', value_parser = one_of::<Step>())]
    only: Option<Vec<Step>>,
    /// The ISO 639 code of the language, which the model records [default: from a UD file name]
    #[arg(long, value_name = "CODE")]
    lang: Option<String>,
    /// Lean linear models, full ones, or neural ones as well [default: fast]
    #[arg(long, value_parser = ["fastest", "fast", "accurate"])]
    preset: Option<String>,
    /// A pretrained encoder for `accurate` to read: a Hugging Face name, or a folder
    #[arg(long, value_name = "NAME|FOLDER")]
    encoder: Option<PathBuf>,
    /// CoNLL-U that a teacher has labelled, as `distill` keeps it; repeatable
    #[arg(long, value_name = "FILE")]
    model_labelled: Option<Vec<PathBuf>>,
    /// The parser's back end [default: beam]
    #[arg(long, value_parser = ["beam", "mst"])]
    backend: Option<String>,
    /// The transition system: a shipped name or a .rules file; `enhanced` adds enhanced dependencies [default: swap]
    #[arg(long, value_name = "NAME|FILE")]
    grammar: Option<String>,
    /// The parser's templates: a shipped name or a .feat file
    #[arg(long, value_name = "NAME|FILE")]
    features: Option<String>,
    /// What the output must keep to: `ud`, `none` or a .rules file [default: ud, for a UD treebank]
    #[arg(long, value_name = "NAME|FILE")]
    constraints: Option<String>,
    /// A morphological lexicon for the tagger: a table or a CoNLL-U file; repeatable
    #[arg(long = "lexicon", value_name = "FILE")]
    lexicons: Option<Vec<PathBuf>>,
    /// Plain text, from which abbreviations and real words are learned; repeatable
    #[arg(long, value_name = "FILE")]
    text: Option<Vec<PathBuf>>,
    /// Word vectors in the format of word2vec, fastText (.vec) or GloVe
    #[arg(long, value_name = "FILE")]
    embeddings: Option<PathBuf>,
    /// Learn word vectors from this text; repeatable
    #[arg(long, value_name = "FILE", conflicts_with = "embeddings")]
    raw_text: Option<Vec<PathBuf>>,
    /// Learn from this raw text where spaces go, for a treebank without SpaceAfter
    #[arg(long, value_name = "FILE")]
    detokenize: Option<PathBuf>,
    /// A list of abbreviations, after which the tokenizer does not end a sentence
    #[arg(long, value_name = "FILE")]
    abbreviations: Option<PathBuf>,
    /// Go on from this model, or from `english`; its steps that --only leaves out stay as they are
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// The width of the beam
    #[arg(long, value_name = "N")]
    beam: Option<usize>,
    /// The passes over the data of each step
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The seed of all random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What to do with a sentence that cannot be read, or whose heads are no tree [default: stop]
    #[arg(long, value_name = "ACTION")]
    on_error: Option<OnError>,
    /// Take sentences with several roots, attaching the others to the one with the most words
    #[arg(long)]
    multiple_roots_okay: bool,
    #[command(flatten)]
    reading: InputArgs,
    /// Read settings from this TOML file
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// Change one setting of the config file, as in beam.margin=20; repeatable
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let from = &self.training.settings.from;
        let out = self.out.as_ref().or(from.as_ref().filter(|from| from.is_file()));
        let out = out.context("--in-place needs --from to name a model file")?;
        let mut output =
            Output::create_or_replace(out, Content::Model, from.as_slice(), self.in_place)?;
        output.write_model(&self.training.trainer()?.train(&Progress::default())?)?;
        output.commit()
    }
}

impl TrainingArgs {
    pub fn trainer(&self) -> Result<Trainer> {
        self.settings.trainer(&self.files, self.dev.as_ref())
    }
}

impl SettingArgs {
    fn config(&self, from: Option<&Model>) -> Result<Config> {
        fn set(config: &mut Config, key: &str, flag: &Option<impl Serialize>) -> Result<()> {
            Ok(flag.iter().try_for_each(|value| config.set(key, value).map(drop))?)
        }
        let start = self.config.as_ref().map(Config::read).or_else(|| from.map(Config::continuing));
        let mut config = start.transpose()?.unwrap_or_default();
        set(&mut config, "only", &self.only)?;
        set(&mut config, "language", &self.lang)?;
        set(&mut config, "ratio", &self.ratio)?;
        set(&mut config, "sample", &self.sample)?;
        set(&mut config, "preset", &self.preset)?;
        set(&mut config, "encoder", &self.encoder)?;
        set(&mut config, "model_labelled", &self.model_labelled)?;
        set(&mut config, "backend", &self.backend)?;
        set(&mut config, "grammar", &self.grammar)?;
        set(&mut config, "features", &self.features)?;
        set(&mut config, "constraints", &self.constraints)?;
        set(&mut config, "lexicons", &self.lexicons)?;
        set(&mut config, "text", &self.text)?;
        set(&mut config, "vectors.embeddings", &self.embeddings)?;
        set(&mut config, "vectors.raw_text", &self.raw_text)?;
        set(&mut config, "tokenizer.detokenize", &self.detokenize)?;
        set(&mut config, "tokenizer.abbreviations", &self.abbreviations)?;
        set(&mut config, "beam.width", &self.beam)?;
        set(&mut config, "epochs", &self.epochs)?;
        set(&mut config, "seed", &self.seed)?;
        set(&mut config, "skip_invalid", &self.on_error.map(|action| action == OnError::Skip))?;
        for assignment in &self.assignments {
            config.assign(assignment)?;
        }
        Ok(config)
    }

    /// Reads the files of one treebank.
    pub fn read(&self, paths: &[PathBuf], config: &Config) -> Result<Vec<Sentence>> {
        let options = ReadOptions {
            skip_errors: config.skip_invalid,
            multiple_roots_okay: self.multiple_roots_okay,
            ..ReadOptions::default()
        };
        self.reading.read_treebanks(paths, options)
    }

    pub fn trainer(&self, files: &[PathBuf], dev: Option<&PathBuf>) -> Result<Trainer> {
        let from = self.from.as_ref().map(Model::open).transpose()?;
        let config = self.config(from.as_ref())?;
        inputs::check(files.iter().chain(dev).chain(&self.others))?;
        let read = |paths| self.read(paths, &config);
        let mut trainer = Trainer::new(config.clone(), read(files)?);
        if let Some(path) = dev {
            trainer = trainer.dev(read(std::slice::from_ref(path))?);
        }
        for path in self.others.chunks(1) {
            trainer = trainer.enrich(read(path)?);
        }
        if let Some(model) = from {
            trainer = trainer.start_from(model);
        }
        if let Some(threads) = self.threads {
            trainer = trainer.threads(threads);
        }
        Ok(trainer)
    }
}
