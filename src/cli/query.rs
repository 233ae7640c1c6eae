//! `dyparse query`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use dyparse::{Binding, InputFormat, OutputFormat, Program, Query, Reader, Sentence, Writer};

use super::progress::Progress;
use super::streams::{self, OnError};

/// Search a treebank with a logic goal
#[derive(clap::Args)]
pub struct Args {
    /// What to ask of each tree, such as "arc(_, nsubj, W), lemma(W, L)"
    goal: String,
    /// The treebank; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Predicates for the goal to call: a .rules file or a shipped grammar
    #[arg(long, value_name = "NAME|FILE")]
    rules: Option<String>,
    /// Print each distinct answer once with its count, the most frequent first
    #[arg(long)]
    count: bool,
    /// Print the sentences that have an answer, as CoNLL-U
    #[arg(long, conflicts_with = "count")]
    sentences: bool,
    /// What to do with a sentence that cannot be read
    #[arg(long, value_name = "ACTION", default_value = "stop")]
    on_error: OnError,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let query = Query::new(&self.goal, self.rules.as_ref().map(Program::named).as_ref())?;
        let mut out = BufWriter::new(io::stdout().lock());
        if self.sentences {
            let mut writer = Writer::new(&mut out, streams::STDOUT, OutputFormat::Conllu);
            self.search(&query, |sentence, _| Ok(writer.write(sentence)?))?;
            writer.finish()?;
        } else if self.count {
            let mut counts = BTreeMap::new();
            self.search(&query, |_, answers| {
                answers.iter().for_each(|own| *counts.entry(columns(own)).or_insert(0u64) += 1);
                Ok(())
            })?;
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|&(_, count)| Reverse(count));
            writeln!(out, "count{}", columns(query.variables()))?;
            counts.iter().try_for_each(|(answer, count)| writeln!(out, "{count}{answer}"))?;
        } else {
            writeln!(out, "place\tsent_id{}", columns(query.variables()))?;
            self.search(&query, |sentence, answers| {
                let (file, line) = sentence.origin();
                let id = sentence.comment("sent_id").unwrap_or("_").replace('\t', " ");
                let write = |own: &Vec<_>| writeln!(out, "{file}:{line}\t{id}{}", columns(own));
                Ok(answers.iter().try_for_each(write)?)
            })?;
        }
        Ok(out.flush()?)
    }

    /// Hands over each sentence that has answers.
    fn search(
        &self,
        query: &Query,
        mut take: impl FnMut(&Sentence, &[Vec<Binding>]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let progress = Progress::default();
        for path in &self.files {
            let (input, name) = streams::open(path)?;
            for sentence in Reader::new(input, &name, InputFormat::Conllu, &progress)? {
                let answered = sentence.and_then(|own| Ok((query.answers(&own)?, own)));
                match self.on_error.sift(answered, &progress)? {
                    Some((answers, sentence)) if !answers.is_empty() => take(&sentence, &answers)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// Each value with a tab before it.
fn columns(values: &[impl ToString]) -> String {
    values.iter().flat_map(|value| ["\t".to_owned(), value.to_string()]).collect()
}
