//! `dyparse audit`

use std::path::PathBuf;

use dyparse::audit::audit;
use dyparse::io::ReadOptions;

use super::inputs::{self, InputArgs, OnError};
use super::outputs::Output;
use super::progress::Progress;
use super::streams;

/// How many findings a person is shown by default.
const SHOWN: usize = 100;

/// Find the annotations of a treebank that are probably wrong, the likeliest first
#[derive(clap::Args)]
pub struct Args {
    /// The treebank, in one file or several; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print one finding to a line, as JSON
    #[arg(long)]
    json: bool,
    /// Write the findings as one page, with their trees
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Give this many findings [default: 100, and all with --json]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// What to do with a sentence that cannot be read, or whose heads are no tree
    #[arg(long, value_name = "ACTION", default_value = "stop")]
    on_error: OnError,
    /// Take sentences in which several words have HEAD 0
    #[arg(long)]
    multiple_roots_okay: bool,
    #[command(flatten)]
    reading: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        inputs::check(&self.files)?;
        let page = self.html.as_deref().map(|it| Output::create_page(it, self.json)).transpose()?;
        let (skip_errors, progress) = (self.on_error == OnError::Skip, Progress::default());
        let options = ReadOptions {
            skip_errors,
            multiple_roots_okay: self.multiple_roots_okay,
            ..ReadOptions::default()
        };
        let mut treebank = self.reading.read_treebanks(&self.files, options)?;
        // A faulty tree loses its heads and stays, so that the other sentences keep their numbers.
        for sentence in treebank.iter_mut().filter(|_| skip_errors) {
            if let Err(fault) = sentence.check_trees() {
                progress.warn(format!("{fault} (its arcs are skipped)"));
                sentence.words_mut().iter_mut().for_each(|word| word.set_head(None));
            }
        }
        let mut audit = audit(&treebank, &progress)?;
        let count = audit.findings().len();
        for finding in audit.findings().iter().take(self.top.unwrap_or(count)).filter(|_| self.json)
        {
            streams::print(serde_json::to_string(finding)? + "\n")?;
        }
        audit.truncate(self.top.unwrap_or(SHOWN));
        match page {
            Some(page) => page.commit_text(&audit.to_html())?,
            None if !self.json => streams::print(&audit)?,
            None => return Ok(()),
        }
        progress.note(format!("{} of {count} findings are shown", audit.findings().len()));
        Ok(())
    }
}
