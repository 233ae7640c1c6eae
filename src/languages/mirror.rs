//! Where treebanks come from: GitHub, another server with the same paths, or a folder.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::contents::{Contents, FileKind};
use super::{Treebank, archive};
use crate::corpus::open_input;
use crate::download::Download;
use crate::error::{Error, Result};
use crate::progress::Observer;

const GITHUB: &str = "https://github.com/UniversalDependencies";

#[derive(Clone, Debug)]
pub(super) enum Mirror {
    Server(String),
    Folder(PathBuf),
}

/// Where a mirror has a treebank.
pub(super) enum Location {
    Url(String),
    Archive(PathBuf),
    Folder(PathBuf),
    /// A folder that is named for the language alone, as in releases up to 2.1. It is taken for the default.
    LanguageFolder(PathBuf),
}

impl Default for Mirror {
    fn default() -> Self {
        Self::Server(GITHUB.to_owned())
    }
}

impl Mirror {
    pub(super) fn new(name: &Path) -> Self {
        let text = name.to_str().unwrap_or_default();
        match text.split_once("://") {
            Some(("file", folder)) => Self::Folder(folder.into()),
            Some(_) => Self::Server(text.trim_end_matches('/').to_owned()),
            None => Self::Folder(name.to_owned()),
        }
    }

    /// The first of `treebanks` that the mirror has. A server is taken to have all, and is not asked.
    pub(super) fn find(
        &self,
        treebanks: &[&'static Treebank],
    ) -> Result<(&'static Treebank, Location)> {
        let first = treebanks[0];
        let folder = match self {
            Self::Server(base) => {
                return Ok((first, Location::Url(format!("{base}/{}", archive_path(first)))));
            }
            Self::Folder(folder) => folder,
        };
        folder.read_dir().map_err(|cause| Error::io(folder.display(), cause))?;
        let mut found = treebanks.iter().filter_map(|&it| Some((it, locate(folder, it)?)));
        found.next().ok_or_else(|| {
            let (folder, Treebank { code, repository, .. }) = (folder.display(), first);
            let archive = archive_path(first);
            Error::Invalid(format!(
                "{folder} holds neither {archive} nor a folder {repository} or {code} with UD's files"
            ))
        })
    }
}

fn archive_path(treebank: &Treebank) -> String {
    format!("{}/archive/refs/tags/r{}.tar.gz", treebank.repository, Treebank::RELEASE)
}

fn locate(mirror: &Path, treebank: &Treebank) -> Option<Location> {
    let archive = mirror.join(archive_path(treebank));
    if archive.is_file() {
        return Some(Location::Archive(archive));
    }
    let folder = |name: &str| {
        // The mirror may be the treebank's own folder.
        let is_own =
            mirror.ends_with(name) || mirror.canonicalize().is_ok_and(|path| path.ends_with(name));
        let folder = if is_own { mirror.to_owned() } else { mirror.join(name) };
        let files = treebank_files(&folder).ok()?;
        files.iter().any(|(kind, _)| *kind != FileKind::Readme).then_some(folder)
    };
    let unpacked = format!("{}-r{}", treebank.repository, Treebank::RELEASE);
    let named = [treebank.repository, &unpacked, treebank.code].into_iter().find_map(folder);
    let by_language = || folder(treebank.language_code()).filter(|_| treebank.is_default);
    named.map(Location::Folder).or_else(|| by_language().map(Location::LanguageFolder))
}

/// The kinds and names of the treebank's files in `folder`.
fn treebank_files(folder: &Path) -> io::Result<Vec<(FileKind, String)>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        files.extend(FileKind::of(&name).map(|kind| (kind, name)));
    }
    files.sort();
    Ok(files)
}

impl Location {
    /// What a model calls the treebank that came from here. A folder does not show its release.
    pub(super) fn title(&self, treebank: &Treebank) -> String {
        let repository = treebank.repository;
        match self {
            Self::Url(_) | Self::Archive(_) => format!("{repository} {}", Treebank::RELEASE),
            Self::Folder(_) => repository.to_owned(),
            Self::LanguageFolder(_) => repository.split('-').next().unwrap_or_default().to_owned(),
        }
    }

    pub(super) fn read(&self, contents: &mut Contents, observer: &dyn Observer) -> Result<()> {
        match self {
            Self::Url(url) => {
                observer.note(format!("downloading {url}"));
                let body = Download::start(url)?.observed(archive::MAX_BYTES, observer);
                archive::read(body, url, contents, observer)
            }
            Self::Archive(path) => {
                let name = path.display().to_string();
                observer.note(format!("reading {name}"));
                let file = File::open(path).map_err(|cause| Error::io(&name, cause))?;
                archive::read(file, &name, contents, observer)
            }
            Self::Folder(folder) | Self::LanguageFolder(folder) => {
                observer.note(format!("reading {}", folder.display()));
                let files = treebank_files(folder);
                for (kind, name) in files.map_err(|cause| Error::io(folder.display(), cause))? {
                    contents.read(kind, &name, open_input(folder.join(&name))?, observer)?;
                }
                Ok(())
            }
        }
    }
}
