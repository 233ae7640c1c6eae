//! Lets a teacher label plain text, from which a student can then learn.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use super::labelled_file::LabelledFile;
use super::text::open_plain_text;
use crate::annotate::{Annotator, ParseOptions, thread_count};
use crate::config::Step;
use crate::corpus::InputFormat;
use crate::corpus::files::SAVE_AS_UTF8;
use crate::error::{Error, Result};
use crate::hash;
use crate::model::Model;
use crate::progress::Observer;

const STEP: &str = "teacher";
/// A passage ends at the first blank line after this many bytes, or at any line end after four times as many.
const PASSAGE_BYTES: usize = 16 << 10;
/// The file is added to whenever each thread has labelled this many passages.
const PASSAGES_PER_THREAD: usize = 8;

/// A stretch of a file of text.
struct Passage<'a> {
    path: &'a Path,
    /// The number of lines before it.
    offset: usize,
    text: String,
}

/// Calls `visit` with each passage of the files, in order.
fn read_passages<'a>(
    paths: &'a [PathBuf],
    mut visit: impl FnMut(Passage<'a>) -> Result<()>,
) -> Result<()> {
    for path in paths {
        let (name, mut offset, mut text) = (path.display().to_string(), 0, String::new());
        let mut is_blank = true;
        let mut finish = |text: &mut String, offset| {
            let text = std::mem::take(text);
            if text.trim().is_empty() {
                return Ok(());
            }
            is_blank = false;
            visit(Passage { path, offset, text })
        };
        for (line, number) in open_plain_text(path)?.lines().zip(1..) {
            let line = line.map_err(|cause| match cause.kind() {
                std::io::ErrorKind::InvalidData => Error::input(&name, number, SAVE_AS_UTF8),
                _ => Error::io(&name, cause),
            })?;
            text.extend([&*line, "\n"]);
            if text.len() >= PASSAGE_BYTES * if line.trim().is_empty() { 1 } else { 4 } {
                finish(&mut text, std::mem::replace(&mut offset, number))?;
            }
        }
        finish(&mut text, offset)?;
        if is_blank {
            return Err(Error::Invalid(format!("{name} holds no text")));
        }
    }
    Ok(())
}

impl Model {
    /// Annotates the plain text in the files `texts`, and adds the result to the CoNLL-U file `labelled`.
    /// A student learns from that file through the setting `model_labelled`.
    ///
    /// Text that this model has already labelled there is passed over, so a stopped run goes on. It fails
    /// if the file holds anything else. `threads` is by default the number of cores.
    pub fn label(
        &self,
        texts: &[PathBuf],
        labelled: &Path,
        threads: Option<usize>,
        observer: &dyn Observer,
    ) -> Result<()> {
        if let Some(step) = Step::ALL.into_iter().find(|step| !self.steps().contains(step)) {
            return Err(Error::Invalid(format!(
                "a teacher reads raw text, and this has no {step}"
            )));
        }
        if let Some(path) = texts.iter().find(|path| path.exists() && !path.is_file()) {
            let message = format!("{} is read several times, so it must be a file", path.display());
            return Err(Error::Invalid(message));
        }
        // The first pass finds any fault in the text before the slow work starts.
        let mut hashes = Vec::new();
        read_passages(texts, |passage| {
            hashes.push(hash::text(&passage.text));
            observer.poll()
        })?;
        let file = LabelledFile::open(labelled, self.fingerprint()?)?;
        let (all, total) = (hashes.len(), hashes.iter().filter(|&&it| !file.holds(it)).count());
        let name = labelled.display();
        observer.note(format!("{STEP}: {} of {all} passages are in {name} already", all - total));
        let current = hashbrown::HashSet::<_>::from_iter(hashes);
        if let count @ 1.. = file.passages.difference(&current).count() {
            observer.warn(format!(
                "{name} has {count} passages that are not in this text, or have changed; a student \
                 learns from them too"
            ));
        }
        if total == 0 {
            return Ok(());
        }
        Self::load_encoders([self], &[], observer)?;
        let options = ParseOptions { normalized_spaces: true, threads, ..ParseOptions::default() };
        let (annotator, waiting) = (Annotator::new(self, options)?, Vec::new());
        let mut labelling = Labelling { annotator, file, waiting, done: 0, total, observer };
        let most = PASSAGES_PER_THREAD * thread_count(threads)?;
        read_passages(texts, |passage| {
            if !labelling.file.holds(hash::text(&passage.text)) {
                labelling.waiting.push(passage);
            }
            if labelling.waiting.len() >= most { labelling.flush() } else { Ok(()) }
        })?;
        labelling.flush()?;
        observer.advance(STEP, total, total)
    }
}

struct Labelling<'a> {
    annotator: Annotator,
    file: LabelledFile,
    waiting: Vec<Passage<'a>>,
    done: usize,
    total: usize,
    observer: &'a dyn Observer,
}

impl Labelling<'_> {
    /// Labels the waiting passages, and adds them to the file.
    fn flush(&mut self) -> Result<()> {
        self.observer.advance(STEP, self.done, self.total)?;
        let passages = std::mem::take(&mut self.waiting);
        let texts = Vec::from_iter(passages.iter().map(|it| (&*it.text, InputFormat::Text)));
        for (passage, result) in
            passages.iter().zip(self.annotator.parse_batch(&texts, self.observer))
        {
            let sentences = result.map_err(|cause| match cause {
                Error::Input { line, message, .. } => Error::input(
                    &passage.path.display().to_string(),
                    passage.offset + line,
                    message,
                ),
                other => other,
            })?;
            self.file.add(hash::text(&passage.text), sentences)?;
            self.done += 1;
        }
        Ok(())
    }
}
