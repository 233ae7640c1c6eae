//! Writing a file so that a run that fails, or is killed, leaves the earlier file whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{Error, Result};

/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// A buffered file that takes the place of an earlier one only on [`commit`](Self::commit).
///
/// A name that ends in `.gz` is compressed. A symbolic link is followed, and an earlier file's
/// permissions are kept. Devices and pipes are written directly.
#[derive(Debug)]
pub struct OutputFile {
    sink: BufWriter<Sink>,
    name: String,
    /// The regular file to replace; `None` when writing directly.
    target: Option<PathBuf>,
}

#[derive(Debug)]
enum Sink {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl OutputFile {
    /// Fails at once if `path` cannot be written, so call it before long work.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let (file, target) = open(path).map_err(|cause| Error::io(&name, cause))?;
        let sink = match path.extension() {
            Some(end) if end.eq_ignore_ascii_case("gz") => {
                Sink::Gzip(Box::new(GzEncoder::new(file, Compression::default())))
            }
            _ => Sink::Plain(file),
        };
        Ok(Self { sink: BufWriter::with_capacity(64 << 10, sink), name, target })
    }

    /// Writes a whole file.
    pub(crate) fn replace(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(bytes).map_err(|cause| Error::io(&file.name, cause))?;
        file.commit()
    }

    /// Puts the file in its place. Dropping it instead discards what was written.
    pub fn commit(self) -> Result<()> {
        let Self { sink, name, target } = self;
        let finish = || {
            let file = match sink.into_inner()? {
                Sink::Plain(file) => file,
                Sink::Gzip(encoder) => encoder.finish()?,
            };
            target.map_or(Ok(()), |target| replace(&target, file))
        };
        finish().map_err(|cause| Error::io(name, cause))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<PathBuf>)> {
    let append = || File::options().append(true).open(path);
    let Some(target) = follow_links(path)? else { return Ok((append()?, None)) };
    match append() {
        Ok(file) if !file.metadata()?.is_file() => return Ok((file, None)),
        Ok(_) => {}
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && names_a_file(&target) => {}
        Err(cause) => return Err(cause),
    }
    // The draft has no name, so that not even a kill leaves it behind.
    let draft = tempfile::tempfile_in(folder(&target)).map_err(|cause| cause.kind())?;
    Ok((draft, Some(target)))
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

fn replace(target: &Path, mut draft: File) -> io::Result<()> {
    let mut named = tempfile::Builder::new()
        .prefix(".dyparse-")
        .make_in(folder(target), |path| File::create_new(path))?;
    if let Ok(earlier) = fs::metadata(target) {
        named.as_file().set_permissions(earlier.permissions())?;
    }
    draft.rewind()?;
    io::copy(&mut draft, named.as_file_mut())?;
    named.as_file().sync_all()?;
    named.persist(target)?;
    Ok(())
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        // Flushing gzip would make its bytes depend on when that happens.
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
