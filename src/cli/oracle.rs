//! `dyparse oracle`

use std::path::PathBuf;

use dyparse::{Grammar, Program};

use super::inputs::InputArgs;
use super::progress::Progress;
use super::streams;

/// Count the trees of a treebank that a grammar derives, and list the others
#[derive(clap::Args)]
pub struct Args {
    /// The treebank; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The transition system: a shipped name or a .rules file
    #[arg(long, value_name = "NAME|FILE", default_value = Grammar::DEFAULT)]
    grammar: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let grammar = Grammar::load(&Program::named(self.grammar))?;
        let treebank = self.reading.read_treebanks(&self.files, Default::default())?;
        streams::print_report(grammar.coverage_with(&treebank, &Progress::default())?, self.json)
    }
}
