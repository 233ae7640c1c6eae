//! Tells the files of a treebank apart by their names, and reads those that a training needs.

use std::collections::BTreeSet;
use std::io::{BufRead, Read};

use super::readme::Metadata;
use super::sample::Sample;
use crate::corpus::{ReadOptions, printable};
use crate::error::{Error, Result};
use crate::progress::Observer;

const MAX_README_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileKind {
    Train,
    Dev,
    Test,
    Readme,
}

impl FileKind {
    /// The kind of a file such as `hu_szeged-ud-dev.conllu`, or of a part such as `de_hdt-ud-train-a-1.conllu`.
    pub(super) fn of(name: &str) -> Option<Self> {
        if ["README.md", "README.txt", "README"].contains(&name) {
            return Some(Self::Readme);
        } else if name.starts_with('.') || printable(name) != name {
            return None;
        }
        let (_, split) = name.strip_suffix(".conllu")?.split_once("-ud-")?;
        match split.split('-').next()? {
            "train" => Some(Self::Train),
            "dev" => Some(Self::Dev),
            "test" => Some(Self::Test),
            _ => None,
        }
    }
}

/// What has been read of a treebank.
pub(super) struct Contents {
    pub(super) train: Sample,
    pub(super) dev: Sample,
    pub(super) metadata: Metadata,
    /// Whether the test files go into `train`. Otherwise they are not read.
    train_on_test: bool,
    options: ReadOptions,
    files: BTreeSet<(FileKind, String)>,
}

impl Contents {
    pub(super) fn new(
        train: Sample,
        dev: Sample,
        train_on_test: bool,
        options: ReadOptions,
    ) -> Self {
        let (metadata, files) = Default::default();
        Self { train, dev, metadata, train_on_test, options, files }
    }

    pub(super) fn has(&self, kind: FileKind) -> bool {
        self.files.iter().any(|(other, _)| *other == kind)
    }

    /// Takes in a file of the treebank's top folder.
    pub(super) fn read(
        &mut self,
        kind: FileKind,
        name: &str,
        file: impl BufRead,
        observer: &dyn Observer,
    ) -> Result<()> {
        if !self.files.insert((kind, name.to_owned())) {
            return Err(Error::Invalid(format!("the archive holds {name} twice")));
        }
        let sample = match kind {
            FileKind::Test if !self.train_on_test => return Ok(()),
            FileKind::Train | FileKind::Test => &mut self.train,
            FileKind::Dev => &mut self.dev,
            FileKind::Readme => return self.read_readme(name, file),
        };
        self.options.for_each_sentence(file, name, observer, |sentence| sample.offer(sentence))
    }

    fn read_readme(&mut self, name: &str, file: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        let read = file.take(MAX_README_BYTES).read_to_end(&mut bytes);
        read.map_err(|cause| Error::io(name, cause))?;
        // Of two READMEs, only one has the metadata.
        if self.metadata.licence.is_none() && self.metadata.contributors.is_empty() {
            self.metadata = Metadata::of_readme(&String::from_utf8_lossy(&bytes));
        }
        Ok(())
    }
}
