//! Opens input files, and turns their bytes into UTF-8.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek};
use std::path::Path;
use std::str::FromStr;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::{BUFFER_BYTES, decompress};
use super::guard::{self, FileOrStream};
use super::lines::{BOM, SAVE_AS_UTF8};
use super::magic::{SIGNATURE_BYTES, describe_binary, is_zip};
use super::peek::{Peeked, peek_bytes};
use crate::error::{Error, Result};

/// The largest model that is read into memory, because it is compressed or comes through a pipe.
const MAX_UNPACKED_MODEL_BYTES: u64 = 2 << 30;
/// How the message of [`not_utf8`] starts.
pub(crate) const NOT_UTF8: &str = "invalid UTF-8";

/// A character encoding. It is parsed from a label of the
/// [WHATWG Encoding Standard](https://encoding.spec.whatwg.org/#names-and-labels), such as
/// `latin1`, `windows-1250`, `shift_jis` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let find = |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        // Python and iconv users also write `latin-1` and `euc_kr`.
        let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
        spellings.iter().find_map(|label| find(label)).map(Self).ok_or_else(|| {
            Error::Invalid(format!(
                "unknown encoding `{label}`; some names are latin1, windows-1250, windows-1251, \
                 macintosh, shift_jis, gbk, euc-kr and utf-16le"
            ))
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

/// Opens a file, unless the running command writes to it.
fn open(path: &Path) -> Result<File> {
    guard::add_input(FileOrStream::File(path.to_owned()))?;
    File::open(path).map_err(|cause| Error::io(path.display(), cause))
}

/// Fails now if opening `path` would fail later, so that no work is done in vain.
pub(crate) fn check_input(path: &Path) -> Result<()> {
    let fault = |cause| Error::io(path.display(), cause);
    let metadata = path.metadata().map_err(fault)?;
    // A pipe or a device can be opened only once. A folder fails when it is read.
    if metadata.is_file() || metadata.is_dir() {
        open(path)?.read(&mut [0]).map_err(fault)?;
    }
    Ok(())
}

/// Opens a text file with [`decode_text`].
pub fn open_text(
    path: impl AsRef<Path>,
    encoding: Option<Encoding>,
) -> Result<Box<dyn BufRead + Send>> {
    decode_text(open(path.as_ref())?, &path.as_ref().display().to_string(), encoding)
}

/// Buffers a stream, unpacks gzip, bzip2 and xz, and turns the text into UTF-8.
///
/// A byte order mark decides the encoding. Without one it is `encoding`, or else UTF-8. UTF-8
/// passes through unchanged, so that a reader can give the place of a faulty byte; bytes that are
/// wrong in `encoding` come out as faulty UTF-8 too. `name` is used in errors.
pub fn decode_text<'a>(
    input: impl Read + Send + 'a,
    name: &str,
    encoding: Option<Encoding>,
) -> Result<Box<dyn BufRead + Send + 'a>> {
    let inspect = |start: &[u8]| (describe_binary(start), encoding_rs::Encoding::for_bom(start));
    let ((binary, bom), input) = decompress(input)
        .and_then(|input| peek_bytes(input, SIGNATURE_BYTES, inspect))
        .map_err(|cause| Error::io(name, cause))?;
    if let Some(binary) = binary {
        return Err(Error::Invalid(format!("{name} is {binary}")));
    }
    let from_bom = bom.map(|(encoding, _)| encoding);
    let encoding = from_bom.or(encoding.map(|given| given.0)).filter(|&chosen| chosen != UTF_8);
    if encoding.is_none() {
        // The byte order mark of UTF-8 stays, so that offsets count it.
        return Ok(Box::new(input));
    }
    let decoder = DecodeReaderBytesBuilder::new().encoding(encoding).strip_bom(true).build(input);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, StrictDecoder(decoder))))
}

/// Turns the U+FFFD that a decoder writes for faulty bytes into invalid UTF-8, so that a wrong encoding
/// gives an error and not silent replacements. The decoder never splits a character between reads.
struct StrictDecoder<R>(R);

impl<R: Read> Read for StrictDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        for end in 3..=count {
            if buffer[end - 1] == 0xbd && buffer[end - 3..end] == *"\u{fffd}".as_bytes() {
                buffer[end - 3..end].fill(0xff);
            }
        }
        Ok(count)
    }
}

/// Opens a file with [`decode_text`], and skips its byte order mark.
pub(crate) fn open_input(path: impl AsRef<Path>) -> Result<Box<dyn BufRead + Send>> {
    let skipped = skip_bom(open_text(&path, None)?);
    Ok(Box::new(skipped.map_err(|cause| Error::io(path.as_ref().display(), cause))?.1))
}

/// Whether a stream starts with a byte order mark, and the stream after that.
pub(crate) fn skip_bom<R: BufRead>(input: R) -> io::Result<(bool, Peeked<R>)> {
    let (has_bom, mut input) =
        peek_bytes(input, BOM.len(), |start| start.starts_with(BOM.as_bytes()))?;
    input.consume(if has_bom { BOM.len() } else { 0 });
    Ok((has_bom, input))
}

/// The text of a small file, such as a grammar or a config.
pub(crate) fn read_text(path: &Path, max_bytes: usize) -> Result<String> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let read = open_input(path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io(&name, cause))? > max_bytes {
        return Err(Error::input(&name, 1, format!("the limit is {max_bytes} bytes")));
    }
    String::from_utf8(bytes).map_err(|fault| {
        let valid = &fault.as_bytes()[..fault.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        Error::input(&name, line, SAVE_AS_UTF8)
    })
}

/// The error for a byte of sentences or raw text that is not UTF-8.
pub(crate) fn not_utf8(name: &str, line: usize, offset: u64) -> Error {
    let hint = "save the file as UTF-8, or name its encoding";
    Error::input(name, line, format!("{NOT_UTF8} at byte offset {offset}; {hint}"))
}

pub(crate) trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// Opens a model file, which may be compressed or come through a pipe.
pub(crate) fn open_model(path: &Path) -> Result<Box<dyn Seekable>> {
    let file = open(path)?;
    let unpack = || -> io::Result<Box<dyn Seekable>> {
        let is_regular = file.metadata()?.is_file();
        let (is_plain, input) = peek_bytes(BufReader::new(&file), 4, is_zip)?;
        if is_plain && is_regular {
            return Ok(Box::new(BufReader::new(file.try_clone()?)));
        }
        let (is_archive, input) = peek_bytes(decompress(input)?, 4, is_zip)?;
        // The start of any other file is enough for the caller to refuse it.
        let limit = if is_archive { MAX_UNPACKED_MODEL_BYTES } else { SIGNATURE_BYTES as u64 };
        let mut bytes = Vec::new();
        if input.take(limit + 1).read_to_end(&mut bytes)? as u64 > MAX_UNPACKED_MODEL_BYTES {
            let message = format!("a model of more than {limit} bytes must be unpacked to a file");
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        Ok(Box::new(Cursor::new(bytes)))
    };
    let mut model = unpack().map_err(|cause| Error::io(path.display(), cause))?;
    model.rewind().map_err(|cause| Error::io(path.display(), cause))?;
    Ok(model)
}
