//! Reads a treebank's `.tar.gz` archive as a stream. Nothing of it is written to disk.

use std::cell::Cell;
use std::io::{self, BufReader, ErrorKind, Read};

use flate2::read::MultiGzDecoder;
use tar::{Archive, Entry};

use super::contents::{Contents, FileKind};
use crate::corpus::printable;
use crate::error::{Error, Result};
use crate::progress::Observer;

/// The most bytes of an archive, packed or unpacked.
pub(super) const MAX_BYTES: u64 = 4 << 30;
/// The most bytes between two files or after the last. `tar` holds a file's extended headers in memory.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// The subfolder in which a treebank's authors keep their sources and tools.
const NOT_TO_RELEASE: &str = "not-to-release";

/// Reads the whole archive, so that its checksum is verified. Errors call it `name`.
pub(super) fn read(
    archive: impl Read,
    name: &str,
    contents: &mut Contents,
    observer: &dyn Observer,
) -> Result<()> {
    let result = read_entries(archive, contents, observer).map_err(|error| match error {
        Error::Io { cause, .. } => Error::io(name, cause),
        Error::Invalid(message) => Error::Invalid(format!("{name}: {message}")),
        other => other,
    });
    observer.poll().and(result)
}

fn read_entries(
    archive: impl Read,
    contents: &mut Contents,
    observer: &dyn Observer,
) -> Result<()> {
    let (position, limit) = (&Cell::new(0), &Cell::new(MAX_HEADER_BYTES));
    let mut archive =
        Archive::new(Unpacked { gzip: MultiGzDecoder::new(archive), position, limit });
    // `read` puts in the name. The messages of `tar` can quote the bytes of a damaged header.
    let fault = |cause: io::Error| Error::io("", io::Error::other(printable(&cause.to_string())));
    for entry in archive.entries().map_err(fault)? {
        let mut entry = entry.map_err(fault)?;
        let end = position.get().saturating_add(entry.size());
        if end > MAX_BYTES {
            let limit = MAX_BYTES >> 30;
            return Err(Error::Invalid(format!(
                "it unpacks to more than the limit of {limit} GiB"
            )));
        }
        limit.set(end + MAX_HEADER_BYTES);
        if let Some((kind, name)) = treebank_file(&entry)? {
            contents.read(kind, &name, BufReader::new(&mut entry), observer)?;
        }
        io::copy(&mut entry, &mut io::sink()).map_err(fault)?;
        observer.poll()?;
    }
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(fault)
}

/// The kind and the name of an entry, if it is one of the treebank's files. Those lie directly in the top folder.
///
/// No path is ever followed here. One that would be unsafe to unpack still shows that the archive is not UD's.
fn treebank_file(entry: &Entry<impl Read>) -> Result<Option<(FileKind, String)>> {
    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
    let refuse = |what| Err(Error::Invalid(format!("it holds {what}, `{}`", printable(&path))));
    let parts = components(&path);
    if is_absolute(&path) || parts.contains(&"..") {
        return refuse("an unsafe path");
    } else if parts.contains(&NOT_TO_RELEASE) {
        return Ok(None);
    }
    let file = match parts[..] {
        [_, name] => FileKind::of(name).map(|kind| (kind, name.to_owned())),
        _ => None,
    };
    let entry_type = entry.header().entry_type();
    if entry_type.is_symlink() || entry_type.is_hard_link() {
        let target = entry.link_name_bytes().unwrap_or_default();
        let target = String::from_utf8_lossy(&target);
        let steps_up = components(&target).iter().filter(|&&part| part == "..").count();
        // A hard link starts from the root of the archive, and a symbolic link from its own folder.
        let depth = if entry_type.is_symlink() { parts.len().saturating_sub(2) } else { 0 };
        if is_absolute(&target) || steps_up > depth {
            return refuse("a link that leads out of it");
        }
    }
    match file {
        Some(_) if entry_type.is_file() => Ok(file),
        None | Some((FileKind::Readme, _)) => Ok(None),
        Some(_) => refuse("a link or a special file in place of a treebank's file"),
    }
}

/// The parts of a path, as any platform would read it.
fn components(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':')
}

/// The bytes of the tar file. Reading fails beyond a `limit`, which moves on with each entry.
struct Unpacked<'a, R> {
    gzip: MultiGzDecoder<R>,
    position: &'a Cell<u64>,
    limit: &'a Cell<u64>,
}

impl<R: Read> Read for Unpacked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.gzip.read(buffer).map_err(|cause| match cause.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                io::Error::other(format!("it is damaged, cut short or no .tar.gz file: {cause}"))
            }
            _ => cause,
        })?;
        self.position.set(self.position.get() + read as u64);
        if self.position.get() > self.limit.get() {
            let limit = MAX_HEADER_BYTES >> 20;
            let message = format!("it has headers or padding beyond the limit of {limit} MiB");
            return Err(io::Error::other(message));
        }
        Ok(read)
    }
}
