//! A source file and all that it includes.
//!
//! Includes are resolved once, when a program is first compiled. A model stores the result, so
//! opening a model never reads another file.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{Diagnostic, Span};
use crate::corpus::read_text;
use crate::error::{Error, Result};
use crate::stored::{self, Store, is_table, require};

const MAX_BYTES: usize = 1 << 20;
const MAX_TABLE_BYTES: usize = 16 << 20;
const MAX_FILES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Rules,
    Features,
    /// The rule language, with the shipped files of constraints in place of the grammars.
    Constraints,
}

mod shipped {
    include!(concat!(env!("OUT_DIR"), "/shipped.rs"));
}

impl Language {
    /// The files compiled into the binary, as names and texts.
    pub(crate) fn shipped(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Rules => shipped::GRAMMARS,
            Self::Features => shipped::FEATURES,
            Self::Constraints => shipped::CONSTRAINTS,
        }
    }

    fn shipped_names(self) -> impl Iterator<Item = &'static str> {
        self.shipped().iter().map(|(name, _)| *name)
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Rules | Self::Constraints => ".rules",
            Self::Features => ".feat",
        }
    }
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    /// Each include as written, with the index of its file.
    includes: Vec<(String, usize)>,
    /// Not stored in models, so that a stored file can include only other stored files.
    origin: FileOrigin,
}

#[derive(Clone, Debug, PartialEq)]
enum FileOrigin {
    Disk(PathBuf),
    Shipped,
    Memory,
    Stored,
}

/// The files of one program. File 0 is the main one.
#[derive(Clone, Debug)]
pub(crate) struct Sources {
    language: Language,
    files: Vec<File>,
}

impl Store for Sources {
    type Stored = stored::Sources;

    fn store(&self) -> Self::Stored {
        let language = match self.language {
            Language::Rules => stored::Language::Rules,
            Language::Features => stored::Language::Features,
            Language::Constraints => stored::Language::Constraints,
        };
        let file = |File { name, text, includes, .. }| stored::SourceFile { name, text, includes };
        let files = self.files.iter().cloned().map(file).map(stored::redact);
        stored::Sources { language, files: files.collect() }
    }

    fn restore(stored::Sources { language, files }: Self::Stored) -> Result<Self> {
        // The limit on size leaves room for what NFC and `append` add to a file.
        let is_valid = (1..=MAX_FILES).contains(&files.len())
            && files.iter().all(|file| file.text.len() <= 4 * max_bytes(&file.name));
        require(is_valid, "the source files are past the limits")?;
        let language = match language {
            stored::Language::Rules => Language::Rules,
            stored::Language::Features => Language::Features,
            stored::Language::Constraints => Language::Constraints,
        };
        let restore = |file: stored::SourceFile| {
            let stored::SourceFile { name, text, includes } = file;
            File { name, text, includes, origin: FileOrigin::Stored }
        };
        Ok(Self { language, files: files.into_iter().map(restore).collect() })
    }
}

impl Sources {
    /// Opens the shipped file called `name`, or else the file at that path.
    pub(crate) fn open(language: Language, name: &str) -> Result<Self> {
        let by_name = !name.ends_with(language.extension());
        let file = match shipped(language, name) {
            Some(file) if by_name => file,
            _ if by_name && !Path::new(name).exists() => {
                let names = language.shipped_names().collect::<Vec<_>>().join(", ");
                let message = format!("`{name}` is neither a file nor a shipped name ({names})");
                return Err(Error::Invalid(message));
            }
            _ => read(Path::new(name))?,
        };
        Ok(Self { language, files: vec![file] })
    }

    /// A program given as a string. It can include shipped files only.
    pub(crate) fn from_text(language: Language, name: &str, text: &str) -> Result<Self> {
        Ok(Self { language, files: vec![File::new(name, text, FileOrigin::Memory)?] })
    }

    pub(crate) fn append(&mut self, line: &str) {
        self.files[0].text.extend(["\n", line]);
    }

    /// Adds a text that no file includes, such as a query, and returns its index.
    pub(crate) fn add(&mut self, name: &str, text: &str) -> Result<usize> {
        self.files.push(File::new(name, text, FileOrigin::Memory)?);
        Ok(self.files.len() - 1)
    }

    /// The index of the file that the include at `span` names: one beside the including file, or
    /// else a shipped one. The same file always gets the same index, so callers can skip repeats.
    pub(crate) fn include(&mut self, name: &str, span: Span) -> Result<usize, Diagnostic> {
        let from = &self.files[span.file];
        let known = from.includes.iter().find(|(written, _)| written == name);
        if let Some(&(_, index)) = known.filter(|(_, index)| *index < self.files.len()) {
            return Ok(index);
        }
        let beside = match &from.origin {
            FileOrigin::Disk(path) => Some(path.with_file_name("").join(name)).filter(|other| {
                other.is_file() && other.canonicalize().ok().as_ref() != Some(path)
            }),
            FileOrigin::Stored => return Err(Diagnostic::new(span, "the model lacks this file")),
            FileOrigin::Shipped | FileOrigin::Memory => None,
        };
        // A template file may include predicates, and the file of those may include a grammar.
        let is_rules = |name: &str| name.ends_with(Language::Rules.extension());
        let language = match self.language {
            Language::Features if is_rules(name) || is_rules(&from.name) => Language::Rules,
            language => language,
        };
        let file = match beside {
            Some(path) => read(&path).map_err(|error| Diagnostic::new(span, error.to_string()))?,
            None if is_table(name) => {
                return Err(Diagnostic::new(span, format!("`{name}` is not beside this file")));
            }
            None => shipped(language, name)
                .ok_or_else(|| Diagnostic::unknown(span, "file", name, language.shipped_names()))?,
        };
        let same = |other: &File| {
            other.origin == file.origin
                && (file.origin != FileOrigin::Shipped || other.name == file.name)
        };
        let index = self.files.iter().position(same).unwrap_or(self.files.len());
        if index == MAX_FILES {
            return Err(Diagnostic::new(span, format!("more than {MAX_FILES} included files")));
        } else if index == self.files.len() {
            self.files.push(file);
        }
        self.files[span.file].includes.push((name.to_owned(), index));
        Ok(index)
    }

    pub(crate) fn name(&self, file: usize) -> &str {
        self.files.get(file).map_or("", |file| &file.name)
    }

    pub(crate) fn text(&self, file: usize) -> &str {
        self.files.get(file).map_or("", |file| &file.text)
    }

    /// For each file, whether its text equals that of a shipped file, one compiled into the binary.
    pub(crate) fn which_are_shipped(&self) -> Vec<bool> {
        let texts = || self.language.shipped().iter().map(|(_, text)| *text);
        self.files.iter().map(|file| texts().any(|text| text == file.text)).collect()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|file| (file.name.as_str(), file.text.as_str()))
    }
}

impl File {
    fn new(name: &str, text: &str, origin: FileOrigin) -> Result<Self> {
        if text.len() > max_bytes(name) {
            return Err(Error::input(name, 1, format!("the limit is {} bytes", max_bytes(name))));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { name: name.to_owned(), text: text.nfc().collect(), includes: Vec::new(), origin })
    }
}

fn max_bytes(name: &str) -> usize {
    if is_table(name) { MAX_TABLE_BYTES } else { MAX_BYTES }
}

fn shipped(language: Language, name: &str) -> Option<File> {
    let stem = name.strip_suffix(language.extension()).unwrap_or(name);
    let (_, text) = language.shipped().iter().find(|(other, _)| *other == stem)?;
    File::new(&format!("{stem}{}", language.extension()), text, FileOrigin::Shipped).ok()
}

fn read(path: &Path) -> Result<File> {
    let name = path.display().to_string();
    let text = read_text(path, max_bytes(&name))?;
    let canonical = path.canonicalize().map_err(|cause| Error::io(&name, cause))?;
    File::new(&name, &text, FileOrigin::Disk(canonical))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_files_keep_to_the_limits() {
        let opens = |count: usize, bytes: usize| {
            let (name, text) = ("name".to_owned(), " ".repeat(bytes));
            let files = vec![stored::SourceFile { name, text, includes: Vec::new() }; count];
            Sources::restore(stored::Sources { language: stored::Language::Rules, files }).is_ok()
        };
        assert!(opens(MAX_FILES, 1) && opens(1, MAX_BYTES));
        assert!(!opens(0, 1) && !opens(MAX_FILES + 1, 1) && !opens(1, 5 * MAX_BYTES));
    }
}
