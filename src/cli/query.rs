//! `dyparse query`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use dyparse::{
    Binding, Event, InputFormat, Observer, OutputFormat, Program, Query, Result, Sentence, Writer,
};

use super::inputs::{self, InputArgs, OnError};
use super::progress::Progress;
use super::streams::{STDOUT, stdout_error};
use crate::corpus::spreadsheet::escape_formula;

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
    #[command(flatten)]
    reading: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let query = Query::new(&self.goal, self.rules.as_ref().map(Program::named).as_ref())?;
        inputs::check(&self.files)?;
        if self.sentences {
            let mut writer =
                Writer::new(BufWriter::new(io::stdout()), STDOUT, OutputFormat::Conllu);
            self.search(&query, |sentence, _| writer.write(sentence))?;
            return Ok(writer.finish().map(drop)?);
        }
        let mut table = Table(csv::WriterBuilder::new().delimiter(b'\t').from_writer(io::stdout()));
        if self.count {
            let mut counts = BTreeMap::new();
            self.search(&query, |_, answers| {
                answers.iter().for_each(|own| *counts.entry(values(own)).or_insert(0u64) += 1);
                Ok(())
            })?;
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|&(_, count)| Reverse(count));
            table.row(&["count"], query.variables())?;
            counts
                .iter()
                .try_for_each(|(answer, count)| table.row(&[&count.to_string()], answer))?;
        } else {
            table.row(&["place", "sent_id"], query.variables())?;
            self.search(&query, |sentence, answers| {
                let (file, line) = sentence.origin();
                let (place, id) = (format!("{file}:{line}"), sentence.comment("sent_id"));
                answers
                    .iter()
                    .try_for_each(|own| table.row(&[&place, id.unwrap_or("_")], &values(own)))
            })?;
        }
        Ok(table.0.flush().map_err(stdout_error)?)
    }

    /// Hands over each sentence that has answers.
    fn search(
        &self,
        query: &Query,
        mut take: impl FnMut(&Sentence, &[Vec<Binding>]) -> Result<()>,
    ) -> Result<()> {
        let mut literals = query.literals();
        let ask = |sentence| {
            literals.observe(&sentence);
            let answers = query.answers(&sentence)?;
            if answers.is_empty() { Ok(()) } else { take(&sentence, &answers) }
        };
        let (format, progress) = (InputFormat::Conllu, Progress::default());
        self.reading.for_each_sentence(&self.files, format, self.on_error, &progress, ask)?;
        literals.warnings().iter().for_each(|warning| progress.event(Event::Warning(warning)));
        Ok(())
    }
}

fn values(answer: &[Binding]) -> Vec<String> {
    answer.iter().map(Binding::to_string).collect()
}

/// A tab-separated table that pandas, R and spreadsheets read back row for row.
struct Table<W: Write>(csv::Writer<W>);

impl<W: Write> Table<W> {
    fn row(&mut self, leading: &[&str], values: &[String]) -> Result<()> {
        let cells = leading.iter().copied().chain(values.iter().map(String::as_str));
        let cells: Vec<_> = cells.map(escape_formula).collect();
        self.0.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(|error| {
            stdout_error(match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })
        })
    }
}
