//! `dyparse info`

use std::path::PathBuf;

use dyparse::Model;

use super::options::open_model;
use super::streams;

/// Show what a model holds and how it was trained
#[derive(clap::Args)]
pub struct Args {
    /// The model, or `english`
    #[arg(required_unless_present = "lang")]
    model: Option<PathBuf>,
    /// Show the model that `get` has installed for this language or treebank
    #[arg(long, value_name = "LANG", conflicts_with = "model")]
    lang: Option<String>,
    /// Print its grammar and template files too
    #[arg(long)]
    sources: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let model = match &self.model {
            Some(name) => open_model(name)?,
            None => Model::installed(&self.lang.unwrap_or_default(), &[])?,
        };
        streams::print(&model)?;
        for (name, text) in model.sources().into_iter().filter(|_| self.sources) {
            streams::print(format_args!("\n% ---- {name}\n{text}"))?;
        }
        Ok(())
    }
}
