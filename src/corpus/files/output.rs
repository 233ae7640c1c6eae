//! Writes a file atomically, so that a run that fails or is killed leaves the earlier file whole.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::compression::{BUFFER_BYTES, Compression, Compressor, extension};
use super::{Content, guard};
use crate::error::{Error, Result};

/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;
/// The extensions of archives and kinds of compression that are not written.
const ARCHIVES: &[&str] =
    &["7z", "br", "gzip", "lz", "lz4", "lzma", "rar", "tar", "tgz", "z", "zip", "zst", "zstd"];

/// A buffered file that takes the place of an earlier one only on [`commit`](Self::commit).
///
/// A name that ends in `.gz`, `.bz2` or `.xz` is compressed. A symbolic link is followed, and an
/// earlier file's permissions and owner are kept. Devices and pipes are written directly.
pub struct OutputFile {
    sink: BufWriter<Compressor<File>>,
    /// The new file that `sink` writes to, unless the output is written directly. On Linux it has
    /// no name until it is committed, so a kill leaves nothing behind.
    replacement: Option<AtomicWriteFile>,
    name: String,
}

impl OutputFile {
    /// Fails at once if `path` cannot be written, or holds something that `content` may not
    /// replace. Call it before long work.
    pub fn create(path: impl AsRef<Path>, content: Content) -> Result<Self> {
        guard::add_output(path.as_ref())?;
        Self::open(path.as_ref(), content)
    }

    /// Like [`create`](Self::create), for a file that the run reads and was asked to replace.
    #[cfg(feature = "cli")]
    pub(crate) fn create_in_place(path: &Path, content: Content) -> Result<Self> {
        match follow_links(path) {
            Ok(Some(_)) => Self::open(path, content).inspect(|_| guard::set_replaced(path)),
            // An open descriptor is written directly, so the run would read its own output.
            _ => Self::create(path, content),
        }
    }

    fn open(path: &Path, content: Content) -> Result<Self> {
        let name = path.display().to_string();
        let fault = |cause| Error::io(&name, cause);
        let extension = extension(path);
        // A model is a zip archive.
        if ARCHIVES.contains(&&*extension) && (content, &*extension) != (Content::Model, "zip") {
            let fault = format!("{name}: .{extension} files cannot be written");
            return Err(Error::Invalid(format!("{fault}; end the name in .gz, .bz2 or .xz")));
        }
        let (file, replacement) = open_destination(path).map_err(fault)?;
        if path.is_file()
            && replacement.is_some()
            && let Some(reason) = content.reason_not_to_replace(path).map_err(fault)?
        {
            let hint = "choose another name, or remove the file first";
            return Err(Error::Invalid(format!("{name} {reason}; {hint}")));
        }
        let compressor = Compressor::new(file, Compression::of_name(path)).map_err(fault)?;
        Ok(Self { sink: BufWriter::with_capacity(BUFFER_BYTES, compressor), replacement, name })
    }

    /// Writes a whole text file.
    pub(crate) fn replace(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        Self::create(path, Content::Text)?.commit_bytes(bytes)
    }

    /// Writes `bytes`, and puts the file in its place.
    pub(crate) fn commit_bytes(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| Error::io(&self.name, cause))?;
        self.commit()
    }

    /// Puts the file in its place. Dropping it instead discards what was written.
    pub fn commit(self) -> Result<()> {
        let Self { sink, replacement, name } = self;
        let finish = || {
            sink.into_inner()?.finish()?;
            replacement.map_or(Ok(()), AtomicWriteFile::commit)
        };
        finish().map_err(|cause| Error::io(name, cause))
    }
}

/// The file to write to, and the handle that renames it to `path` unless it is written directly.
fn open_destination(path: &Path) -> io::Result<(File, Option<AtomicWriteFile>)> {
    let append = || File::options().append(true).open(path);
    let Some(target) = follow_links(path)? else { return Ok((append()?, None)) };
    let earlier = match append() {
        Ok(file) if !file.metadata()?.is_file() => return Ok((file, None)),
        Ok(file) => Some(file.metadata()?),
        Err(cause) if cause.kind() == ErrorKind::NotFound && names_a_file(&target) => None,
        Err(cause) => return Err(cause),
    };
    check_name_length(&target)?;
    let file = AtomicWriteFile::open(&target)?;
    earlier.map_or(Ok(()), |earlier| check_ownership(&file, &earlier, folder(&target)))?;
    Ok((file.try_clone()?, Some(file)))
}

/// Fails if the name `.NAME.XXXXXX`, which the file has for a moment on commit, is too long.
fn check_name_length(target: &Path) -> io::Result<()> {
    let mut longer = target.as_os_str().to_owned();
    longer.push("..XXXXXX");
    match fs::symlink_metadata(longer) {
        Err(cause) if cause.kind() == ErrorKind::InvalidFilename => Err(cause),
        _ => Ok(()),
    }
}

/// Deals with an earlier file whose owner could not be given to the new one, as only root may do
/// that. A sticky folder would refuse the replacement; elsewhere at least the group is kept.
#[cfg(unix)]
fn check_ownership(new: &File, earlier: &fs::Metadata, folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    const STICKY: u32 = 0o1000;
    let (user, folder) = (new.metadata()?.uid(), folder.metadata()?);
    if user == earlier.uid() {
        return Ok(());
    }
    if folder.mode() & STICKY != 0 && user != folder.uid() {
        let message = "it is another user's file in a sticky folder, so it cannot be replaced";
        return Err(io::Error::new(ErrorKind::PermissionDenied, message));
    }
    // This fails, and the group changes, if the user is not a member of it.
    let _ = fchown(new, None, Some(earlier.gid()));
    Ok(())
}

#[cfg(not(unix))]
fn check_ownership(_: &File, _: &fs::Metadata, _: &Path) -> io::Result<()> {
    Ok(())
}

fn names_a_file(path: &Path) -> bool {
    path.file_name().is_some() && !path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Where `path` leads, whether or not a file is there; `None` for an open descriptor such as
/// `/dev/stdout`, whose file belongs to the shell.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = folder(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        let Ok(link) = fs::read_link(&path) else { return Ok(Some(path)) };
        path = folder.join(link);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OutputFile").field(&self.name).finish()
    }
}
