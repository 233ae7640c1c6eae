//! `dyparse convert`

use std::path::PathBuf;

use dyparse::io::ReadOptions;
use dyparse::{Event, InputFormat, Observer, Sentence, Writer};

use super::inputs::{InputArgs, OnError};
use super::one_of_these;
use super::outputs::{Output, OutputArgs};
use super::progress::Progress;

/// Change the format of tokenized text, without a model
#[derive(clap::Args)]
pub struct Args {
    /// The files to read, compressed or not; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// The input format
    #[arg(long, value_name = "FORMAT", default_value = "conllu")]
    #[arg(value_parser = one_of_these::<InputFormat>(&["conllu", "horizontal", "vertical"]))]
    input: InputFormat,
    #[command(flatten)]
    reading: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Take tags and lemmas from this CoNLL-U file, which tokenizes the same text in any way
    #[arg(long, value_name = "FILE")]
    tags_from: Option<PathBuf>,
    /// What to do with a sentence that cannot be read
    #[arg(long, value_name = "ACTION", default_value = "stop")]
    on_error: OnError,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let progress = Progress::default();
        let read = |path| self.reading.read_treebank(path, ReadOptions::default(), &progress);
        let source = self.tags_from.as_deref().map(read).transpose()?;
        let mut number = 0;
        self.output.write(&self.files, |files, writer| {
            self.convert(files, source.as_deref(), writer, &mut number, &progress)
        })
    }

    /// Returns how many sentences were skipped. `number` counts those of the whole run.
    fn convert(
        &self,
        files: &[PathBuf],
        tag_source: Option<&[Sentence]>,
        writer: &mut Writer<Output>,
        number: &mut usize,
        progress: &Progress,
    ) -> anyhow::Result<usize> {
        let mut write = |sentence| {
            *number += 1;
            writer.write(&self.tidy(sentence, *number))
        };
        let read = |take: &mut dyn FnMut(Sentence) -> dyparse::Result<()>| {
            self.reading.for_each_sentence(files, self.input, self.on_error, progress, take)
        };
        let Some(source) = tag_source else { return Ok(read(&mut write)?) };
        let mut sentences = Vec::new();
        let skipped = read(&mut |sentence| {
            sentences.push(sentence);
            Ok(())
        })?;
        let inexact = dyparse::eval::transfer_tags(source, &mut sentences)?;
        progress.event(Event::Note(&format!("words without an exact counterpart: {inexact}")));
        sentences.into_iter().try_for_each(write)?;
        Ok(skipped)
    }

    fn tidy(&self, mut sentence: Sentence, number: usize) -> Sentence {
        if self.input != InputFormat::Conllu {
            sentence.add_missing_comments(number);
        }
        self.output.tidy(&mut sentence);
        sentence
    }
}
