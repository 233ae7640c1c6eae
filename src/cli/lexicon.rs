//! `dyparse lexicon`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use dyparse::OutputFile;

use super::progress::Progress;
use super::streams;

/// Merge treebanks and lexicons into one table, or carry them over to a related language
#[derive(clap::Args)]
pub struct Args {
    /// CoNLL-U files, or tables of FORM, LEMMA, UPOS and FEATS
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Translate through this file, which has a word and its translation on each line
    #[arg(long, value_name = "FILE")]
    word_list: Option<PathBuf>,
    /// Write to this file, which is replaced only on success; `.gz` compresses
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let word_list = self.word_list.as_deref();
        let table = dyparse::lexicon_table(&self.files, word_list, &Progress::default())?;
        let Some(path) = &self.out else { return Ok(streams::print(table)?) };
        let mut file = OutputFile::create(path)?;
        file.write_all(table.as_bytes()).with_context(|| path.display().to_string())?;
        Ok(file.commit()?)
    }
}
