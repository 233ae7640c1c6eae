//! `dyparse parse`

use std::time::Instant;

use dyparse::inspect::Statistics;
use dyparse::{Annotator, ParseOptions, Step, Summary};

use super::inputs::{Input, OnError, StreamArgs, is_interactive};
use super::options::{AnnotatorArgs, one_of};
use super::outputs::OutputArgs;
use super::progress::Progress;
use crate::corpus::check_any_read;

/// Annotate raw text, documents or CoNLL-U
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    annotator: AnnotatorArgs,
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Run only these steps
    #[arg(long, value_name = "STEP,...", value_delimiter = ',', value_parser = one_of::<Step>())]
    only: Option<Vec<Step>>,
    /// Keep the given heads and labels, and complete the tree
    #[arg(long)]
    keep_arcs: bool,
    /// Complete a half-annotated file: fill each column that is `_`, and keep all that is given
    #[arg(long, conflicts_with = "retag")]
    fill: bool,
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
    /// Do not merge equal items, to measure what merging gains
    #[arg(long)]
    no_merge: bool,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Report speed, items, merges, score-table hits and skipped templates on standard error
    #[arg(long)]
    stats: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let models = self.annotator.load_models()?;
        if self.only.as_deref() != Some(&[Step::Tokenizer]) {
            self.annotator.encoders.load(&models)?;
        }
        let annotator = Annotator::blend(&models, self.options())?;
        let (progress, mut summary) = (Progress::default(), Summary::default());
        let (start, mut has_documents) = (Instant::now(), false);
        self.output.write(&self.stream.files, |files, writer| {
            let (skipped_before, output_format) = (summary.skipped, writer.format());
            for path in files {
                let (Input { text, name }, format) =
                    self.stream.reading.open_for(&annotator, path, self.annotator.input)?;
                has_documents |= format.is_document();
                let render = |mut sentence| {
                    self.output.tidy(&mut sentence);
                    output_format.render(&sentence)
                };
                let is_awaited = format.is_interactive() && is_interactive(path);
                let write = |rendered| {
                    writer.write_rendered(&rendered)?;
                    if is_awaited { writer.flush() } else { Ok(()) }
                };
                let Summary { sentences, skipped, .. } = summary;
                annotator.stream(text, &name, format, &mut summary, &progress, render, write)?;
                check_any_read(&name, summary.sentences - sentences, summary.skipped - skipped)?;
            }
            Ok(summary.skipped - skipped_before)
        })?;
        summary.warn_of_completed(&progress);
        progress.warn_of_skipped(
            summary.skipped,
            if has_documents { "records or sentences" } else { "sentences" },
        );
        if self.stats {
            print_statistics(&summary, start.elapsed().as_secs_f64(), &progress);
        }
        Ok(())
    }

    fn options(&self) -> ParseOptions {
        ParseOptions {
            only: self.only.clone(),
            keep_arcs: self.keep_arcs,
            fill: self.fill,
            k_best: self.k_best,
            confidence: self.confidence,
            no_merge: self.no_merge,
            no_joint: self.no_joint,
            ranges: self.ranges,
            normalized_spaces: self.normalized_spaces,
            drop_enhanced: self.output.drop_enhanced,
            keep_enhanced: self.keep_enhanced,
            skip_errors: self.stream.on_error == OnError::Skip,
            threads: self.threads,
            interactive: self.stream.files.iter().any(|path| is_interactive(path)),
            ..self.annotator.options()
        }
    }
}

fn print_statistics(summary: &Summary, seconds: f64, progress: &Progress) {
    let Statistics {
        steps,
        items,
        merges,
        score_hits,
        score_lookups,
        templates,
        skipped_templates,
        ..
    } = summary.search;
    progress.note(format!("sentences         {}", summary.sentences));
    progress.note(format!("words             {}", summary.words));
    progress.note(format!("words a second    {:.0}", summary.words as f64 / seconds));
    if steps > 0 {
        let items_per_step = items as f64 / steps as f64;
        let hit_rate = 100.0 * score_hits as f64 / score_lookups.max(1) as f64;
        progress.note(format!("items             {items} ({items_per_step:.2} a step)"));
        progress.note(format!("merges            {merges}"));
        progress
            .note(format!("score-table hits  {score_hits} of {score_lookups} ({hit_rate:.1}%)"));
        let skip_rate = 100.0 * skipped_templates as f64 / templates.max(1) as f64;
        progress.note(format!(
            "skipped templates {skipped_templates} of {templates} ({skip_rate:.1}%)"
        ));
        progress.note(format!("model score       {:.1}", summary.search.model_score));
    }
}
