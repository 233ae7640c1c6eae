//! Reads the plain text of a training, from which the steps learn which words exist.

use std::io::{BufRead, Read};
use std::path::Path;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::config::Config;
use crate::corpus::files::SAVE_AS_UTF8;
use crate::corpus::{InputFormat, SkippedComments, detect_conllu, open_input};
use crate::error::{Error, Result};
use crate::progress::Observer;

/// The most bytes that are kept of all files together.
const MAX_BYTES: usize = 64 << 20;

/// The text of the setting `text` and of the raw files of `vectors.raw_text`. It is in NFC, its lines end
/// in `\n`, and a blank line follows each file.
pub(super) fn plain_text(config: &Config, observer: &dyn Observer) -> Result<String> {
    // The vectors read their files too, which a pipe would not allow.
    let raw = config.vectors.raw_text.iter().filter(|path| {
        InputFormat::guess(path).is_raw() && path.is_file() && !config.text.contains(path)
    });
    read_files(config.text.iter().chain(raw).map(AsRef::as_ref), MAX_BYTES, observer)
}

fn read_files<'a>(
    paths: impl Iterator<Item = &'a Path>,
    limit: usize,
    observer: &dyn Observer,
) -> Result<String> {
    let (mut texts, mut is_cut) = (Vec::<String>::new(), false);
    for path in paths {
        observer.poll()?;
        let most = fair_share(texts.iter().map(String::len).chain([usize::MAX]), limit);
        texts.push(read_start(path, most)?);
        let share = fair_share(texts.iter().map(String::len), limit);
        for text in texts.iter_mut().filter(|text| text.len() > share) {
            let space = text.as_bytes()[..=share].iter().rposition(u8::is_ascii_whitespace);
            let boundary = || (0..=share).rfind(|&end| text.is_char_boundary(end));
            text.truncate(space.or_else(boundary).unwrap_or(0));
            text.shrink_to_fit();
            is_cut = true;
        }
    }
    if is_cut {
        observer.note(format!(
            "the limit of plain text is {} MiB, so only the start of the longest files is used",
            limit >> 20
        ));
    }
    let mut whole = String::new();
    for text in texts {
        let text = text.replace("\r\n", "\n");
        match is_nfc_quick(text.chars()) {
            IsNormalized::Yes => whole.push_str(text.trim_end()),
            _ => whole.extend(text.trim_end().nfc()),
        }
        whole.push_str("\n\n");
    }
    Ok(whole)
}

/// The length to which the longest texts must be cut, so that all of them fit into `limit`.
fn fair_share(lengths: impl Iterator<Item = usize>, limit: usize) -> usize {
    let (mut lengths, mut left) = (Vec::from_iter(lengths), limit);
    lengths.sort_unstable();
    for (done, &length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - done);
        if length > share {
            return share;
        }
        left -= length;
    }
    limit
}

pub(super) fn open_plain_text(path: &Path) -> Result<impl BufRead + use<>> {
    let name = path.display().to_string();
    let (is_conllu, input) = detect_conllu(open_input(path)?, &name, SkippedComments::AnyComment)?;
    if is_conllu {
        return Err(Error::Invalid(format!("{name} looks like CoNLL-U, not like plain text")));
    }
    Ok(input)
}

/// The text of a file, or else a start of it that is longer than `most` bytes.
fn read_start(path: &Path, most: usize) -> Result<String> {
    let (name, input, mut bytes) = (path.display().to_string(), open_plain_text(path)?, Vec::new());
    // Reading can stop inside a character, which has up to four bytes.
    let read = input.take(most as u64 + 4).read_to_end(&mut bytes);
    read.map_err(|cause| Error::io(&name, cause))?;
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if valid.len() < bytes.len() && valid.len() <= most {
        let line = 1 + valid.matches('\n').count();
        return Err(Error::input(&name, line, SAVE_AS_UTF8));
    } else if valid.len() <= most && valid.trim().is_empty() {
        return Err(Error::Invalid(format!("{name} holds no text")));
    }
    Ok(valid.to_owned())
}

#[cfg(test)]
mod tests {
    use super::read_files;
    use crate::error::Result;
    use crate::progress::Silent;

    fn read(contents: &[&[u8]], limit: usize) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let paths: Vec<_> =
            (0..contents.len()).map(|n| folder.path().join(n.to_string())).collect();
        paths.iter().zip(contents).for_each(|(path, bytes)| std::fs::write(path, bytes).unwrap());
        read_files(paths.iter().map(AsRef::as_ref), limit, &Silent)
    }

    #[test]
    fn long_files_share_what_short_ones_leave_of_the_limit() {
        let [first, last] = ["aa ", "é"].map(|text| text.repeat(50));
        let text = read(&[first.as_bytes(), b"b", last.as_bytes()], 19).unwrap();
        assert_eq!(text, "aa aa aa\n\nb\n\néééé\n\n");
    }

    #[test]
    fn text_is_cleaned_and_faults_have_their_line() {
        assert_eq!(read(&["\u{feff}e\u{301}\r\nb\r\n".as_bytes()], 99).unwrap(), "é\nb\n\n");
        let error = read(&[b"one\ncaf\xe9 au lait"], 99).unwrap_err().to_string();
        assert!(error.contains(":2") && error.contains("not UTF-8"), "{error}");
    }
}
