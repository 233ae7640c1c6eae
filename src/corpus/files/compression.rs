//! Compressed files. An input is recognised by its first bytes, and an output by its name.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use bzip2::write::BzEncoder;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use lzma_rust2::{XzOptions, XzReader, XzWriter};

use super::peek::peek_bytes;

pub(super) const BUFFER_BYTES: usize = 64 << 10;
const SIGNATURE_BYTES: usize = 10;
/// The `xz` program's own default.
const XZ_PRESET: u32 = 6;
/// The decoder's memory limit, well above what `xz -9` needs. It stops headers that ask for gigabytes.
const XZ_MEMORY_KIB: u32 = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Compression {
    Gzip,
    Bzip2,
    Xz,
}

impl Compression {
    fn of_bytes(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // Text could start with `BZh1`, so a block or end-of-stream magic number must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..]
                if rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P\x90") =>
            {
                Some(Self::Bzip2)
            }
            _ => None,
        }
    }

    pub(super) fn of_name(path: &Path) -> Option<Self> {
        match last_extension(path).as_str() {
            "gz" => Some(Self::Gzip),
            "bz2" => Some(Self::Bzip2),
            "xz" => Some(Self::Xz),
            _ => None,
        }
    }
}

fn last_extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once('.').map_or("", |(_, ending)| ending).to_ascii_lowercase()
}

/// Whether a file of this name is written compressed.
pub(crate) fn has_compressed_name(path: &Path) -> bool {
    Compression::of_name(path).is_some()
}

/// The lower-cased extension of a file's name, not counting `.gz`, `.bz2` or `.xz`.
pub(crate) fn extension(path: &Path) -> String {
    match Compression::of_name(path) {
        Some(_) => last_extension(path.file_stem().unwrap_or_default().as_ref()),
        None => last_extension(path),
    }
}

/// Buffers a stream, and unpacks it if it is compressed.
pub(super) fn decompress<'a>(
    input: impl Read + Send + 'a,
) -> io::Result<Box<dyn BufRead + Send + 'a>> {
    let input = BufReader::with_capacity(BUFFER_BYTES, input);
    let (compression, input) = peek_bytes(input, SIGNATURE_BYTES, Compression::of_bytes)?;
    let unpacked: Box<dyn Read + Send> = match compression {
        None => return Ok(Box::new(input)),
        Some(Compression::Gzip) => Box::new(GzipMembers(Some(GzDecoder::new(input)))),
        Some(Compression::Bzip2) => Box::new(MultiBzDecoder::new(input)),
        Some(Compression::Xz) => Box::new(XzReader::new_mem_limit(input, true, XZ_MEMORY_KIB)),
    };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, unpacked)))
}

/// Reads all the members of a gzip file. Like `gzip`, and unlike flate2's `MultiGzDecoder`, it
/// skips the zeros with which tapes and block devices pad a file.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|old| GzDecoder::new(old.into_inner()));
        }
        Ok(0)
    }
}

/// Consumes zero bytes, and returns whether any other byte follows them.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let available = input.fill_buf()?;
        match available.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!available.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}

/// A writer that compresses, or passes its bytes on as they are.
pub(super) enum Compressor<W: Write> {
    Plain(W),
    Gzip(Box<GzEncoder<W>>),
    Bzip2(Box<BzEncoder<W>>),
    Xz(Box<XzWriter<W>>),
}

impl<W: Write> Compressor<W> {
    pub(super) fn new(output: W, compression: Option<Compression>) -> io::Result<Self> {
        Ok(match compression {
            None => Self::Plain(output),
            Some(Compression::Gzip) => Self::Gzip(GzEncoder::new(output, <_>::default()).into()),
            Some(Compression::Bzip2) => Self::Bzip2(BzEncoder::new(output, <_>::default()).into()),
            Some(Compression::Xz) => {
                Self::Xz(XzWriter::new(output, XzOptions::with_preset(XZ_PRESET))?.into())
            }
        })
    }

    /// Writes the end of the compressed stream.
    pub(super) fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(output) => Ok(output),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Bzip2(encoder) => encoder.finish(),
            Self::Xz(encoder) => encoder.finish(),
        }
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(output) => output.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
            Self::Bzip2(encoder) => encoder.write(bytes),
            Self::Xz(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        // Flushing an encoder would make the compressed bytes depend on when flushes happen.
        Ok(())
    }
}
