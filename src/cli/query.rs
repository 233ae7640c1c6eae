//! `dyparse query`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufWriter};

use dyparse::{Binding, InputFormat, OutputFormat, Program, Query, Result, Sentence, Writer};

use super::inputs::{self, StreamArgs};
use super::progress::Progress;
use super::streams::{STDOUT, stdout_error};
use crate::corpus::spreadsheet::RowWriter;

/// Search a treebank with a logic goal
#[derive(clap::Args)]
pub struct Args {
    /// What to ask of each tree, such as "arc(_, nsubj, W), lemma(W, L)"
    goal: String,
    /// Predicates for the goal to call: a .rules file or a shipped grammar
    #[arg(long, value_name = "NAME|FILE")]
    rules: Option<String>,
    /// Print each distinct answer once with its count, the most frequent first
    #[arg(long)]
    count: bool,
    /// Print the sentences that have an answer, as CoNLL-U
    #[arg(long, conflicts_with = "count")]
    sentences: bool,
    #[command(flatten)]
    stream: StreamArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let query = Query::new(&self.goal, self.rules.as_ref().map(Program::named).as_ref())?;
        inputs::check(&self.stream.files)?;
        if self.sentences {
            let mut writer =
                Writer::new(BufWriter::new(io::stdout()), STDOUT, OutputFormat::Conllu);
            self.search(&query, |sentence, _| writer.write(sentence))?;
            return Ok(writer.finish().map(drop)?);
        }
        let mut table = RowWriter::new(io::stdout(), b'\t');
        let mut row = |leading: &[&str], values: &[String]| {
            let cells = leading.iter().copied().chain(values.iter().map(String::as_str));
            table.write(cells).map_err(stdout_error)
        };
        if self.count {
            let mut counts = BTreeMap::<_, u64>::new();
            self.search(&query, |_, answers| {
                answers.iter().for_each(|answer| *counts.entry(values(answer)).or_default() += 1);
                Ok(())
            })?;
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|&(_, count)| Reverse(count));
            row(&["count"], query.variables())?;
            for (answer, count) in counts {
                row(&[&count.to_string()], &answer)?;
            }
        } else {
            row(&["place", "sent_id"], query.variables())?;
            self.search(&query, |sentence, answers| {
                let (file, line) = sentence.origin();
                let leading =
                    [&format!("{file}:{line}"), sentence.comment("sent_id").unwrap_or("_")];
                answers.iter().try_for_each(|answer| row(&leading, &values(answer)))
            })?;
        }
        Ok(table.finish().map(drop).map_err(stdout_error)?)
    }

    /// Calls `visit` for each sentence that has answers.
    fn search(
        &self,
        query: &Query,
        mut visit: impl FnMut(&Sentence, &[Vec<Binding>]) -> Result<()>,
    ) -> anyhow::Result<()> {
        let mut literals = query.literals();
        self.stream.for_each_sentence(&self.stream.files, InputFormat::Conllu, |sentence| {
            literals.observe(&sentence);
            let answers = query.answers(&sentence)?;
            if answers.is_empty() { Ok(()) } else { visit(&sentence, &answers) }
        })?;
        literals.warnings().iter().for_each(|warning| Progress::default().warn(warning));
        Ok(())
    }
}

fn values(answer: &[Binding]) -> Vec<String> {
    answer.iter().map(Binding::to_string).collect()
}
