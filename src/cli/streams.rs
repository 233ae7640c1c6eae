//! Where commands read and write, and the options that say so.

use std::fmt::Display;
use std::io::{self, BufRead, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};

use dyparse::{Annotator, Error, Event, InputFormat, Observer, OutputFile, OutputFormat};
use dyparse::{Reader, Result, Sentence, Writer};

use super::one_of;

pub const STDOUT: &str = "<stdout>";

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// The format of a file by its name, or of standard input by what the model can read.
pub fn guess(path: &Path, annotator: &Annotator) -> InputFormat {
    if is_standard(path) { annotator.default_input() } else { InputFormat::guess(path) }
}

/// Fails if writing `output` would destroy one of `inputs`.
pub fn protect<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    let same =
        inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target));
    anyhow::ensure!(!same, "{} is an input, so it cannot be the output", output.display());
    Ok(())
}

/// The stream and the name of a file, or of standard input for `-`.
pub fn open(path: &Path) -> Result<(Box<dyn BufRead + Send>, String)> {
    if is_standard(path) {
        return Ok((dyparse::decompress(io::stdin(), "<stdin>")?, "<stdin>".to_owned()));
    }
    Ok((dyparse::open_input(path)?, path.display().to_string()))
}

/// All the sentences of a CoNLL-U file, or of standard input for `-`.
pub fn read_treebank(path: &Path, observer: &dyn Observer) -> Result<Vec<Sentence>> {
    let (input, name) = open(path)?;
    Reader::new(input, &name, InputFormat::Conllu, observer)?.collect()
}

/// The sentences of several CoNLL-U files, none of which may be empty.
pub fn read_treebanks(paths: &[PathBuf], observer: &dyn Observer) -> anyhow::Result<Vec<Sentence>> {
    let mut all = Vec::new();
    for path in paths {
        let sentences = read_treebank(path, observer)?;
        anyhow::ensure!(!sentences.is_empty(), "{} holds no sentence", path.display());
        all.extend(sentences);
    }
    Ok(all)
}

/// Writes a report to standard output, as text or as JSON.
pub fn print_report(report: impl Display + serde::Serialize, json: bool) -> anyhow::Result<()> {
    Ok(if json { print(serde_json::to_string_pretty(&report)? + "\n") } else { print(report) }?)
}

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = write!(stdout, "{text}").and_then(|()| stdout.flush());
    written.map_err(|cause| Error::Io { file: STDOUT.to_owned(), cause })
}

/// What to do with a sentence that cannot be read.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OnError {
    /// Fail
    Stop,
    /// Report it and go on
    Skip,
}

impl OnError {
    /// The value, or `None` after reporting a fault of the input that is to be skipped.
    pub fn sift<T>(self, result: Result<T>, observer: &dyn Observer) -> Result<Option<T>> {
        match result {
            Err(error @ Error::Input { .. }) if self == Self::Skip => {
                observer.event(Event::Warning(&format!("{error} (sentence skipped)")));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

/// The options of a command that writes sentences.
#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file, which is replaced only on success; `.gz` compresses
    #[arg(short = 'o', long = "out", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The output format [default: conllu, or by -o's ending: .jsonl, .svg, .html]
    #[arg(long = "output", value_name = "FORMAT", value_parser = one_of::<OutputFormat>(OutputFormat::NAMES))]
    format: Option<OutputFormat>,
    /// Put the output in Unicode NFC
    #[arg(long)]
    pub normalize: bool,
    /// Leave out DEPS and empty nodes
    #[arg(long)]
    pub drop_enhanced: bool,
}

impl OutputArgs {
    pub fn format(&self) -> OutputFormat {
        self.format.or(self.path.as_ref().map(OutputFormat::guess)).unwrap_or_default()
    }

    /// Makes the changes that were asked for.
    pub fn tidy(&self, sentence: &mut Sentence) {
        if self.normalize {
            sentence.normalize();
        }
        if self.drop_enhanced {
            sentence.drop_enhanced();
        }
    }

    /// Opens the output. End with `writer.finish()?.commit()`.
    pub fn writer(&self) -> Result<Writer<Output>> {
        let (output, name) = match self.path.as_ref().filter(|path| !is_standard(path)) {
            Some(path) => (Output::File(OutputFile::create(path)?), path.display().to_string()),
            None => {
                (Output::Stdout(BufWriter::with_capacity(64 << 10, io::stdout())), STDOUT.into())
            }
        };
        Ok(Writer::new(output, &name, self.format()))
    }
}

pub enum Output {
    Stdout(BufWriter<Stdout>),
    File(OutputFile),
}

impl Output {
    /// Puts a file in its place.
    pub fn commit(self) -> Result<()> {
        match self {
            Self::Stdout(_) => Ok(()),
            Self::File(file) => file.commit(),
        }
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(stdout) => stdout,
            Self::File(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}
