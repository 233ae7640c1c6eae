//! `dyparse parse`

use std::path::PathBuf;
use std::time::Instant;

use dyparse::{Annotator, Event, InputFormat, Observer, ParseOptions, Step, Summary};

use super::inputs::{self, Input, InputArgs, OnError};
use super::models::ModelArgs;
use super::one_of;
use super::outputs::OutputArgs;
use super::progress::Progress;
use crate::corpus::check_any_read;

/// Annotate raw text or CoNLL-U
#[derive(clap::Args)]
pub struct Args {
    /// The files to read, compressed or not; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    models: ModelArgs,
    /// The input format [default: conllu if the name or the first lines show it, otherwise text]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<InputFormat>())]
    input: Option<InputFormat>,
    #[command(flatten)]
    reading: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Run only these steps
    #[arg(long, value_name = "STEP,...", value_delimiter = ',', value_parser = one_of::<Step>())]
    only: Option<Vec<Step>>,
    /// Predict all tags and lemmas anew
    #[arg(long)]
    retag: bool,
    /// Keep the given heads and labels, and complete the tree
    #[arg(long)]
    keep_arcs: bool,
    /// Keep DEPS and empty nodes beside the new tree, which they may contradict
    #[arg(long, conflicts_with = "drop_enhanced")]
    keep_enhanced: bool,
    /// Write up to N distinct trees for each sentence
    #[arg(long, value_name = "N")]
    k_best: Option<usize>,
    /// Write the probability that each head is right, as Confidence in MISC
    #[arg(long)]
    confidence: bool,
    /// Keep the tokenizer's sentences, although the model segments jointly with parsing
    #[arg(long)]
    no_joint: bool,
    /// Write each token's offsets in the raw text, in code points
    #[arg(long)]
    ranges: bool,
    /// Record only SpaceAfter=No of the raw text's spacing
    #[arg(long)]
    normalized_spaces: bool,
    /// The width of the beam [default: the model's]
    #[arg(long, value_name = "N")]
    beam: Option<usize>,
    /// Drop items this far behind the best; `inf` keeps the beam full [default: the model's]
    #[arg(long, value_name = "SCORE")]
    threshold: Option<f32>,
    /// Do not merge equal items, to measure what merging gains
    #[arg(long)]
    no_merge: bool,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// What to do with a sentence that cannot be read
    #[arg(long, value_name = "ACTION", default_value = "stop")]
    on_error: OnError,
    /// Report speed, items, merges and score-table hits on standard error
    #[arg(long)]
    stats: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let annotator = Annotator::blend(&self.models.load()?, self.options())?;
        let (progress, mut summary, start) =
            (Progress::default(), Summary::default(), Instant::now());
        self.output.write(&self.files, |files, writer| {
            let (skipped, format) = (summary.skipped, writer.format());
            for path in files {
                let (Input { text, name }, layout) =
                    self.reading.open_for(&annotator, path, self.input)?;
                let render = |mut sentence| {
                    self.output.tidy(&mut sentence);
                    format.render(&sentence)
                };
                let write = |rendered| writer.write_rendered(&rendered);
                let before = summary.clone();
                annotator.stream(text, &name, layout, &mut summary, &progress, render, write)?;
                check_any_read(
                    &name,
                    summary.sentences - before.sentences,
                    summary.skipped - before.skipped,
                )?;
            }
            Ok(summary.skipped - skipped)
        })?;
        summary.warn_of_completed(&progress);
        inputs::report_skipped(summary.skipped, &progress);
        if self.stats {
            progress.event(Event::Note(&statistics(&summary, start.elapsed().as_secs_f64())));
        }
        Ok(())
    }

    fn options(&self) -> ParseOptions {
        ParseOptions {
            only: self.only.clone(),
            retag: self.retag,
            keep_arcs: self.keep_arcs,
            k_best: self.k_best,
            confidence: self.confidence,
            beam: self.beam,
            threshold: self.threshold,
            no_merge: self.no_merge,
            no_joint: self.no_joint,
            ranges: self.ranges,
            normalized_spaces: self.normalized_spaces,
            drop_enhanced: self.output.drop_enhanced,
            keep_enhanced: self.keep_enhanced,
            check_language: self.models.models.is_empty(),
            skip_errors: self.on_error == OnError::Skip,
            threads: self.threads,
        }
    }
}

fn statistics(summary: &Summary, seconds: f64) -> String {
    let (search, words) = (&summary.search, summary.words);
    let mut lines = vec![
        format!("sentences         {}", summary.sentences),
        format!("words             {words}"),
        format!("words a second    {:.0}", words as f64 / seconds),
    ];
    if search.steps > 0 {
        let hits = 100.0 * search.score_hits as f64 / search.score_lookups.max(1) as f64;
        lines.extend([
            format!(
                "items             {} ({:.2} a step)",
                search.items,
                search.items as f64 / search.steps as f64
            ),
            format!("merges            {}", search.merges),
            format!(
                "score-table hits  {} of {} ({hits:.1}%)",
                search.score_hits, search.score_lookups
            ),
            format!("model score       {:.1}", search.model_score),
        ]);
    }
    lines.join("\n")
}
