//! Keeps a command from writing to a file that it reads.
//!
//! While an [`OverwriteGuard`] exists, every regular file that is opened is recorded. Of reading and
//! writing one file, whichever comes second is refused, so callers need not list their files or open them
//! in any order. Files are compared by identity (device and inode), so hard links, symbolic links and
//! redirected standard streams are all recognised.
//!
//! The record is global, because files are opened deep inside training and on any thread. Only the
//! command line starts a guard: a program that embeds the library may well load a model and later
//! save it under the same name, and is protected by [`Content`](super::Content) instead.

#![cfg_attr(not(feature = "cli"), allow(dead_code))]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use crate::error::{Error, Result};

/// Checked before the lock is taken, so that a program without a guard can fork at any time.
static ACTIVE: AtomicBool = AtomicBool::new(false);
static OPENED: Mutex<OpenedFiles> = Mutex::new(OpenedFiles::EMPTY);

/// A file or a standard stream.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileOrStream {
    File(PathBuf),
    Stdin,
    Stdout,
}

impl FileOrStream {
    /// The identity of the regular file behind the stream. A terminal, pipe or device has none, as
    /// it may be both read and written.
    fn identity(&self) -> Option<Handle> {
        let handle = match self {
            // Opening a named pipe would wait for its other end.
            Self::File(path) if !path.is_file() => return None,
            Self::File(path) => Handle::from_path(path),
            Self::Stdin => Handle::stdin(),
            Self::Stdout => Handle::stdout(),
        };
        handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|meta| meta.is_file()))
    }

    /// Whether the stream is the regular file at `path`, under any name.
    pub(crate) fn is_file(&self, path: &Path) -> bool {
        let other = Self::File(path.to_owned()).identity();
        other.is_some() && self.identity() == other
    }
}

struct OpenedFiles {
    /// Inputs are kept by name, since a run may have more of them than it can keep open.
    inputs: BTreeSet<FileOrStream>,
    outputs: Vec<(FileOrStream, Handle)>,
    /// The input that the command was asked to replace, and is now writing.
    replaced: Option<FileOrStream>,
}

impl OpenedFiles {
    const EMPTY: Self = Self { inputs: BTreeSet::new(), outputs: Vec::new(), replaced: None };
}

fn record() -> Option<MutexGuard<'static, OpenedFiles>> {
    ACTIVE.load(Ordering::Acquire).then(|| OPENED.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Guards the files of one command, including its standard output, until it is dropped.
pub(crate) struct OverwriteGuard(());

impl OverwriteGuard {
    pub(crate) fn start() -> Self {
        ACTIVE.store(true, Ordering::Release);
        if let Some((mut record, stdout)) = record().zip(FileOrStream::Stdout.identity()) {
            record.outputs.push((FileOrStream::Stdout, stdout));
        }
        Self(())
    }
}

impl Drop for OverwriteGuard {
    fn drop(&mut self) {
        if let Some(mut record) = record() {
            *record = OpenedFiles::EMPTY;
        }
        ACTIVE.store(false, Ordering::Release);
    }
}

/// Records an input, and fails if it is an output.
pub(crate) fn add_input(input: FileOrStream) -> Result<()> {
    let Some(mut record) = record() else { return Ok(()) };
    let Some(identity) = input.identity() else { return Ok(()) };
    if let Some((output, _)) = record.outputs.iter().find(|(_, handle)| *handle == identity) {
        return Err(conflict(&input, output));
    }
    record.inputs.insert(input);
    Ok(())
}

/// Records an output, and fails if it is an input.
pub(super) fn add_output(path: &Path) -> Result<()> {
    let Some(mut record) = record() else { return Ok(()) };
    let output = FileOrStream::File(path.to_owned());
    let Some(identity) = output.identity() else { return Ok(()) };
    let is_same_file = |input: &&FileOrStream| input.identity().as_ref() == Some(&identity);
    if let Some(input) = record.inputs.iter().find(is_same_file) {
        return Err(conflict(input, &output));
    }
    record.outputs.push((output, identity));
    Ok(())
}

/// Records that the input at `path` will be replaced by the output that is now being written.
pub(super) fn set_replaced(path: &Path) {
    if let Some(mut record) = record() {
        record.replaced = Some(FileOrStream::File(path.to_owned()));
    }
}

/// Whether whatever a reader leaves out of the file at `path` would be lost for good.
pub(crate) fn is_being_replaced(path: &Path) -> bool {
    record().is_some_and(|record| record.replaced.as_ref().is_some_and(|file| file.is_file(path)))
}

fn conflict(input: &FileOrStream, output: &FileOrStream) -> Error {
    let name = |stream: &FileOrStream| match stream {
        FileOrStream::File(path) => path.display().to_string(),
        FileOrStream::Stdin => "standard input".to_owned(),
        FileOrStream::Stdout => "standard output".to_owned(),
    };
    let (input, output) = (name(input), name(output));
    let what = match input == output {
        true => "an input".to_owned(),
        false => format!("the same file as an input, {input}"),
    };
    Error::Invalid(format!("{output} is {what}, so it cannot be the output"))
}
