//! Reads a whole treebank into memory.

use std::io::BufRead;
use std::path::Path;

use super::{InputFormat, Reader};
use crate::corpus::Sentence;
use crate::corpus::files::ANONYMOUS;
use crate::corpus::files::{Encoding, open_text};
use crate::error::{Error, Result};
use crate::progress::{Observer, Silent};

/// Reads a whole CoNLL-U or CoNLL-X file, compressed or not, with the default [`ReadOptions`].
///
/// Heads are not checked: see [`Sentence::check_tree`].
pub fn read_conllu(path: impl AsRef<Path>, observer: &dyn Observer) -> Result<Vec<Sentence>> {
    ReadOptions::default().read(path, observer)
}

/// Reads CoNLL-U or CoNLL-X from a string.
pub fn parse_conllu(text: &str) -> Result<Vec<Sentence>> {
    ReadOptions::default().read_stream(text.as_bytes(), ANONYMOUS, &Silent)
}

/// How to read a treebank.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The encoding of a file without a byte order mark, if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// Warns of each sentence that cannot be read and goes on, unless none can be read.
    pub skip_errors: bool,
    /// Lets a sentence have several words with HEAD 0, as in CoNLL-X. Such a sentence is scored as
    /// it is. Training attaches its other roots to the root with the most words under it.
    pub multiple_roots_okay: bool,
}

impl ReadOptions {
    /// Reads a whole file, compressed or not.
    pub fn read(&self, path: impl AsRef<Path>, observer: &dyn Observer) -> Result<Vec<Sentence>> {
        let name = path.as_ref().display().to_string();
        self.read_stream(open_text(path, self.encoding)?, &name, observer)
    }

    /// Reads a whole stream of UTF-8. `name` is used in errors and warnings.
    pub fn read_stream(
        &self,
        input: impl BufRead,
        name: &str,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        let mut sentences = Vec::new();
        self.for_each_sentence(input, name, observer, |sentence| sentences.push(sentence))?;
        Ok(sentences)
    }

    /// Like [`read_stream`](Self::read_stream), but hands each sentence to `visit` and keeps none.
    pub(crate) fn for_each_sentence(
        &self,
        input: impl BufRead,
        name: &str,
        observer: &dyn Observer,
        mut visit: impl FnMut(Sentence),
    ) -> Result<()> {
        let multiple_roots_okay = self.multiple_roots_okay;
        let (mut read, mut skipped) = (0, 0);
        for sentence in Reader::new(input, name, InputFormat::Conllu, observer)? {
            match sentence {
                _ if observer.cancelled() => return Err(Error::Cancelled),
                Ok(sentence) => {
                    visit(Sentence { multiple_roots_okay, ..sentence });
                    read += 1;
                }
                Err(error @ Error::Input { .. }) if self.skip_errors => {
                    observer.warn(format!("{error} (sentence skipped)"));
                    skipped += 1;
                }
                Err(error) => return Err(error),
            }
        }
        if skipped > 0 {
            check_any_read(name, read, skipped)?;
            observer.warn(format!("{name}: sentences skipped: {skipped}"));
        }
        Ok(())
    }
}

/// Fails if every sentence of a file was skipped, since the fault is then the whole file's.
pub(crate) fn check_any_read(name: &str, read: usize, skipped: usize) -> Result<()> {
    if read == 0 && skipped > 0 {
        return Err(Error::Invalid(format!("{name}: no sentence could be read")));
    }
    Ok(())
}
