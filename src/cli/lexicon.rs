//! `dyparse lexicon`

use std::path::PathBuf;

use super::inputs;
use super::outputs::Output;
use super::progress::Progress;

/// Merge treebanks and lexicons into one table, or carry them over to a related language
#[derive(clap::Args)]
pub struct Args {
    /// CoNLL-U files, tables of FORM, LEMMA, UPOS and FEATS, or lexicons in the formats of
    /// Apertium, Lefff, UDLexicons and UniMorph
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Translate through this file, which has a word and its translation on each line
    #[arg(long, value_name = "FILE")]
    word_list: Option<PathBuf>,
    /// Write to this file, which is replaced only on success; .gz, .bz2 and .xz compress
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let output = Output::create_table(self.out.as_deref().unwrap_or("-".as_ref()))?;
        inputs::check(self.files.iter().chain(&self.word_list))?;
        let word_list = self.word_list.as_deref();
        let table = dyparse::io::lexicon_table(&self.files, word_list, &Progress::default())?;
        output.commit_text(&table)
    }
}
