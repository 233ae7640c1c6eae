//! `dyparse compare`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use dyparse::io::Content;
use dyparse::{Experiment, InputFormat, Metric, TableFormat};

use super::inputs;
use super::options::one_of;
use super::outputs::Output;
use super::progress::Progress;
use super::train::SettingArgs;
use crate::corpus::files::extension;

/// Train variants over several seeds and treebanks, and say by how much they differ
///
/// The options of `train` hold for all variants. The first variant is the baseline; if there is only one, the
/// unchanged settings are.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("variants").args(["vary", "variant"]).required(true).multiple(true)))]
pub struct Args {
    /// The training file of each treebank
    #[arg(value_name = "TREEBANK", required = true)]
    files: Vec<PathBuf>,
    /// The dev file of each treebank, in their order [default: cross-validate, unless there is --test]
    #[arg(long, value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// Score each treebank on this file, and not on dev
    #[arg(long, value_name = "FILE")]
    test: Vec<PathBuf>,
    /// A variant for each value of a setting, as in features=default,my.feat; several are combined
    #[arg(long, value_name = "KEY=VALUE,...")]
    vary: Vec<String>,
    /// One variant, as in "wide: grammar=arc-eager beam.width=32"; repeatable
    #[arg(long, value_name = "[NAME:] KEY=VALUE ...")]
    variant: Vec<String>,
    /// Train each variant with this many seeds
    #[arg(long, value_name = "N", default_value_t = 5)]
    seeds: usize,
    /// Without --dev and --test, cross-validate in this many parts
    #[arg(long, value_name = "K", default_value_t = 5, conflicts_with_all = ["dev", "test"])]
    folds: usize,
    /// The metric to compare in
    #[arg(long, value_name = "METRIC", default_value = "LAS", value_parser = one_of::<Metric>())]
    metric: Metric,
    /// Write the results to this file
    #[arg(
        short,
        long = "out",
        value_name = "FILE",
        default_value = "-",
        hide_default_value = true
    )]
    out: PathBuf,
    /// The format of the results [default: table, or by -o's ending: .json, .csv, .tex]
    #[arg(long = "output", value_name = "FORMAT", value_parser = one_of::<TableFormat>())]
    format: Option<TableFormat>,
    /// The same as --output json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The folder of finished trials, which are not run again
    #[arg(long, value_name = "FOLDER", default_value = "compare.trials")]
    journal: PathBuf,
    #[command(flatten)]
    settings: SettingArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        for (flag, given) in [("--dev", self.dev.len()), ("--test", self.test.len())] {
            let wanted = self.files.len();
            ensure!(
                [0, wanted].contains(&given),
                "each of the {wanted} treebanks needs its own {flag}, and {given} are given"
            );
        }
        inputs::check(self.files.iter().chain(&self.dev).chain(&self.test))?;
        let is_treebank = !InputFormat::guess(&self.out).is_raw();
        ensure!(!is_treebank, "{}: the results are a table, not CoNLL-U", self.out.display());
        let output = Output::create(&self.out, Content::Text)?;
        let experiment = Experiment::default().seeds(self.seeds).folds(self.folds);
        let mut experiment = experiment.metric(self.metric).journal(&self.journal);
        for (name, changes) in self.variant.iter().map(|text| split_variant(text)) {
            experiment = experiment.variant(name, &changes);
        }
        for values in &self.vary {
            experiment = experiment.vary(values)?;
        }
        for (index, file) in self.files.chunks(1).enumerate() {
            let trainer = self.settings.trainer(file, self.dev.get(index))?;
            let test =
                self.test.chunks(1).nth(index).map(|it| self.settings.read(it, &trainer.config));
            experiment = experiment.treebank(&self.name(&file[0]), trainer, test.transpose()?);
        }
        output.commit_text(&experiment.run(&Progress::default())?.render(self.format()))
    }

    fn format(&self) -> TableFormat {
        self.format.unwrap_or_else(|| match &*extension(&self.out) {
            _ if self.json => TableFormat::Json,
            "json" => TableFormat::Json,
            "csv" => TableFormat::Csv,
            "tex" => TableFormat::Latex,
            _ => TableFormat::Table,
        })
    }

    /// A treebank is called by its code, as `hu` for `hu-ud-train.conllu`, or by its path if two would be alike.
    fn name(&self, path: &Path) -> String {
        let short = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let stem = name.split(".conll").next().unwrap_or_default();
            stem.trim_end_matches("-train").trim_end_matches("-ud").to_owned()
        };
        let is_unique = self.files.iter().filter(|other| short(other) == short(path)).count() == 1;
        if is_unique { short(path) } else { path.display().to_string() }
    }
}

/// The name and the changes of a variant. A word without `=` goes on the value before it, as in a path with
/// a space.
fn split_variant(text: &str) -> (&str, Vec<String>) {
    let named = text.split_once(':').filter(|(name, _)| !name.contains('='));
    let (name, settings) = named.unwrap_or((text, text));
    let mut changes = Vec::<String>::new();
    for word in settings.split_whitespace() {
        match changes.last_mut().filter(|_| !word.contains('=')) {
            Some(change) => *change += &format!(" {word}"),
            None => changes.push(word.to_owned()),
        }
    }
    (name.trim(), changes)
}
