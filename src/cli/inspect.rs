//! `dyparse trace` and `dyparse explain`

use std::path::PathBuf;

use anyhow::Context;
use dyparse::{Annotator, ParseOptions, Sentence, Step, Summary};

use super::inputs::{Input, InputArgs};
use super::options::AnnotatorArgs;
use super::progress::Progress;
use super::streams;

/// Show the beam step by step, and where it loses the gold derivation
#[derive(clap::Args)]
pub struct Trace {
    #[command(flatten)]
    sentence: SentenceArgs,
}

/// Show which templates and values decide an arc
#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    sentence: SentenceArgs,
    /// The ID of the dependent [default: each word in turn]
    #[arg(short, long, value_name = "ID")]
    word: Option<usize>,
    /// How many features to list
    #[arg(long, value_name = "N", default_value_t = 12)]
    top: u16,
}

/// One sentence, and how to parse it.
#[derive(clap::Args)]
struct SentenceArgs {
    /// The file to read; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    annotator: AnnotatorArgs,
    /// The sentence: its sent_id, or else its number from 1
    #[arg(short, long, value_name = "ID|N")]
    sentence: Option<String>,
    #[command(flatten)]
    reading: InputArgs,
}

impl SentenceArgs {
    /// The annotator, and the chosen sentence, which is tokenized but not yet tagged or parsed.
    fn open(&self) -> anyhow::Result<(Annotator, Sentence)> {
        let (models, mut options) = (self.annotator.load_models()?, self.annotator.options());
        self.annotator.encoders.load(&models)?;
        // The language is checked on the whole input, not on the one sentence.
        let check_language = std::mem::take(&mut options.check_language);
        let fields = options.fields.clone();
        let annotator = Annotator::blend(&models, options)?;
        let (Input { text, name }, format) =
            self.reading.open_for(&annotator, &self.file, self.annotator.input)?;

        let only = models[0].steps().into_iter().filter(|&step| step == Step::Tokenizer).collect();
        let options =
            ParseOptions { only: Some(only), check_language, fields, ..ParseOptions::default() };
        let tokenizer = Annotator::blend(&models, options)?;
        let (mut by_id, mut by_number, mut count) = (None, None, 0);
        let wanted = self.sentence.as_deref().unwrap_or("1");
        let choose = |sentence: Sentence| {
            count += 1;
            if self.sentence.is_some() && sentence.comment("sent_id") == Some(wanted) {
                by_id.get_or_insert(sentence);
            } else if wanted.parse() == Ok(count) {
                by_number = Some(sentence);
            }
            Ok(())
        };
        let (summary, progress) = (&mut Summary::default(), Progress::default());
        tokenizer.stream(text, &name, format, summary, &progress, |sentence| sentence, choose)?;
        let missing = || format!("{name} has no sentence {wanted} among its {count}");
        Ok((annotator, by_id.or(by_number).with_context(missing)?))
    }
}

impl Trace {
    pub fn run(self) -> anyhow::Result<()> {
        let (annotator, sentence) = self.sentence.open()?;
        streams::print(annotator.trace(&sentence)?)
    }
}

impl Explain {
    pub fn run(self) -> anyhow::Result<()> {
        let (annotator, sentence) = self.sentence.open()?;
        let words = self.word.map_or(1..=sentence.words().len(), |word| word..=word);
        for (index, word) in words.enumerate() {
            let explanation = annotator.explain(&sentence, word, self.top.into())?;
            streams::print(format_args!("{}{explanation}", if index == 0 { "" } else { "\n" }))?;
        }
        Ok(())
    }
}
