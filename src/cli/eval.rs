//! `dyparse eval`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dyparse::eval::Analysis;
use dyparse::io::ReadOptions;
use dyparse::{Grouping, Model, Sentence, evaluate};

use super::inputs::{self, InputArgs};
use super::options::{EncoderArgs, expand_folders, one_of};
use super::outputs::Output;
use super::progress::Progress;
use super::streams::{self, print_report};
use crate::annotate::Ranking;

/// Score CoNLL-U against a gold standard, compare two systems, or rank models
#[derive(clap::Args)]
pub struct Args {
    /// The gold standard
    gold: PathBuf,
    /// A system's output for the same text; `-` is standard input
    #[arg(required_unless_present = "models")]
    system: Option<PathBuf>,
    /// A second system's output, to compare with the first by a paired bootstrap
    #[arg(conflicts_with = "by")]
    other: Option<PathBuf>,
    /// Score each step of a model, or of the models of a folder, and rank them; repeatable
    #[arg(short, long = "model", value_name = "MODEL", conflicts_with_all = ["system", "by", "errors", "html"])]
    models: Vec<PathBuf>,
    #[command(flatten)]
    encoders: EncoderArgs,
    /// Score the parsers on predicted tags, not on the gold ones
    #[arg(long, conflicts_with = "system")]
    retag: bool,
    /// Score sentences in which several words have HEAD 0, as MaltParser writes them
    #[arg(long)]
    multiple_roots_okay: bool,
    #[command(flatten)]
    reading: InputArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Give LAS for groups of words: by label, tag, sentence length and so on
    #[arg(long, value_name = "GROUPING", value_parser = one_of::<Grouping>())]
    by: Option<Grouping>,
    /// Analyse the errors: scores for all groups, confusions, and the sentences that a second system changes
    #[arg(long, conflicts_with = "by")]
    errors: bool,
    /// Write that analysis as one page, with plots and trees
    #[arg(long, value_name = "FILE", conflicts_with = "by")]
    html: Option<PathBuf>,
    /// The training data, whose words count as known; repeatable
    #[arg(long, value_name = "FILE", conflicts_with = "models")]
    train: Vec<PathBuf>,
    /// How many confusions and sentences to show [default: 10, and 50 sentences on a page]
    #[arg(long, value_name = "N", conflicts_with_all = ["models", "by"])]
    top: Option<u16>,
    /// The number of bootstrap samples
    #[arg(long, value_name = "N", default_value_t = 10_000, requires = "other")]
    samples: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 1, requires = "other")]
    seed: u64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        inputs::check(
            [&self.gold].into_iter().chain(&self.system).chain(&self.other).chain(&self.train),
        )?;
        let page =
            self.html.as_deref().map(|it| Output::create_page(it, self.errors)).transpose()?;
        let analyses = page.is_some() || self.errors || self.by.is_some();
        ensure!(
            analyses || self.train.is_empty() && self.top.is_none(),
            "--train and --top belong to an analysis; add --errors or --html"
        );
        let gold = self.read(&self.gold, "are left out of the attachment scores")?;
        ensure!(!gold.is_empty(), "{}: no sentences to score against", self.gold.display());
        let words = gold.iter().flat_map(Sentence::words);
        if let count @ 1.. = words.filter(|it| it.head().is_some() && it.deprel() == "_").count() {
            let name = self.gold.display();
            Progress::default()
                .warn(format!("{name}: arcs without a DEPREL ({count}) match no label"));
        }
        let read_system = |path| self.read(path, "count as attached wrongly");
        let Some(system) = &self.system else { return print_report(self.rank(&gold)?, self.json) };
        let paths = Vec::from_iter([system].into_iter().chain(&self.other));
        let systems = paths.iter().map(|path| read_system(path)).collect::<Result<Vec<_>>>()?;
        if analyses {
            let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
            let named =
                Vec::from_iter(names.iter().zip(&systems).map(|(name, it)| (&**name, &it[..])));
            let training = self.reading.read_treebanks(&self.train, ReadOptions::default())?;
            let training = Some(&training[..]).filter(|_| !self.train.is_empty());
            if self.analyse(&Analysis::new(&gold, &named, training)?, page)? {
                return Ok(());
            }
        }
        let first = evaluate(&gold, &systems[0])?;
        let Some(other) = systems.get(1) else { return print_report(first, self.json) };
        print_report(first.compare(&evaluate(&gold, other)?, self.samples, self.seed)?, self.json)
    }

    /// Writes what is asked of `analysis`, and says whether that took standard output.
    fn analyse(&self, analysis: &Analysis, page: Option<Output>) -> Result<bool> {
        if let Some(page) = page {
            page.commit_text(&analysis.to_html(self.top.unwrap_or(50).into()))?;
        }
        if let Some(by) = self.by {
            let breakdown = analysis.breakdown(by).context("--by unknown needs --train FILE")?;
            print_report(breakdown, self.json)?;
        } else if self.errors && self.json {
            streams::print_json(analysis)?;
        } else if let (true, Some(top)) = (self.errors, self.top) {
            streams::print(format_args!("{analysis:.*}", top.into()))?;
        } else if self.errors {
            streams::print(analysis)?;
        }
        Ok(self.by.is_some()
            || self.errors
            || self.html.as_deref().is_some_and(streams::is_standard))
    }

    /// Reads a file. If it has words without a head, a warning tells their `effect` on the scores.
    fn read(&self, path: &Path, effect: &str) -> Result<Vec<Sentence>> {
        let multiple_roots_okay = self.multiple_roots_okay;
        let options = ReadOptions { multiple_roots_okay, ..ReadOptions::default() };
        let sentences = self.reading.read_treebank(path, options)?;
        let words = sentences.iter().flat_map(Sentence::words);
        if let count @ 1.. = words.filter(|word| word.head().is_none()).count() {
            let name = path.display();
            Progress::default().warn(format!("{name}: words without a HEAD ({count}) {effect}"));
        }
        if let Some(fault) = sentences.iter().find_map(|sentence| sentence.check_deps().err()) {
            Progress::default().warn(format!(
                "{fault}; ELAS and EULAS count other values as wrong or missing arcs"
            ));
        }
        Ok(sentences)
    }

    fn rank(&self, gold: &[Sentence]) -> Result<Ranking> {
        let (paths, mut ranking) = (expand_folders(&self.models)?, Ranking::default());
        let models: Vec<_> = paths.iter().map(Model::open).collect::<Result<_, _>>()?;
        self.encoders.load(&models)?;
        for (path, model) in paths.iter().zip(models) {
            let name = path.display().to_string();
            ranking.add(&name, &model, gold, self.retag, &Progress::default()).context(name)?;
        }
        Ok(ranking)
    }
}
