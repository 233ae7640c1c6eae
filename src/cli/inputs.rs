//! Where commands read sentences, and the options that say how.

use std::collections::BTreeSet;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::anyhow;
use dyparse::io::{Encoding, ReadOptions, decode_text, open_text};
use dyparse::{Annotator, Error, Event, InputFormat, Observer, Reader, Result, Sentence};

use super::streams::is_standard;
use crate::corpus::files::NOT_UTF8;
use crate::corpus::files::guard::{self, Stream};
use crate::corpus::roots::ALLOW_ROOTS;
use crate::corpus::{check_any_read, check_input, detect_conllu};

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

/// The names of the files that `--encoding` applies to. Lexicons and raw texts are not among them.
fn opened() -> MutexGuard<'static, BTreeSet<String>> {
    static OPENED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    OPENED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An input that is open.
pub struct Input {
    pub text: Box<dyn BufRead + Send>,
    pub name: String,
}

pub fn stream(path: &Path) -> Stream {
    if is_standard(path) { Stream::Stdin } else { Stream::File(path.to_owned()) }
}

/// Fails if one of the files cannot be read, or is also an output.
pub fn check<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let check = |path: &PathBuf| match is_standard(path) {
        true => guard::add_input(Stream::Stdin),
        false => check_input(path),
    };
    paths.into_iter().try_for_each(check)
}

impl InputArgs {
    /// Opens a file, or standard input for `-`.
    pub fn open(&self, path: &Path) -> Result<Input> {
        let name =
            if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        opened().insert(name.clone());
        if !is_standard(path) {
            return Ok(Input { text: open_text(path, self.encoding)?, name });
        }
        guard::add_input(Stream::Stdin)?;
        Ok(Input { text: decode_text(io::stdin(), &name, self.encoding)?, name })
    }

    /// Opens input for an annotator. Unless `format` is given, it is told by the file's name and
    /// first lines, and for standard input also by what the model can read.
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
        let (is_conllu, text) = detect_conllu(input.text, &input.name)?;
        let format = if is_conllu { InputFormat::Conllu } else { guess };
        Ok((Input { text: Box::new(text), name: input.name }, format))
    }

    /// All the sentences of a CoNLL-U file.
    pub fn read_treebank(
        &self,
        path: &Path,
        options: ReadOptions,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        let Input { text, name } = self.open(path)?;
        options.read_stream(text, &name, observer)
    }

    /// The sentences of several CoNLL-U files, none of which may be empty.
    pub fn read_treebanks(
        &self,
        paths: &[PathBuf],
        options: ReadOptions,
        observer: &dyn Observer,
    ) -> anyhow::Result<Vec<Sentence>> {
        check(paths)?;
        let mut all = Vec::new();
        for path in paths {
            let sentences = self.read_treebank(path, options, observer)?;
            anyhow::ensure!(!sentences.is_empty(), "{} holds no sentence", path.display());
            all.extend(sentences);
        }
        Ok(all)
    }

    /// Hands each sentence of some files to `take`, and returns how many were skipped. A sentence
    /// for which `take` returns [`Error::Input`] is at fault like one that cannot be read.
    pub fn for_each_sentence(
        &self,
        paths: &[PathBuf],
        format: InputFormat,
        on_error: OnError,
        observer: &dyn Observer,
        mut take: impl FnMut(Sentence) -> Result<()>,
    ) -> Result<usize> {
        let mut all_skipped = 0;
        for path in paths {
            let Input { text, name } = self.open(path)?;
            let (mut read, mut skipped) = (0, 0);
            for sentence in Reader::new(text, &name, format, observer)? {
                match sentence.and_then(&mut take) {
                    Ok(()) => read += 1,
                    Err(error @ Error::Input { .. }) if on_error == OnError::Skip => {
                        observer.event(Event::Warning(&format!("{error} (sentence skipped)")));
                        skipped += 1;
                    }
                    Err(error) => return Err(error),
                }
            }
            check_any_read(&name, read, skipped)?;
            all_skipped += skipped;
        }
        report_skipped(all_skipped, observer);
        Ok(all_skipped)
    }
}

pub fn report_skipped(count: usize, observer: &dyn Observer) {
    if count > 0 {
        observer.event(Event::Warning(&format!("sentences skipped: {count}")));
    }
}

/// Adds the option that helps to an error about the input. `given` is the value of `--encoding`.
pub fn explain(error: anyhow::Error, given: Option<Encoding>) -> anyhow::Error {
    if let Some(Error::Language(_)) = error.downcast_ref() {
        return anyhow!(
            "{error:#}\nChoose with `-m MODEL` (`--model`) or `-m english`. `dyparse train` makes a \
             model from a treebank."
        );
    }
    if let Some(Error::Option { name, problem }) = error.downcast_ref() {
        return anyhow!("--{} {problem}", name.replace('_', "-"));
    } else if let Some(Error::Format(_)) = error.downcast_ref() {
        return anyhow!("{error:#}; name the format with `--input`");
    }
    let Some(Error::Input { file, line, message }) = error.downcast_ref() else { return error };
    match given {
        _ if message.ends_with(ALLOW_ROOTS) => anyhow!("{error:#} with --multiple-roots-okay"),
        _ if !message.starts_with(NOT_UTF8) => error,
        _ if !opened().contains(file) => {
            anyhow!("{file}:{line}: {NOT_UTF8}; save the file as UTF-8")
        }
        Some(given) => anyhow!("{file}:{line}: invalid {given}; is --encoding right?"),
        None => anyhow!("{error:#}, as in `--encoding windows-1252`"),
    }
}
