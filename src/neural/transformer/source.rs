//! What a model records of its encoder, and how the encoder's files are found from that.

use std::fmt;
use std::path::{Path, PathBuf};

use super::files::EncoderFiles;
use super::hub::{Repository, is_commit};
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::stored::{self, Store, require};

#[derive(Clone, Debug)]
pub(crate) struct EncoderSource {
    /// Its name on the Hub, or the last part of the path of its folder.
    name: String,
    /// Its commit on the Hub. An encoder from a folder has none, and is never downloaded.
    revision: Option<String>,
    pub(super) checksum: String,
}

/// Splits `NAME` or `NAME@COMMIT`.
fn hub_name(text: &str) -> Option<(&str, Repository<'_>, Option<&str>)> {
    let (name, commit) = text.split_once('@').map_or((text, None), |(name, it)| (name, Some(it)));
    Some((name, Repository::new(name)?, commit)).filter(|_| commit.is_none_or(is_commit))
}

/// Adds to a failed download what the user can do instead.
fn unavailable(name: &str) -> impl Fn(Error) -> Error {
    move |cause| match cause {
        Error::Cancelled => cause,
        _ => Error::Invalid(format!(
            "the encoder {name} cannot be downloaded: {cause}; if you have its files, give their \
             folder instead"
        )),
    }
}

impl EncoderSource {
    /// Fails unless the setting `encoder` is a folder, or could be a name on the Hub.
    pub(crate) fn check(setting: &Path) -> Result<()> {
        if setting.is_dir() {
            return EncoderFiles::check_folder(setting);
        } else if setting.to_str().and_then(hub_name).is_some() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the encoder `{}` is no folder, and no name on Hugging Face such as \
             FacebookAI/xlm-roberta-base, which may end in @ and the 40 digits of a commit",
            setting.display()
        )))
    }

    /// The encoder that the setting `encoder` names.
    pub(super) fn open(setting: &Path, observer: &dyn Observer) -> Result<(Self, EncoderFiles)> {
        let (text, absolute) = (setting.to_string_lossy(), std::path::absolute(setting));
        let absolute = absolute.map_err(|cause| Error::io(setting.display(), cause))?;
        let last = absolute.file_name().unwrap_or("encoder".as_ref()).to_string_lossy();
        let (name, revision, folder) = match hub_name(&text).filter(|_| !setting.is_dir()) {
            Some((name, repository, commit)) => {
                let commit = commit.map_or_else(|| repository.main_commit(), |it| Ok(it.into()));
                let commit = commit.map_err(unavailable(name))?;
                let folder = repository.fetch(&commit, observer).map_err(unavailable(name))?;
                (name, Some(commit), folder)
            }
            None => (&*last, None, setting.to_owned()),
        };
        let files = EncoderFiles::read(&folder)?;
        let name = name.replace(char::is_control, " ");
        Ok((Self { name, revision, checksum: files.checksum.clone() }, files))
    }

    /// The value of the setting `encoder` that names it. That of a folder can be no name on the Hub.
    pub(crate) fn as_setting(&self) -> PathBuf {
        format!("{}{self}", if self.revision.is_some() { "" } else { "./" }).into()
    }

    /// The files that have this checksum, from the cache or from the Hub.
    pub(super) fn fetch(&self, observer: &dyn Observer) -> Result<EncoderFiles> {
        let Some((repository, commit)) = Repository::new(&self.name).zip(self.revision.as_ref())
        else {
            let problem =
                format!("must give the folder `{self}`, with which the model was trained");
            return Err(Error::option("encoder", problem));
        };
        let folder = repository.fetch(commit, observer).map_err(unavailable(&self.name))?;
        let files = EncoderFiles::read(&folder)?;
        if files.checksum != self.checksum {
            return Err(self.mismatch(&folder, "remove that folder to download them again"));
        }
        Ok(files)
    }

    pub(super) fn mismatch(&self, folder: &Path, remedy: &str) -> Error {
        Error::Invalid(format!(
            "the model was trained with the encoder {self}, and the files in {} have another \
             checksum; {remedy}",
            folder.display()
        ))
    }
}

impl fmt::Display for EncoderSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        self.revision.iter().try_for_each(|revision| write!(f, "@{revision}"))
    }
}

impl Store for EncoderSource {
    type Stored = stored::EncoderSource;

    fn store(&self) -> Self::Stored {
        let Self { name, revision, checksum } = self.clone();
        Self::Stored { name, revision, checksum }
    }

    fn restore(Self::Stored { name, revision, checksum }: Self::Stored) -> Result<Self> {
        let is_named = match &revision {
            Some(commit) => is_commit(commit) && Repository::new(&name).is_some(),
            None => name.len() <= 1024 && !name.contains(char::is_control),
        };
        require(is_named, "the encoder has no valid name")?;
        let is_digest = checksum.len() == 64 && checksum.bytes().all(|it| it.is_ascii_hexdigit());
        require(is_digest, "the encoder has no valid checksum")?;
        Ok(Self { name, revision, checksum })
    }
}
