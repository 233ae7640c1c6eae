//! `dyparse trace` and `dyparse explain`

use std::path::PathBuf;

use dyparse::{Annotator, InputFormat, ParseOptions, Sentence, Step, Summary};

use super::inputs::{Input, InputArgs};
use super::models::ModelArgs;
use super::progress::Progress;
use super::{one_of, streams};

/// Show the beam step by step, and where it loses the gold derivation
#[derive(clap::Args)]
pub struct Trace {
    #[command(flatten)]
    subject: Subject,
}

/// Show which templates and values decide an arc
#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    subject: Subject,
    /// The ID of the dependent [default: each word in turn]
    #[arg(short, long, value_name = "ID")]
    word: Option<usize>,
    /// How many features to list
    #[arg(long, value_name = "N", default_value_t = 12)]
    top: u16,
}

/// One sentence, and how to parse it.
#[derive(clap::Args)]
struct Subject {
    /// The file to read; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    models: ModelArgs,
    /// The sentence: its sent_id, or else its number from 1
    #[arg(short, long, value_name = "ID|N")]
    sentence: Option<String>,
    /// The input format [default: conllu if the name or the first lines show it, otherwise text]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<InputFormat>())]
    input: Option<InputFormat>,
    #[command(flatten)]
    reading: InputArgs,
    /// Predict all tags and lemmas anew
    #[arg(long)]
    retag: bool,
    /// The width of the beam [default: the model's]
    #[arg(long, value_name = "N")]
    beam: Option<usize>,
    /// Drop items this far behind the best; `inf` keeps the beam full [default: the model's]
    #[arg(long, value_name = "SCORE")]
    threshold: Option<f32>,
}

impl Subject {
    fn open(&self) -> anyhow::Result<(Annotator, Sentence)> {
        let (models, mut options) = (self.models.load()?, ParseOptions::default());
        (options.retag, options.beam, options.threshold) = (self.retag, self.beam, self.threshold);
        let annotator = Annotator::blend(&models, options)?;

        let only = models[0].steps().into_iter().filter(|&step| step == Step::Tokenizer).collect();
        let check_language = self.models.models.is_empty();
        let options = ParseOptions { only: Some(only), check_language, ..ParseOptions::default() };
        let (Input { text: input, name }, format) =
            self.reading.open_for(&annotator, &self.file, self.input)?;
        let (mut named, mut numbered, mut count) = (None, None, 0);
        let wanted = self.sentence.as_deref();
        let choose = |sentence: Sentence| {
            count += 1;
            if wanted.is_some() && sentence.comment("sent_id") == wanted {
                named.get_or_insert(sentence);
            } else if wanted.unwrap_or("1").parse() == Ok(count) {
                numbered = Some(sentence);
            }
            Ok(())
        };
        let (summary, progress) = (&mut Summary::default(), Progress::default());
        Annotator::blend(&models, options)?.stream(
            input,
            &name,
            format,
            summary,
            &progress,
            |s| s,
            choose,
        )?;
        match named.or(numbered) {
            Some(sentence) => Ok((annotator, sentence)),
            None => {
                anyhow::bail!("{name} has no sentence {} among its {count}", wanted.unwrap_or("1"))
            }
        }
    }
}

impl Trace {
    pub fn run(self) -> anyhow::Result<()> {
        let (annotator, sentence) = self.subject.open()?;
        Ok(streams::print(annotator.trace(&sentence)?)?)
    }
}

impl Explain {
    pub fn run(self) -> anyhow::Result<()> {
        let (annotator, sentence) = self.subject.open()?;
        let words = self.word.map_or(1..=sentence.words().len(), |word| word..=word);
        for (word, gap) in words.zip(std::iter::once("").chain(std::iter::repeat("\n"))) {
            streams::print(format_args!(
                "{gap}{}",
                annotator.explain(&sentence, word, self.top.into())?
            ))?;
        }
        Ok(())
    }
}
