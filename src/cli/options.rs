//! The flags that choose models and set up an annotator, and value parsers for the library's enums.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dyparse::{InputFormat, Model, ParseOptions, Treebank};
use strum::VariantNames;

use super::inputs::FieldArgs;
use super::progress::Progress;

/// The flags that `parse`, `trace` and `explain` share.
#[derive(clap::Args)]
pub struct AnnotatorArgs {
    /// A model, `english`, or a folder for --lang; several vote on each arc [default: english]
    #[arg(short, long = "model", value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// The model that `get` has installed for LANG; with -m FOLDER, its LANG.dyp or its one LANG_*.dyp
    #[arg(long, value_name = "LANG")]
    lang: Option<String>,
    /// Models to try if --lang has none, as in slavic,generic
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "lang")]
    back_off: Vec<String>,
    #[command(flatten)]
    pub encoders: EncoderArgs,
    /// The input format [default: by the name's ending; conllu if the first lines show it; otherwise text]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<InputFormat>())]
    pub input: Option<InputFormat>,
    #[command(flatten)]
    fields: FieldArgs,
    /// Predict all tags and lemmas anew
    #[arg(long)]
    retag: bool,
    /// Do not mend what breaks the model's constraints
    #[arg(long)]
    no_constraints: bool,
    /// The width of the beam [default: the model's]
    #[arg(long, value_name = "N")]
    beam: Option<usize>,
    /// Drop items this far behind the best; `inf` keeps the beam full [default: the model's]
    #[arg(long, value_name = "SCORE")]
    threshold: Option<f32>,
}

/// The flag of every command that runs a model.
#[derive(clap::Args)]
pub struct EncoderArgs {
    /// The folder of a model's pretrained encoder; repeatable [default: download the one that it names]
    #[arg(long = "encoder", value_name = "FOLDER")]
    pub folders: Vec<PathBuf>,
}

impl EncoderArgs {
    pub fn load<'a>(&self, models: impl IntoIterator<Item = &'a Model>) -> Result<()> {
        Ok(Model::load_encoders(models, &self.folders, &Progress::default())?)
    }
}

impl AnnotatorArgs {
    pub fn options(&self) -> ParseOptions {
        let Self { retag, no_constraints, beam, threshold, .. } = *self;
        let check_language = self.models.is_empty() && self.lang.is_none();
        ParseOptions {
            retag,
            no_constraints,
            beam,
            threshold,
            check_language,
            fields: self.fields.fields(),
            ..ParseOptions::default()
        }
    }

    pub fn load_models(&self) -> Result<Vec<Model>> {
        if self.models.is_empty() {
            let installed = |language| Model::installed(language, &self.back_off);
            return Ok(vec![self.lang.as_deref().map_or_else(Model::english, installed)?]);
        }
        let load = |path: &PathBuf| match &self.lang {
            Some(language) => Ok(Model::select(path, language, &self.back_off)?),
            None if is_folder(path) => {
                bail!("{} is a folder; choose from it with --lang", path.display())
            }
            None => open_model(path),
        };
        self.models.iter().map(load).collect()
    }
}

/// Opens a model by its name. If that is no file but a language, the error points to --lang.
pub fn open_model(name: &Path) -> Result<Model> {
    Model::open(name).map_err(|error| match name.to_str() {
        Some(language)
            if !name.exists() && !language.contains('.') && Treebank::named(language).is_ok() =>
        {
            anyhow!("{error}; for the model of a language, use `--lang {language}`")
        }
        _ => error.into(),
    })
}

/// Whether `name` stands for a folder of models. A folder that is called `english` and holds no model
/// does not hide the built-in one.
fn is_folder(name: &Path) -> bool {
    name.is_dir() && (name != Path::new(Model::ENGLISH) || Model::list(name).is_ok())
}

/// `names`, with each folder replaced by its models.
pub fn expand_folders(names: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for name in names {
        files.extend(if is_folder(name) { Model::list(name)? } else { vec![name.clone()] });
    }
    Ok(files)
}

/// A parser for the names of a library enum, which help and completions can list.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = dyparse::Error> + VariantNames + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}
