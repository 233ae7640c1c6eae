//! `dyparse convert`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use dyparse::io::ReadOptions;
use dyparse::{InputFormat, Sentence};

use super::inputs::StreamArgs;
use super::outputs::OutputArgs;
use super::progress::Progress;

/// The input formats that need no tokenizer.
const FORMATS: [&str; 3] = ["conllu", "horizontal", "vertical"];

/// Change the format of tokenized text, without a model
#[derive(clap::Args)]
pub struct Args {
    /// The input format
    #[arg(long, value_name = "FORMAT", default_value = "conllu")]
    #[arg(value_parser = PossibleValuesParser::new(FORMATS).try_map(|name| name.parse::<InputFormat>()))]
    input: InputFormat,
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Take tags and lemmas from this CoNLL-U file, which tokenizes the same text in any way
    #[arg(long, value_name = "FILE")]
    tags_from: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let read = |path| self.stream.reading.read_treebank(path, ReadOptions::default());
        let tag_source = self.tags_from.as_deref().map(read).transpose()?;
        let mut written = 0;
        self.output.write(&self.stream.files, |files, writer| {
            let write = |mut sentence: Sentence| {
                written += 1;
                if self.input != InputFormat::Conllu || self.output.needs_ids() {
                    sentence.add_missing_comments(written);
                }
                self.output.tidy(&mut sentence);
                writer.write(&sentence)
            };
            let Some(tag_source) = &tag_source else {
                return self.stream.for_each_sentence(files, self.input, write);
            };
            let mut sentences = Vec::new();
            let skipped = self.stream.for_each_sentence(files, self.input, |sentence| {
                sentences.push(sentence);
                Ok(())
            })?;
            let inexact = dyparse::eval::transfer_tags(tag_source, &mut sentences)?;
            Progress::default().note(format!("words without an exact counterpart: {inexact}"));
            sentences.into_iter().try_for_each(write)?;
            Ok(skipped)
        })
    }
}
