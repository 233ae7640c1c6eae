//! `dyparse eval`

use std::fmt::Display;
use std::path::{Path, PathBuf};

use dyparse::{Event, Grouping, Observer, Sentence, evaluate, evaluate_by};

use super::progress::Progress;
use super::{one_of, streams};

/// Score CoNLL-U against a gold standard, or compare two systems
#[derive(clap::Args)]
pub struct Args {
    /// The gold standard
    gold: PathBuf,
    /// A system's output for the same text; `-` is standard input
    system: PathBuf,
    /// A second system's output, to compare with the first by a paired bootstrap
    #[arg(conflicts_with = "by")]
    other: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Give LAS for each label, sentence length or distance to the head
    #[arg(long, value_name = "GROUPING", value_parser = one_of::<Grouping>(Grouping::NAMES))]
    by: Option<Grouping>,
    /// The number of bootstrap samples
    #[arg(long, value_name = "N", default_value_t = 10_000, requires = "other")]
    samples: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 1, requires = "other")]
    seed: u64,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let gold = read(&self.gold, "are left out of the attachment scores")?;
        anyhow::ensure!(!gold.is_empty(), "{}: no sentences to score against", self.gold.display());
        let read_system = |path| read(path, "count as attached wrongly");
        let system = read_system(&self.system)?;
        match (&self.other, self.by) {
            (Some(other), _) => {
                let (a, b) = (evaluate(&gold, &system)?, evaluate(&gold, &read_system(other)?)?);
                self.print(a.compare(&b, self.samples, self.seed)?)
            }
            (None, Some(grouping)) => self.print(evaluate_by(&gold, &system, grouping)?),
            (None, None) => self.print(evaluate(&gold, &system)?),
        }
    }

    fn print(&self, report: impl Display + serde::Serialize) -> anyhow::Result<()> {
        streams::print_report(report, self.json)
    }
}

/// Reads a file, and warns of what becomes of its words without a head.
fn read(path: &Path, fate: &str) -> dyparse::Result<Vec<Sentence>> {
    let progress = Progress::default();
    let sentences = streams::read_treebank(path, &progress)?;
    let words = sentences.iter().flat_map(Sentence::words);
    if let count @ 1.. = words.filter(|word| word.head().is_none()).count() {
        let warning = format!("{}: words without a HEAD ({count}) {fate}", path.display());
        progress.event(Event::Warning(&warning));
    }
    Ok(sentences)
}
