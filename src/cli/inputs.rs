//! Where commands read sentences, and the options that say how.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use dyparse::io::{Encoding, Fields, ReadOptions, decode_text, open_text};
use dyparse::{Annotator, Error, InputFormat, Reader, Sentence};

use super::progress::Progress;
use super::streams::is_standard;
use crate::corpus::files::guard::{self, FileOrStream};
use crate::corpus::{SkippedComments, check_any_read, check_input, detect_conllu};

/// What to do with a sentence that cannot be read.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OnError {
    /// Fail
    Stop,
    /// Report it and go on
    Skip,
}

/// The options of every command that reads sentences.
#[derive(clap::Args)]
pub struct InputArgs {
    /// The encoding of input without a byte order mark, such as latin1 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

/// The value of `--encoding` for each file that the flag applies to, so that an error can suggest
/// it. It does not apply to lexicons and raw training texts.
pub fn encodings() -> MutexGuard<'static, BTreeMap<String, Option<Encoding>>> {
    static ENCODINGS: Mutex<BTreeMap<String, Option<Encoding>>> = Mutex::new(BTreeMap::new());
    ENCODINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Decoded text, with the name that messages call it by.
pub struct Input {
    pub text: Box<dyn BufRead + Send>,
    pub name: String,
}

/// Fails if one of the files cannot be read, or is also an output.
pub fn check<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    for path in paths {
        if is_standard(path) { guard::add_input(FileOrStream::Stdin) } else { check_input(path) }?;
    }
    Ok(())
}

/// Whether a name stands for a pipe or a terminal, behind which someone may be waiting for an answer.
pub fn is_interactive(path: &Path) -> bool {
    let metadata = match is_standard(path) {
        true => same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()),
        false => path.metadata(),
    };
    !metadata.is_ok_and(|metadata| metadata.is_file())
}

/// The options for JSON Lines, CSV and TSV.
#[derive(clap::Args)]
pub struct FieldArgs {
    /// The field of JSON Lines, CSV or TSV that holds the text [default: text]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// The field that holds the document's ID [default: id]
    #[arg(long, value_name = "NAME")]
    id_field: Option<String>,
    /// Carry these fields along, as comments or columns
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    keep_fields: Vec<String>,
}

impl FieldArgs {
    pub fn fields(&self) -> Fields {
        Fields {
            text: self.text_field.clone(),
            id: self.id_field.clone(),
            keep: self.keep_fields.clone(),
        }
    }
}

impl InputArgs {
    /// Opens a file, or standard input for `-`.
    pub fn open(&self, path: &Path) -> Result<Input> {
        let name =
            if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        encodings().insert(name.clone(), self.encoding);
        if !is_standard(path) {
            return Ok(Input { text: open_text(path, self.encoding)?, name });
        }
        guard::add_input(FileOrStream::Stdin)?;
        Ok(Input { text: decode_text(io::stdin(), &name, self.encoding)?, name })
    }

    /// Opens input for an annotator. A `format` of `None` is guessed from the file's name and first
    /// lines, and for standard input also from whether the model has a tokenizer.
    pub fn open_for(
        &self,
        annotator: &Annotator,
        path: &Path,
        format: Option<InputFormat>,
    ) -> Result<(Input, InputFormat)> {
        let input = self.open(path)?;
        let guess =
            if is_standard(path) { annotator.default_input() } else { InputFormat::guess(path) };
        if format.is_some() || !guess.is_raw() {
            return Ok((input, format.unwrap_or(guess)));
        }
        let (is_conllu, text) =
            detect_conllu(input.text, &input.name, SkippedComments::AnyComment)?;
        let format = if is_conllu { InputFormat::Conllu } else { guess };
        Ok((Input { text: Box::new(text), name: input.name }, format))
    }

    /// All the sentences of a CoNLL-U file.
    pub fn read_treebank(&self, path: &Path, options: ReadOptions) -> Result<Vec<Sentence>> {
        let Input { text, name } = self.open(path)?;
        Ok(options.read_stream(text, &name, &Progress::default())?)
    }

    /// The sentences of several CoNLL-U files, none of which may be empty.
    pub fn read_treebanks(&self, paths: &[PathBuf], options: ReadOptions) -> Result<Vec<Sentence>> {
        check(paths)?;
        let mut treebank = Vec::new();
        for path in paths {
            let sentences = self.read_treebank(path, options)?;
            ensure!(!sentences.is_empty(), "{} holds no sentence", path.display());
            treebank.extend(sentences);
        }
        Ok(treebank)
    }
}

/// The input of a command that works on one sentence at a time.
#[derive(clap::Args)]
pub struct StreamArgs {
    /// The files to read, compressed or not; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: InputArgs,
    /// What to do with a sentence or a record that cannot be read
    #[arg(long, value_name = "ACTION", default_value = "stop")]
    pub on_error: OnError,
}

impl StreamArgs {
    /// Calls `visit` for each sentence in `paths`, and returns how many were skipped. If `visit`
    /// returns [`Error::Input`], the sentence is treated like one that cannot be read.
    pub fn for_each_sentence(
        &self,
        paths: &[PathBuf],
        format: InputFormat,
        mut visit: impl FnMut(Sentence) -> dyparse::Result<()>,
    ) -> Result<usize> {
        let (progress, mut total_skipped) = (Progress::default(), 0);
        for path in paths {
            let Input { text, name } = self.reading.open(path)?;
            let (mut read, mut skipped) = (0, 0);
            for sentence in Reader::new(text, &name, format, &progress)? {
                match sentence.and_then(&mut visit) {
                    Ok(()) => read += 1,
                    Err(error @ Error::Input { .. }) if self.on_error == OnError::Skip => {
                        progress.warn(format!("{error} (sentence skipped)"));
                        skipped += 1;
                    }
                    Err(error) => return Err(error.into()),
                }
            }
            check_any_read(&name, read, skipped)?;
            total_skipped += skipped;
        }
        progress.warn_of_skipped(total_skipped, "sentences");
        Ok(total_skipped)
    }
}
