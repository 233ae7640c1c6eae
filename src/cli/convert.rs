//! `dyparse convert`

use std::path::PathBuf;

use dyparse::{Event, InputFormat, Observer, Reader, Sentence};

use super::one_of;
use super::progress::Progress;
use super::streams::{self, OnError, OutputArgs};

/// Change the format of tokenized text, without a model
#[derive(clap::Args)]
pub struct Args {
    /// The files to read, gzipped or not; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// The input format
    #[arg(long, value_name = "FORMAT", default_value = "conllu")]
    #[arg(value_parser = one_of::<InputFormat>(&["conllu", "horizontal", "vertical"]))]
    input: InputFormat,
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
        let mut writer = self.output.writer()?;
        if let Some(path) = &self.tags_from {
            let mut sentences = Vec::new();
            self.read(&progress, |sentence| {
                sentences.push(sentence);
                Ok(())
            })?;
            let source = streams::read_treebank(path, &progress)?;
            let inexact = dyparse::transfer_tags(&source, &mut sentences)?;
            progress.event(Event::Note(&format!("words without an exact counterpart: {inexact}")));
            for (sentence, number) in sentences.into_iter().zip(1..) {
                writer.write(&self.tidy(sentence, number))?;
            }
        } else {
            let mut number = 0;
            self.read(&progress, |sentence| {
                number += 1;
                writer.write(&self.tidy(sentence, number))
            })?;
        }
        Ok(writer.finish()?.commit()?)
    }

    fn read(
        &self,
        progress: &Progress,
        mut take: impl FnMut(Sentence) -> dyparse::Result<()>,
    ) -> dyparse::Result<()> {
        for path in &self.files {
            let (input, name) = streams::open(path)?;
            for sentence in Reader::new(input, &name, self.input, progress)? {
                self.on_error.sift(sentence, progress)?.map_or(Ok(()), &mut take)?;
            }
        }
        Ok(())
    }

    fn tidy(&self, mut sentence: Sentence, number: usize) -> Sentence {
        if self.input != InputFormat::Conllu {
            sentence.add_missing_comments(number);
        }
        self.output.tidy(&mut sentence);
        sentence
    }
}
