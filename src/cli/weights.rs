//! `dyparse weights`

use std::path::PathBuf;

use anyhow::ensure;
use dyparse::io::ReadOptions;
use dyparse::{Annotator, Model, ParseOptions};

use super::inputs::{self, InputArgs};
use super::options::EncoderArgs;
use super::progress::Progress;
use super::streams;

/// Show what a parser has learned: the features of each template, their weight, and the strongest in words
#[derive(clap::Args)]
pub struct Args {
    /// CoNLL-U in which to find the features, ideally the training data
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The model, or `english`
    #[arg(short, long, value_name = "MODEL", default_value = "english")]
    model: PathBuf,
    #[command(flatten)]
    encoders: EncoderArgs,
    /// Show the parser of enhanced graphs, in place of the parser of trees
    #[arg(long)]
    graph: bool,
    /// Show only the templates in which this text occurs
    #[arg(long, value_name = "TEXT")]
    template: Option<String>,
    /// How many of each template's strongest features to list
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: u16,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        inputs::check(&self.files)?;
        let model = Model::open(&self.model)?;
        self.encoders.load([&model])?;
        let sentences = self.reading.read_treebanks(&self.files, ReadOptions::default())?;
        ensure!(!sentences.is_empty(), "there are no sentences in which to find features");
        let annotator = Annotator::new(&model, ParseOptions::default())?;
        let view = if self.graph { Annotator::graph_weights } else { Annotator::template_weights };
        let mut weights = view(&annotator, &sentences, self.top.into(), &Progress::default())?;
        if let Some(text) = &self.template {
            weights.retain(text);
            ensure!(!weights.is_empty(), "no template of the parser holds `{text}`");
        }
        streams::print_report(weights, self.json)
    }
}
